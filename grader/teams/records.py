"""One challenge's stored teams, and the team that each of its attempts belongs to."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import ClassVar

from ..course.database import Database
from ..handins.attempt import FOLDER, SERVER, Attempt
from ..model.people import Member, fold
from ..util import storage
from .matching import marks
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
    """Its team on arrival, whose key course.toml may still use."""
    mates: tuple[int, ...] = ()
    """The team's students when the attempt came to it."""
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


class Records:
    def __init__(self, database: Database, students: Students, challenge: str, roster: Roster) -> None:
        self.database, self.students, self.challenge, self.roster = database, students, challenge, roster
        self.teams = database.all(TeamRecord, challenge)
        self.attempts = database.all(Attempt, challenge)
        self.placements = database.all(Placement, challenge)
        self.departures = {int(n): each for n, each in database.all(Departure, challenge).items()}
        self.assigned = {
            int(n): each.team for n, each in database.all(Assignment, challenge).items() if each.team
        }

    @cached_property
    def roster_team(self) -> dict[int, str]:
        """The key of the team in which the roster, or else the staff, have each student."""
        return {n: team.key for team in self.teams.values() for n in team.students} | self.assigned

    @property
    def teams_with_attempts(self) -> set[str]:
        return {placement.team for placement in self.placements.values()}

    def mentions(self, codes: Iterable[str]) -> list[Mention]:
        return [self.students.mentions[code] for code in codes]

    def sent_by(self, placement: Placement) -> set[int]:
        """Return the roster's students from whom the attempt is verified to come."""
        verified = {mention.student for mention in self.mentions(placement.senders) if mention.verified}
        return set(filter(self.students.is_enrolled, verified | {*filter(None, [placement.owner])}))

    def has_left(self, student: int, key: str, placement: Placement) -> bool:
        """Tell whether the roster or the staff have since taken a student out of an attempt's team."""
        if student in self.assigned or self.roster_team.get(student) == key:
            return self.roster_team[student] != key
        departure = self.departures.get(student)
        is_elsewhere = placement.by_staff and student in self.roster_team
        return student in placement.mates or is_elsewhere or bool(departure and key in departure.teams)

    def admits(self, account: Account) -> bool:
        """Tell whether the account stands for one team. A token that students share may not."""
        teams = {self.roster_team.get(student, student) for student in account.shared_by}
        return len(teams) <= 1

    def team_for(self, account: Account) -> str | None:
        """Return the team that the account's upload would join, or None if it would found one."""
        return self._choose({*filter(None, [account.owner])}, [f"{account.identity}/True"], None)[0]

    def settle(self, **hints: Placement) -> None:
        """Give each new attempt its team. A hint has what is known of one attempt, by its id."""
        self.attempts = self.database.all(Attempt, self.challenge)
        new = [attempt for attempt in self.attempts.values() if attempt.id not in self.placements]
        for attempt in sorted(new, key=lambda attempt: (attempt.recorded, attempt.content.name, attempt.id)):
            declared = attempt.declared.team.members if attempt.declared.team else ()
            senders, named = (
                tuple(self.students.mention(m, attempt, self.challenge, by_source=by_source) for m in members)
                for members, by_source in ((attempt.content.members, True), (declared, False))
            )
            self._place(attempt, replace(hints.get(attempt.id, Placement()), senders=senders, declared=named))

    def settle_again(self) -> None:
        """After a change of the roster or an answer, move the attempts that were with the wrong team.

        Work that a student sent while in a team stays with that team, also when the student leaves it.
        """
        for name in "roster_team", "_by_label", "_tied":
            vars(self).pop(name, None)
        for key in self.placements:
            placement, attempt = self.placements[key], self.attempts[key]
            senders = self.sent_by(placement)
            sent_for_team = not senders or not senders.isdisjoint(placement.mates)
            stays = (
                self.teams[placement.team].students and sent_for_team and not self.label(attempt, placement)
            )
            if not (stays or placement.by_staff):
                self._place(attempt, placement)

    def label(self, attempt: Attempt, placement: Placement) -> str | None:
        """Return the name of the folder, account or group, where only that tells whose the attempt is."""
        content = attempt.content
        is_known = self.sent_by(replace(placement, owner=None))
        if attempt.verified is not True or content.source == SERVER or is_known:
            return None
        return content.group or (None if content.members else content.name)

    def move(self, attempt_id: str, key: str, placement: Placement) -> None:
        if key != placement.team or not self.teams[key].students:
            first = placement.first_team or key
            placement = replace(placement, team=key, first_team=first, mates=self.teams[key].students)
        if self.placements.get(attempt_id) != placement:
            self.placements[attempt_id] = placement
            self.database.put(placement, self.challenge, attempt_id)

    def put(self, team: TeamRecord) -> str:
        if self.teams.get(team.key) != team:
            self.teams[team.key] = team
            self.database.put(team, self.challenge, team.key)
        return team.key

    def _place(self, attempt: Attempt, placement: Placement) -> None:
        content, called = attempt.content, None
        if label := self.label(attempt, placement):
            called = self.called(label)
            placement = replace(placement, owner=called if isinstance(called, int) else None)
        senders, ties = self.sent_by(placement), _ties(attempt)
        key, joining = self._choose(senders, ties, content.group, called if isinstance(called, str) else None)
        current = self.teams.get(placement.team)
        if not key and current and not (current.students and senders):
            key = current.key
        if not key:
            name = content.group or content.name
            # Anyone can sign a mail with any name, so such a team must not take a plain key.
            key = new_key(
                name, min(content.identities or [attempt.id]), self.teams, plain=attempt.verified is True
            )
            key = (
                placement.first_team
                if placement.first_team and placement.first_team not in self.teams
                else key
            )
            self.put(TeamRecord(key, name, bool(content.group)))
        for other in joining:
            self.move(other, key, self.placements[other])
        self.move(attempt.id, key, placement)
        for tie in *ties, *map(str, senders):
            self._tied[tie][attempt.id] = None

    def _choose(
        self, senders: set[int], ties: Sequence[str], group: str | None, called: str | None = None
    ) -> tuple[str | None, list[str]]:
        """Return the team for an attempt, and the earlier attempts that come along into it."""
        same_origin = {key: self.placements[key] for tie in ties for key in self._tied.get(tie, ())}
        same_sender = {
            key: self.placements[key] for n in sorted(senders) for key in self._tied.get(str(n), ())
        }
        # One student in two of an LMS's groups must not make them one team.
        tied = same_origin | {
            key: each for key, each in same_sender.items() if not (group and self.attempts[key].content.group)
        }
        loose = [key for key, each in tied.items() if not (self.teams[each.team].students or each.by_staff)]
        on_roster = {called} if called else {self.roster_team[n] for n in senders if n in self.roster_team}
        options = [each.team for each in same_origin.values() if each.by_staff and not senders]
        options += on_roster if len(on_roster) == 1 else ()
        options += [each.team for each in tied.values() if not on_roster and senders.isdisjoint(each.mates)]
        options += [tied[key].team for key in loose]
        joining = [key for key in loose if key in same_origin or not self.attempts[key].content.group]
        return next(iter(options), None), joining

    @cached_property
    def _tied(self) -> dict[str, dict[str, None]]:
        """The attempts by where they are from, and by verified sender."""
        tied: dict[str, dict[str, None]] = defaultdict(dict)
        for key, placement in self.placements.items():
            for tie in *_ties(self.attempts[key]), *map(str, self.sent_by(placement)):
                tied[tie][key] = None
        return tied

    def called(self, label: str) -> str | int | None:
        """Return the key of the one roster team, or the number of the one student, that a label can mean."""
        # A folder named 3 is not the student whose id is 003.
        person = Member(id=label if len(label) > 4 else None, email=label)
        for word in f"team:{fold(label)}", *marks(person), _letters(label):
            if found := self._by_label.get(word):
                teams = {
                    self.roster_team.get(each, each) if isinstance(each, int) else each for each in found
                }
                return min(found, key=str) if len(teams) == 1 else None
        return None

    @cached_property
    def _by_label(self) -> dict[str, set[str | int]]:
        found: dict[str, set[str | int]] = defaultdict(set)
        for team in self.teams.values():
            for word in (f"team:{fold(team.name)}", _letters(team.name)) if team.students else ():
                found[word].add(team.key)
        for number in self.roster:
            member = self.students.records[number].member
            words = (member.name or "").replace(",", " ").split()
            # Canvas runs the words together, as in "lindqvistmara".
            spellings = (_letters("".join(words[start:] + words[:start])) for start in range(len(words)))
            for word in *marks(member), *spellings:
                found[word].add(number)
        found.pop("", None)
        return found


def _ties(attempt: Attempt) -> list[str]:
    """Return what makes attempts one team's. One that is not verified cannot join one that is."""
    content = attempt.content
    ties = [f"{identity}/{bool(attempt.verified)}" for identity in content.identities]
    # The same files under the same name are one hand-in, though the folder was moved or unzipped.
    is_folder = content.source == FOLDER and content.files
    return [*ties, f"copy:{content.name}:{content.fingerprint}"] if is_folder else ties


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def new_key(name: str, origin: str, taken: Container[str], *, plain: bool = True) -> str:
    """Return the name in small ASCII letters. A tag, drawn from the origin, follows if that will not do."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    key = slug = "-".join(re.findall(r"[a-z0-9]+", letters))[:40].strip("-")
    while key in taken or (key == slug and not (plain and slug and not storage.is_reserved(slug))):
        origin = storage.checksum(origin.encode(errors="replace"))
        key = f"{slug or 'team'}--{origin[:8]}"
    return key
