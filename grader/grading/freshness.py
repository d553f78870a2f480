"""Whether the last results still follow from the course as it stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..course.folder import SETTINGS
from ..course.release import Release
from ..model.people import Member, Student, fold
from ..model.results import Basis, Results, TeamResult
from ..model.settings import Rules
from ..reports.grades import UNDECIDED
from ..teams.forming import form_teams
from ..teams.matching import joined, may_be_same
from ..teams.register import Register
from ..teams.students import Students
from ..teams.team import Team
from ..util import storage
from ..util.problems import GraderError, Problem


def basis_of(rules: Rules, roster: Sequence[Student]) -> Basis:
    written = rules.model_dump_json(exclude_defaults=True).encode(), storage.to_json(roster)
    return Basis(*(storage.checksum(each)[:16] for each in written))


@dataclass(frozen=True)
class Graded:
    """A challenge's last results, beside its teams as they are now."""

    register: Register
    results: Results
    teams: list[Team]

    @classmethod
    def of(cls, register: Register, name: str) -> "Graded":
        course = register.course
        results, handout = course.results(name), Release.open(course, name).handout
        return cls(register, results, form_teams(register.records(name), course.rules(name), handout)[0])

    def change(self) -> str | None:
        """Return what another grading would take in."""
        course, results = self.register.course, self.results
        if results.release != Release.open(course, results.challenge).id:
            return "they are of an earlier release"
        now = {a.id[:8]: team for team in self.teams for a in team.attempts if a.state == "active"}
        then = {r.id: team for team in results.teams for r in team.attempts if r.state == "active"}
        if now.keys() != then.keys():
            return "attempts have arrived or been withdrawn since"
        if results.basis and results.basis.rules != basis_of(course.rules(results.challenge), ()).rules:
            return f"{SETTINGS} has changed since"
        by_key = {team.key: team for team in self.teams}
        pairs: list[tuple[Team | None, TeamResult]] = [(team, then[key]) for key, team in now.items()]
        pairs += [(by_key.get(result.key), result) for result in results.teams if result.override]
        return (
            None
            if all(team and _is_same(team, result) for team, result in pairs)
            else "the teams have changed since"
        )

    def require_current(self) -> list[Problem]:
        """Raise unless the grades may leave. Return the question about the roster, if one is open."""
        name = self.results.challenge
        if change := self.change():
            raise GraderError(f"The results of {name} are out of date: {change}. Run `grade {name}` first.")
        question = None if self.register.has_refused(name) else self.register.question(name)
        return [question] if question else []

    def for_export(self) -> Results:
        """Return the results with today's spellings, and with the roster's addresses as accounts."""
        students, members = Students(self.register.database), {}
        for team in self.teams:
            listed = [
                students.records[n].member.email if students.is_enrolled(n) else None for n in team.students
            ]
            accounts = [Member(accounts=(f"mail:{fold(address)}",) if address else ()) for address in listed]
            members[team.key] = tuple(map(joined, team.members, accounts))
        # A missing student who has since gone into another team must not be exported twice.
        teams = [
            replace(t, members=members.get(t.key, ()))
            for t in self.results.teams
            if members.get(t.key) or t.attempts
        ]
        return replace(self.results, teams=tuple(teams))


def _is_same(team: Team, result: TeamResult) -> bool:
    """Tell whether the result is still this team's. A corrected spelling changes no grade."""
    is_decided = result.status not in UNDECIDED and not result.override
    return (
        (team.key, len(team.members)) == (result.key, len(result.members))
        and all(any(may_be_same(member, other) for other in result.members) for member in team.members)
        and not (team.holds and is_decided)
    )
