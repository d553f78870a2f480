import click

from ...course.folder import Course
from ...grading.freshness import Graded
from ...render import render
from ...reports.gradebook import build_gradebook, gradebook_csv
from ...teams.register import current_register
from ...teams.students import Students
from ...util import storage
from ...util.problems import GraderError
from ..common import pass_course, say, show_problems, shown


@click.command("course")
@pass_course
def command(course: Course) -> None:
    """Write the term's gradebook over all graded challenges."""
    with course.lock():
        if not (graded := course.graded()):
            raise GraderError("No challenge has been graded. Run `grade CHALLENGE SUBMISSIONS` first.")
        ungraded = [name for name in course.released() if name not in graded]
        with current_register(course) as register:
            term = [Graded.of(register, name) for name in graded]
            for each in term:
                # An open challenge is undecided in the gradebook, whatever has arrived.
                show_problems([] if each.results.open_until else each.require_current())
            students = Students(register.database)
        book = build_gradebook([(each.results, each.teams) for each in term], students, ungraded)
        page, table = (course.root / "reports" / f"gradebook.{suffix}" for suffix in ("html", "csv"))
        storage.write(
            page, render("gradebook.html", course.root / "templates", title=course.title, book=book)
        )
        storage.write(table, gradebook_csv(book))
    show_problems(book.problems)
    undecided = f"; {book.count(None)} undecided" if book.count(None) else ""
    say(f"{book.count(True)} of {len(book.rows)} students have passed all of {', '.join(graded)}{undecided}.")
    say(f"Written: {shown(page)} and {shown(table)}")
