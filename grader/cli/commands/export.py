from datetime import UTC, datetime
from inspect import signature
from pathlib import Path

import click

from ...course.folder import Course
from ...grading.freshness import Graded
from ...hooks import Export
from ...model.results import Results
from ...registry import Registry
from ...teams.register import current_register
from ...util import storage
from ...util.problems import GraderError, did_you_mean
from ..common import pass_course, say, show_problems, shown


@click.command("export")
@click.argument("name", metavar="CHALLENGE")
@click.argument("target")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--column", help="The column of FILE that takes the grades: its heading, or Canvas's number.")
@pass_course
def command(course: Course, name: str, target: str, file: Path | None, column: str | None) -> None:
    """Prepare the grades for Moodle, Canvas or mail.

    \b
    TARGET is one of these, or a plugin's:
      moodle FILE              fill in the grading worksheet
      moodle-feedback [FILE]   zip the teams' pages as feedback files
      canvas FILE              fill in the exported gradebook
      canvas-individual FILE   the same, where group-mates are graded individually
      mail                     write an .eml for each team; nothing is sent

    The result goes to reports/CHALLENGE/exports/. FILE is never changed.
    """

    registry = Registry(course.root)
    exporters = registry.exporters()
    show_problems(registry.problems)
    if target not in exporters:
        raise click.UsageError(f"There is no export called '{target}'. {did_you_mean(target, exporters)}")
    options = {"column": column} if column else {}
    if options and "column" not in signature(exporters[target].export).parameters:
        raise click.UsageError(f"The {target} export takes no --column.")
    folder = course.reports(name) / "exports"
    with course.lock():
        with current_register(course) as register:
            graded = Graded.of(register, name)
            _refuse_while_open(course, graded.results)
            show_problems(graded.require_current())
            results = graded.for_export()
        export = exporters[target].export(course, results, file, **options)
        written = _write(export, folder, target, file)
    show_problems(export.problems)
    say(export.summary)
    for place in sorted({path if path.parent == folder else path.parent for path in written}):
        say(f"Written: {shown(place)}")


def _refuse_while_open(course: Course, results: Results) -> None:
    if not results.open_until:
        return
    until = f"{results.open_until.astimezone(course.zone):%Y-%m-%d %H:%M:%S %Z}"
    if results.open_until > datetime.now(UTC):
        raise GraderError(
            f"A deadline or an extension of {results.challenge} is open until {until}. Grades can still "
            "change, and a score would tell of the hidden labels. Grade again then, and export."
        )
    raise GraderError(
        f"{results.challenge} was last graded while a deadline or an extension was open (until {until}). "
        f"Run `grade {results.challenge}` with the last hand-ins, then export."
    )


def _write(export: Export, folder: Path, target: str, given: Path | None) -> list[Path]:
    files = {folder / name: content for name, content in export.files.items()}
    # Last time's mail to a team that is held now must not be sent with the rest.
    stale = [path for path in (folder / target).rglob("*") if path.is_file() and path not in files]
    for path in (*files, *stale):
        if not path.resolve().is_relative_to(folder.resolve()):
            raise GraderError(
                f"The {target} export wants to write {path}, outside {folder}. Tell its author."
            )
        if given and path.exists() and path.samefile(given):
            raise GraderError(
                f"The export would replace {given}. Move that file elsewhere, and export again."
            )
    for path, content in files.items():
        storage.write(path, content, durable=False)
    for path in stale:
        path.unlink()
    return list(files)
