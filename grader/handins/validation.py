"""A team's own check of its hand-in: the grader's reading, from the handout alone."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..course.database import Database
from ..hooks import HandIn
from ..model.handout import MANIFEST, Handout
from ..predictions.kinds import needs_plugin, plugin_name, with_plugin
from ..registry import Registry
from ..util import storage
from ..util.files import File
from ..util.problems import Problem
from .completeness import check_completeness
from .handed_out import HandedOut
from .listing import is_archive, list_folder, tidy
from .reading import CODE, Reading
from .requirements import compare_versions
from .store import Store

PACKED = "hand-in.zip"


@dataclass(frozen=True)
class Validation:
    reading: Reading
    problems: tuple[Problem, ...]


def files_at(path: Path, handout: Handout) -> list[File]:
    """List the files, without the zips that a working folder collects: the handout's, and the one we pack."""
    if not path.is_dir():
        return [File.on_disk(path, tidy(path.name))]
    ours = PACKED, f"{handout.manifest.challenge}.zip"
    handed_out = HandedOut(handout)
    files = [file for file in list_folder(path) if not handed_out.is_untouched(file, path)]
    unpacked = [file for file in files if file.name not in ours]
    return unpacked if any(not is_archive(file.name) for file in unpacked) else files


@contextmanager
def validate(files: Sequence[File], handout: Handout) -> Iterator[Validation]:
    """Read and check a hand-in. The reading's files can be opened inside the `with` block."""
    handout, unchecked = _with_installed_kind(handout)
    with Database.open() as database:
        store = Store(database, handout)
        content = store.keep(HandIn("", files, ()), "validate")
        reading = store.read(content)
        manifest, members = handout.manifest, reading.team.value.members if reading.team.value else ()
        problems, holds = check_completeness(
            reading, members, handout, manifest.require, manifest.max_team_size
        )
        if content.problems:
            problems, holds = list(content.problems), []
        elif manifest.score_from == "code":
            problems = [problem for problem in problems if problem not in reading.predictions.problems]
            if reading.code.value is None:
                holds.append(Problem("error", "This challenge is scored by running your code.", "Add it."))
        if any(file.suffix in CODE for file in (*reading.code.files, *reading.exercises.files)):
            problems += compare_versions(handout.folder)
        yield Validation(reading, (*holds, *problems, *unchecked))


def _with_installed_kind(handout: Handout) -> tuple[Handout, list[Problem]]:
    """Return the handout with its plugin's kind of prediction, or a warning that this is not installed."""
    manifest = handout.manifest
    if not manifest.metric or not needs_plugin(manifest.schema):
        return handout, []
    if metric := Registry().metrics().get(manifest.metric.name):
        schema = with_plugin(manifest.schema, lambda: metric)
        return replace(handout, manifest=replace(manifest, schema=schema)), []
    message = f"The grader also checks that each answer is of the kind '{plugin_name(manifest.schema)}'."
    return handout, [Problem("warning", message, "Keep to the form that README.html describes.")]


def pack(reading: Reading, target: Path) -> None:
    """Zip all but the handout's own files. The manifest goes along, to say which data the work is for."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, role in reading.roles().items():
            if role != "passed over" or file.name == MANIFEST:
                with file.open() as stream:
                    archive.writestr(file.path, stream.read())
    storage.write(target, packed.getvalue())
