import click

from ...course.folder import Course
from ...grading.run import grade
from ...grading.withdrawing import undo_run
from ...render import moment
from ...util.problems import count
from ..common import pass_course, progress, say
from ..summary import show_grading


@click.command("undo")
@click.argument("name")
@click.option("--redo", is_flag=True, help="Take back the last `grade undo`.")
@pass_course
def command(course: Course, name: str, redo: bool) -> None:
    """Take back the last run that stored or withdrew attempts, and grade again.

    Nothing is deleted, and uploads to the server are never taken back. Run it again for the run before.
    """
    run = undo_run(course, name, redo=redo)
    time = moment(run.time.astimezone(course.zone))
    what = f"`{run.command}` of {time}, with {count(len(run.changes), 'attempt')}"
    say(f"Done again: {what}." if redo else f"Taken back: {what}. `grade undo {name} --redo` restores it.")
    show_grading(course, grade(course, name, progress=progress))
