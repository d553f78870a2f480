from pathlib import Path

import click

from ...course.folder import Course
from ...grading.disputes import copy_files, find_team
from ..common import pass_course, say
from ..explanation import explain


@click.command("show")
@click.argument("name")
@click.argument("team")
@click.option(
    "--files", type=click.Path(file_okay=False, path_type=Path), help="Copy its attempts into this folder."
)
@pass_course
def command(course: Course, name: str, team: str, files: Path | None) -> None:
    """Explain one grade, from the files to the points.

    TEAM is the team's name or key, or a member's name, id or address.
    """
    results = course.results(name)
    found = find_team(results, team)
    explain(course, results, found)
    if files:
        say(f"\nCopied {copy_files(course, name, found, files)} files to {files}, in a folder per attempt.")
