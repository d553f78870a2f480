"""Putting the reports on disk, all of them or none."""

from __future__ import annotations

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .. import storage
from ..problems import GraderError
from ..results import Results
from .caching import folders
from .grades import grades_csv
from .report import Report

if TYPE_CHECKING:
    from ..course import Course
    from ..release import Release

STAGING = ".staging"


def write_reports(course: Course, results: Results, release: Release | None) -> None:
    """Write `reports/NAME` and `public/NAME`. The caller holds the course's lock."""
    reports, public = course.reports(results.challenge), course.public(results.challenge)
    try:
        report = Report(results, release, *folders(course))
        with Staging(reports) as private_files, Staging(public) as public_files:
            private_files.add("grades.csv", grades_csv(results))
            private_files.add("index.html", report.instructor())
            pages = {f"teams/{team.key}.html": team for team in results.teams}
            for name, team in pages.items():
                private_files.add(name, report.team(team))
            for page in reports.glob("teams/*.html"):
                if (name := f"teams/{page.name}") not in pages:
                    private_files.remove(name)
            if results.open_until:
                public_files.remove("index.html")
            else:
                public_files.add("index.html", report.public())
            record = private_files.new / "results.json"
            storage.write(record, storage.to_json(results))

            with ExitStack() as undo:
                private_files.move_in(undo)
                public_files.move_in(undo)
                try:
                    record.replace(reports / record.name)
                finally:
                    # Once the record is in place, not even an interruption brings the old pages back.
                    if not record.exists():
                        undo.pop_all()
    except OSError as error:
        raise GraderError(
            f"The reports could not be written ({error}). The previous ones are unchanged. "
            "Close any program that has them open, check that the disk has room, and grade again."
        ) from error


class Staging:
    """Changes to a folder, prepared inside it so that renaming is all that remains."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.new, self.old = folder / STAGING / "new", folder / STAGING / "old"
        self.added: list[str] = []
        self.removed: list[str] = []

    def __enter__(self) -> Staging:
        shutil.rmtree(self.folder / STAGING, ignore_errors=True)
        for side in self.new, self.old:
            (side / "teams").mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, *error: object) -> None:
        shutil.rmtree(self.folder / STAGING, ignore_errors=True)
        with suppress(OSError):
            self.folder.rmdir()

    def add(self, name: str, content: str | bytes) -> None:
        (self.new / name).write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
        self.added.append(name)

    def remove(self, name: str) -> None:
        self.removed.append(name)

    def move_in(self, undo: ExitStack) -> None:
        """Removals go first: where letter case is ignored, an old name may be a new one too."""
        for parent in {(self.folder / name).parent for name in self.added}:
            parent.mkdir(exist_ok=True)
        for name in self.removed:
            _move(self.folder / name, self.old / name, undo)
        for name in self.added:
            _move(self.folder / name, self.old / name, undo)
            _move(self.new / name, self.folder / name, undo)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    if source.exists():
        undo.callback(lambda: not source.exists() and target.replace(source))
        source.replace(target)
