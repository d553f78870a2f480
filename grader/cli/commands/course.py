import click

from ...course.folder import Course
from ...grading.freshness import require_current
from ...render import render
from ...reports.gradebook import build_gradebook, gradebook_csv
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
        term = [course.results(name) for name in graded]
        for results in term:
            # An open challenge is undecided in the gradebook, whatever has arrived.
            show_problems([] if results.open_until else require_current(course, results))
        book = build_gradebook(term, course.roster(), ungraded)
        page, table = (course.root / "reports" / f"gradebook.{suffix}" for suffix in ("html", "csv"))
        storage.write(
            page, render("gradebook.html", course.root / "templates", title=course.title, book=book)
        )
        storage.write(table, gradebook_csv(book))
    show_problems(book.problems)
    undecided = f"; {book.count(None)} undecided" if book.count(None) else ""
    say(f"{book.count(True)} of {len(book.rows)} students have passed all of {', '.join(graded)}{undecided}.")
    say(f"Written: {shown(page)} and {shown(table)}")
