"""Putting the reports on disk, all of them or none."""

from contextlib import ExitStack
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..model.results import Results
from ..util import storage
from ..util.problems import GraderError
from ..util.staging import NOTICE, Staging
from .caching import clear_leftovers, folders
from .grades import grades_csv
from .report import Report

RECORD = "results.json"


def write_reports(course: Course, results: Results, release: Release | None) -> None:
    """Write `reports/NAME` and `public/NAME`. The caller holds the course's lock."""
    reports, public = course.reports(results.challenge), course.public(results.challenge)
    try:
        clear_leftovers(course)
        report = Report(results, release, *folders(course))
        with Staging(reports) as private_files, Staging(public) as public_files:
            private_files.add("grades.csv", grades_csv(results))
            private_files.add("index.html", report.instructor())
            pages = {f"teams/{team.key}.html": (team, None) for team in results.teams} | {
                team.page_of(share.member): (team, share)
                for team in (() if results.open_until else results.teams)
                for share in team.shares
            }
            for name, (team, share) in pages.items():
                private_files.add(name, report.team(team, share))
            for page in *reports.glob("teams/*.html"), *reports.glob("students/*.html"):
                if (name := page.relative_to(reports).as_posix()) not in pages:
                    private_files.remove(name)
            if results.open_until or not results.goal:
                public_files.remove("index.html")
            else:
                public_files.add("index.html", report.public())
            private_files.add(RECORD, storage.to_json(results), last=True, durable=True)
            _switch(private_files, public_files, f"grade {results.challenge}")
    except OSError as error:
        raise GraderError(
            f"The reports could not be written ({_cause(error)}). The previous ones are unchanged. "
            "Close any program that has them open, check that the disk has room, and grade again."
        ) from error


def _switch(private_files: Staging, public_files: Staging, command: str) -> None:
    """Move the new files in. No system changes two folders in one step: the public page follows at once."""
    with public_files.out_of_sight(), private_files.out_of_sight(), ExitStack() as undo:
        for files in private_files, public_files:
            files.move_in(undo, NOTICE, command)
        try:
            private_files.put(RECORD)
        finally:
            # Once the record is in place, not even an interruption brings the old pages back.
            if not private_files.is_waiting(RECORD):
                undo.pop_all()
                for files in private_files, public_files:
                    (files.folder / NOTICE).unlink()


def _cause(error: OSError) -> str:
    name = f": {Path(error.filename).name}" if error.filename else ""
    return f"{error.strerror or error}{name}"
