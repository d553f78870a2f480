from pathlib import Path

import click

from ...grading.run import grade
from .. import demo
from ..common import progress, say
from ..summary import show_grading


@click.command("demo")
@click.argument("folder", metavar="[DIR]", default="demo", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Build a course with a simulated class, and grade it."""
    say(f"Releasing {demo.CHALLENGE} in {folder}, and training the models of a simulated class.")
    course = demo.build(folder, progress)
    show_grading(course, grade(course, demo.CHALLENGE, [course.root / "submissions"], progress=progress))
    say(f"To grade it yourself: cd {folder}, then `grade {demo.CHALLENGE} submissions/`.")
