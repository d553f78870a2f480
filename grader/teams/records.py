"""One challenge's stored teams, and the team that each of its attempts belongs to."""

import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import ClassVar, Self

from ..course.database import Database
from ..handins.attempt import SERVER, Attempt
from ..util import storage
from .students import Mention, Roster, Students
from .tokens import Account


@dataclass(frozen=True)
class TeamRecord:
    KIND: ClassVar = "team"

    key: str
    """The team's id in this challenge. It never changes, and is safe as a file name."""
    name: str
    named: bool
    """False where the name is only that of a file or a sender."""
    students: tuple[int, ...] = ()
    """Whom the roster puts into it. A team that only a hand-in has brought has none."""


@dataclass(frozen=True)
class Placement:
    """Whose an attempt is."""

    KIND: ClassVar = "placement"

    team: str = ""
    first_team: str = ""
    mates: tuple[int, ...] = ()
    """Its team on arrival, and the students whom the roster then had in that."""
    old_key: str = ""
    """Its team's key in format 1, which course.toml may still use."""
    during_question: bool = False
    """Its sender's move to another team was waiting for the staff's answer."""
    owner: int | None = None
    """The student who was signed in, or after whom the folder is named."""
    senders: tuple[str, ...] = ()
    declared: tuple[str, ...] = ()
    """The codes of the mentions: of the people whom the source names, and of those whom the team names."""
    by_staff: bool = False


@dataclass(frozen=True)
class Assignment:
    """The staff's word on a student's team."""

    KIND: ClassVar = "assignment"

    team: str | None


@dataclass(frozen=True)
class Departure:
    """A student has left teams that go on. Work from before the last time may have been for one of them."""

    KIND: ClassVar = "departure"

    teams: tuple[str, ...]
    recorded: datetime

    def came_after(self, attempt: Attempt) -> bool:
        return bool(attempt.content.arrived and attempt.content.arrived <= self.recorded)


class Records:
    def __init__(
        self, database: Database, students: Students, challenge: str, roster: Roster, base: Self | None = None
    ) -> None:
        """Read the records. Of the attempts, only those are read that have changed since the `base`."""
        self.database, self.students, self.challenge, self.roster = database, students, challenge, roster
        self.version: int = database.version(challenge)
        self.teams = database.all(TeamRecord, challenge)
        self.attempts: dict[str, Attempt] = {}
        self.placements: dict[str, Placement] = {}
        since = 0
        if base and base.version <= self.version:
            since, self.attempts, self.placements = base.version, dict(base.attempts), dict(base.placements)
        self.attempts |= database.all(Attempt, challenge, since)
        self.placements |= database.all(Placement, challenge, since)
        self.departures = {int(n): each for n, each in database.all(Departure, challenge).items()}
        assignments = database.all(Assignment, challenge).items()
        self.assigned = {int(n): each.team for n, each in assignments if each.team}
        self.team_of = {n: team.key for team in self.teams.values() for n in team.students} | self.assigned
        """The key of the team in which the staff, or else the roster, have each student."""

    @property
    def teams_with_attempts(self) -> set[str]:
        return {placement.team for placement in self.placements.values()}

    def mentions(self, codes: Iterable[str]) -> list[Mention]:
        return [self.students.mentions[code] for code in codes]

    def sent_by(self, placement: Placement) -> set[int]:
        """Return the roster's students from whom the attempt is verified to come."""
        owner = {placement.owner} if placement.owner else set()
        if not placement.senders:
            return owner
        verified = (mention.student for mention in self.mentions(placement.senders) if mention.verified)
        return owner | set(filter(self.students.is_enrolled, verified))

    def has_left(self, student: int, attempt: Attempt) -> bool:
        """Tell whether a student whom the attempt names has been taken out of its team since."""
        placed, departure = self.placements[attempt.id], self.departures.get(student)
        if self.team_of.get(student) == placed.team or not self.teams[placed.team].students:
            return False
        left_later = departure and placed.team in departure.teams and departure.came_after(attempt)
        return bool(student in placed.mates or left_later or (placed.by_staff and student in self.team_of))

    def admits(self, account: Account) -> bool:
        """Tell whether the account stands for one team. A token that students share may not."""
        teams = {self.team_of.get(student, student) for student in account.shared_by}
        return len(teams) <= 1

    def label(self, attempt: Attempt, placement: Placement) -> str | None:
        """Return the name of the folder, account or group, where only that tells whose the attempt is."""
        content = attempt.content
        is_known = self.sent_by(replace(placement, owner=None))
        if attempt.verified is not True or content.source == SERVER or is_known:
            return None
        return content.group or (None if content.members else content.name)

    def move(self, attempt_id: str, key: str, placement: Placement) -> None:
        if not placement.first_team:
            placement = replace(placement, first_team=key, mates=self.teams[key].students)
        placement = replace(placement, team=key)
        if self.placements.get(attempt_id) != placement:
            self.placements[attempt_id] = placement
            self.database.put(placement, self.challenge, attempt_id)

    def put(self, *teams: TeamRecord) -> None:
        for team in teams:
            if self.teams.get(team.key) != team:
                self.teams[team.key] = team
                self.database.put(team, self.challenge, team.key)

    def follow(self, roster: Roster, teams: Iterable[TeamRecord]) -> None:
        """Make these the roster's teams. The others stay, without students."""
        listed = {team.key: team for team in teams}
        self.put(*({key: replace(team, students=()) for key, team in self.teams.items()} | listed).values())
        self.roster = roster
        self.team_of = {n: team.key for team in listed.values() for n in team.students} | self.assigned


def new_key(name: str, origin: str, taken: Container[str], *, plain: bool = True) -> str:
    """Return the name in small ASCII letters. A tag, drawn from the origin, follows if that will not do."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    key = slug = "-".join(re.findall(r"[a-z0-9]+", letters))[:40].strip("-")
    while key in taken or (key == slug and not (plain and slug and not storage.is_reserved(slug))):
        origin = storage.checksum(origin.encode(errors="replace"))
        key = f"{slug or 'team'}--{origin[:8]}"
    return key
