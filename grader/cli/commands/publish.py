import click

from ...course.folder import Course
from ...grading.publishing import publish, unpublish
from ...reports.grades import UNDECIDED
from ...util.problems import Problem, count
from ..common import pass_course, say, show_problems


@click.command("publish")
@click.argument("name")
@click.option("--undo", is_flag=True, help="Hide the reports and the final board again.")
@pass_course
def command(course: Course, name: str, undo: bool) -> None:
    """Show teams their reports and the final board on the server, as they are graded now."""
    if undo:
        say(
            f"The results of {name} are hidden again."
            if unpublish(course, name)
            else f"{name} is not published."
        )
        return
    results, problems = publish(course, name)
    show_problems(problems)
    board = " and the final board" if results.goal else ""
    say(
        f"Published {name}: {count(len(results.teams), 'report')}{board}.",
        "green",
    )
    say("Uploads are closed. A later grading shows only once you publish again; --undo hides the results.")
    if waiting := [team.team for team in results.teams if team.status in UNDECIDED]:
        message = f"Not graded yet, as their pages say: {', '.join(waiting)}."
        show_problems([Problem("warning", message, "Decide, grade and publish again.")])
    if waiting := [t.team for t in results.teams if t.points is None and t.status not in UNDECIDED]:
        message = f"No total yet, as their pages say: {', '.join(waiting)}."
        show_problems([Problem("warning", message, f"`grade show {name} TEAM` tells why.")])
