"""What teams see of their results: a frozen copy, which a later grading does not change."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ..course.folder import Course
from ..course.release import Release
from ..grading.freshness import change_since, roster_changed
from ..model.people import Member
from ..model.results import Results
from ..render import moment
from ..teams.directory import marks
from ..teams.regrouping import choose_roster
from ..teams.teams import Team
from ..util import storage
from ..util.problems import GraderError


@dataclass(frozen=True)
class Report:
    identities: tuple[str, ...]
    members: tuple[Member, ...]
    page: str


@dataclass(frozen=True, kw_only=True)
class Publication:
    format: Literal[1] = 1
    time: datetime
    board: str
    reports: tuple[Report, ...]

    def report_of(self, team: Team) -> str | None:
        """A hand-in that nothing vouched for, such as a folder, is the team's if it names them all."""
        found = [report for report in self.reports if set(report.identities) & set(team.identities)]
        if not found and team.students:
            found = [r for r in self.reports if all(_among(s.member, r.members) for s in team.students)]
        # After a change to the roster, several may fit. The token's own uploads then decide.
        tokens = {identity for identity in team.identities if identity.startswith("token:")}
        found = [report for report in found if tokens & set(report.identities)] or found
        return found[0].page if len(found) == 1 else None


def _among(member: Member, members: tuple[Member, ...]) -> bool:
    return any(member == other or set(marks(member)) & set(marks(other)) for other in members)


def read(course: Course, name: str) -> Publication:
    return storage.from_json(Publication, course.publication(name))


def publish(course: Course, name: str, now: datetime | None = None) -> Results:
    now = now or datetime.now(UTC)
    if until := course.rules(name).open_until(now):
        raise GraderError(
            f"{name} is open until {moment(until.astimezone(course.zone))}, by its deadline or an extension, "
            "and the reports hold the quiz's solutions. Grade and publish after that."
        )
    with course.lock():
        results = course.results(name)
        change = change_since(course, results)
        if results.open_until:
            change = "they were made while hand-ins were still open"
        elif roster_changed(results, choose_roster(course, name, now)[0].students):
            change = "the roster has changed since"
        if change:
            raise GraderError(f"The results are out of date: {change}. Run `grade {name}`, then publish.")
        reports = tuple(
            Report(
                team.identities,
                team.members,
                _page(course.reports(name) / "teams" / f"{team.key}.html", name),
            )
            for team in results.teams
        )
        board = _page(course.public(name) / "index.html", name)
        storage.write(
            course.publication(name), storage.to_json(Publication(time=now, board=board, reports=reports))
        )
    return results


def unpublish(course: Course, name: str) -> bool:
    """Whether there was anything to take back."""
    path = course.publication(Release.open(course, name).name)
    existed = path.exists()
    path.unlink(missing_ok=True)
    return existed


def _page(path: Path, name: str) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except FileNotFoundError:
        raise GraderError(f"{path} is missing. Run `grade {name}`, then publish.") from None
