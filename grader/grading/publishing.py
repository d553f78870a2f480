"""Freezing the pages that teams see on the server, so that a later grading does not change them."""

from dataclasses import replace
from datetime import UTC, datetime

from ..course.folder import Course
from ..course.release import Release
from ..model.publication import Publication, PublishedPage, personal_key
from ..model.results import Results
from ..render import moment
from ..reports import write_reports
from ..teams.register import current_register, open_register
from ..util.problems import GraderError, Problem
from .freshness import Graded
from .shown_keys import record_shown_cases, record_shown_keys


def publish(course: Course, name: str, now: datetime | None = None) -> tuple[Results, list[Problem]]:
    now = now or datetime.now(UTC)
    if until := course.rules(name).open_until(now):
        raise GraderError(
            f"{name} is open until {moment(until.astimezone(course.zone))}, by its deadline or an extension, "
            "and the reports hold the solutions. Grade and publish after that."
        )
    with course.lock(), current_register(course, now) as register:
        graded = Graded.of(register, name)
        if graded.results.open_until:
            raise GraderError(f"{name} was graded while hand-ins were still open. Run `grade {name}` first.")
        problems, release = graded.require_current(), Release.open(course, name)
        if not graded.results.keys_shown:
            graded = replace(graded, results=replace(graded.results, keys_shown=True))
            write_reports(course, graded.results, release)
        record_shown_keys(register.database, graded.results, now)
        record_shown_cases(register.database, release, graded.results, now)
        pages = {
            team.key: course.reports(name) / "teams" / f"{team.key}.html" for team in graded.results.teams
        }
        own = {
            personal_key(team.key, share.student): course.reports(name) / team.page_of(share.member)
            for team in graded.results.teams
            for share in team.shares
        }
        for key in register.database.all(PublishedPage, name):
            register.database.delete(PublishedPage, name, key)
        board = {"": course.public(name) / "index.html"} if graded.results.goal else {}
        for key, path in (pages | own | board).items():
            if not path.is_file():
                raise GraderError(f"{path} is missing. Run `grade {name}`, then publish.")
            register.database.put(PublishedPage(path.read_text(encoding="utf-8")), name, key)
        register.database.put(
            Publication(now, {t.key: t.students for t in graded.teams if t.key in pages}), name
        )
    return graded.results, problems


def unpublish(course: Course, name: str) -> bool:
    """Hide the pages again. Return whether there were any."""
    with open_register(course) as register:
        return register.database.delete(Publication, Release.open(course, name).name)
