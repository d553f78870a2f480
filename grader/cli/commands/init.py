from pathlib import Path

import click

from ...course.folder import SETTINGS, Course
from ..common import say


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--title", help="The course's name, as the pages show it.")
def command(folder: Path, title: str | None) -> None:
    """Make this folder a course."""
    existed = (folder / SETTINGS).exists()
    course = Course.init(folder, title)
    say(f"{course.root} is {'already' if existed else 'now'} a course, in the time zone {course.zone}.")
    say("Back up private/: it holds the secret, the hidden labels and the hand-ins, and git ignores it.")
    say(f"Next: set a deadline in {SETTINGS}, see `grade list`, then run `grade release NAME`.")
