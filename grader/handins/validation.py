"""A team's own check of its hand-in: the grader's reading, from the handout alone."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..course.database import Database
from ..hooks import HandIn
from ..model.handout import MANIFEST, Handout
from ..util import storage
from ..util.files import File
from ..util.problems import Problem
from .completeness import check_completeness
from .listing import is_archive, list_folder, tidy
from .reading import Reading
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
    files = list_folder(path)
    unpacked = [file for file in files if file.name not in ours]
    return unpacked if any(not is_archive(file.name) for file in unpacked) else files


@contextmanager
def validate(files: Sequence[File], handout: Handout) -> Iterator[Validation]:
    """Read and check a hand-in. The reading's files can be opened inside the `with` block."""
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
        yield Validation(reading, (*holds, *problems))


def pack(reading: Reading, target: Path) -> None:
    """Zip all but the handout's own files. The manifest goes along, to say which data the work is for."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, role in reading.roles().items():
            if role != "passed over" or file.name == MANIFEST:
                with file.open() as stream:
                    archive.writestr(file.path, stream.read())
    storage.write(target, packed.getvalue())
