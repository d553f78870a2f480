"""A plain folder: each child is one hand-in."""

import re
from collections.abc import Iterable, Sequence

from ..model.handout import Handout
from ..util.files import File
from .listing import is_archive, stem
from .prediction_file import may_be_predictions
from .reading import CODE

USUAL = re.compile(r"team\.toml|answers\.txt|exercises\.py|(predictions|method)\.\w+", re.IGNORECASE)


def children(files: Iterable[File]) -> dict[str, list[File]]:
    """Group files by child: "NAME/" for a folder, "NAME.*" for loose files, a lone archive by its name."""
    files = list(files)
    loose = {stem(file.path) for file in files if "/" not in file.path and not is_archive(file.path)}
    found: dict[str, list[File]] = {}
    for file in files:
        top, nested, _ = file.path.lstrip("/").partition("/")
        child = top + "/" if nested else stem(top) + ".*" if stem(top) in loose else top
        found.setdefault(child, []).append(file)
    return found


def child_name(child: str) -> str:
    return child[:-1] if child.endswith("/") else stem(child)


def is_one_hand_in(files: Sequence[File], handout: Handout, *, packed: bool) -> bool:
    """Whether a path is one team's work, given by itself, and not a class's."""
    top = [file for file in files if "/" not in file.path]
    with_work = [
        child
        for child, group in children(files).items()
        if any(_may_be_work(file, handout) or is_archive(file.name) for file in group)
    ]
    usual = [file for file in files if USUAL.fullmatch(file.name)]
    usual_on_top = {stem(file.name).lower() for file in usual if "/" not in file.path}
    if len(with_work) <= 1:
        if packed:
            return True
        has_code = any(file.suffix in CODE for file in top)
        loose_work = all(child.endswith(".*") for child in with_work)
        return loose_work and len(children(top)) > 1 and (bool(usual_on_top) or has_code)
    others = [file for file in usual if "/" in file.path and not file.name.lower().startswith("predictions")]
    if packed and usual_on_top and not others:
        return True
    # In a folder, loose tables beside the usual names may be other teams.
    work = usual_on_top & ({"predictions"} if handout.manifest.has_data else {"answers", "exercises"})
    return bool(work) and not others and len(with_work) <= len(work) + ("team" in usual_on_top)


def _may_be_work(file: File, handout: Handout) -> bool:
    if handout.manifest.has_data:
        return may_be_predictions(file, handout)
    is_answers = file.suffix == ".txt" and not file.name.lower().startswith(
        ("method", "requirements", "team")
    )
    return file.suffix in CODE or is_answers
