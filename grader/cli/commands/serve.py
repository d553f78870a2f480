import logging
import sys

import click

from ...course.folder import Course
from ...course.release import Release
from ...predictions.reader import BYTES_PER_LETTER, largest_file
from ...render import moment
from ...teams.register import current_register
from ...teams.tokens import Tokens
from ...util.problems import GraderError, Problem
from ...web.client import is_unencrypted
from ..common import pass_course, say, show_problems

USUAL_UPLOAD, MAX_UPLOAD = 50, 400


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks one.")
@click.option("--proxy", metavar="ADDRESS", help="The IP address of the HTTPS proxy in front of the server.")
@click.option(
    "--max-upload", type=click.IntRange(1, MAX_UPLOAD), help="In MB. By default 50, or what predictions need."
)
@pass_course
def command(course: Course, host: str, port: int, proxy: str | None, max_upload: int | None) -> None:
    """Take uploads, and show a live leaderboard."""
    try:
        from ...web.app import create_app
        from ...web.server import listen
    except ModuleNotFoundError as error:
        raise GraderError(
            f"The server needs {error.name}. Install this package again with its extra: "
            'pip install "challenge-grader[serve] @ PATH_OR_URL".'
        ) from error
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with current_register(course) as register:
        tokens = Tokens(register.database).all()
        show_problems(register.questions())
    app = create_app(course.root, (max_upload or _upload_limit(course)) * 10**6)
    server, address = listen(app, host, port, proxy)
    for name in course.released():
        deadline = course.rules(name).deadline
        until = f"deadline {moment(deadline.astimezone(course.zone))}" if deadline else "no deadline"
        board = "live board" if app.extensions["grader"].site.served(name).board else "no live board"
        say(f"{name}: {until}, {board}.")
    notices = [
        (not course.released(), "No challenge is released yet.", "Run `grade release NAME`."),
        (not tokens, "Nobody can sign in yet.", "Run `grade tokens`."),
        (is_unencrypted(address) and not proxy, "Tokens travel unencrypted.", "Put an HTTPS proxy in front."),
    ]
    show_problems(Problem("warning", message, hint) for applies, message, hint in notices if applies)
    say(f"Serving {course.title} at {address} (Ctrl+C stops it).", "green")
    # Each query hands the interpreter to a thread that is at work, and would wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    server.run()


def _upload_limit(course: Course) -> int:
    """Return the megabytes that the predictions for each released challenge fit into, as plain text."""
    sizes = [
        largest_file(Release.open(course, name).schema) // BYTES_PER_LETTER for name in course.released()
    ]
    return min(max(USUAL_UPLOAD, max(sizes, default=0) // 10**6), MAX_UPLOAD)
