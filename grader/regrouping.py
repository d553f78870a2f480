"""Which roster a challenge is graded with, in a course whose teams change from one challenge to the next."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from . import storage
from .course import Course
from .judging.directory import Directory
from .people import Student, fold
from .problems import GraderError, count
from .settings import is_late

RosterChoice = Literal["old", "new"]


@dataclass(frozen=True, kw_only=True)
class UsedRoster:
    format: Literal[1] = 1
    students: tuple[Student, ...]
    seen: str
    """The checksum of the course's roster at that grading. It is another roster's if the old one was kept."""
    earlier: tuple[str, ...]
    """The challenges that were graded before this one. Any other may come after it."""

    @property
    def is_old(self) -> bool:
        return checksum_of(self.students) != self.seen


def checksum_of(students: tuple[Student, ...]) -> str:
    return storage.checksum(storage.to_json(students))[:16]


def choose_roster(course: Course, name: str, choice: RosterChoice | None, now: datetime) -> UsedRoster:
    """New teams may correct this challenge or belong to the next, and a guess would hand out wrong grades."""
    students, path = course.roster(), _path(course, name)
    last = storage.from_json(UsedRoster, path) if path.exists() else None
    earlier = last.earlier if last else tuple(other for other in course.graded() if other != name)
    seen, deadline = checksum_of(students), course.rules(name).deadline
    is_past = (not deadline or is_late(now, deadline)) and set(course.released()) - {name, *earlier}
    if choice == "old" and not last:
        raise GraderError(f"{name} has not been graded with another roster. Leave out --roster.")
    if last and choice != "new":
        if choice == "old" or seen == last.seen:
            students = last.students
        elif is_past or last.is_old:
            _refuse_moves(name, last.students, students)
    return UsedRoster(students=students, seen=seen, earlier=earlier)


def remember_roster(course: Course, name: str, used: UsedRoster) -> None:
    storage.write(_path(course, name), storage.to_json(used))


def _path(course: Course, name: str) -> Path:
    return course.private / "rosters" / f"{name}.json"


def _refuse_moves(name: str, old: tuple[Student, ...], new: tuple[Student, ...]) -> None:
    def moved(students: tuple[Student, ...], others: Directory) -> list[str]:
        pairs = [(one, others.find(one.member, by_name=True) or others.named(one.member)) for one in students]
        return [
            one.member.label
            for one, other in pairs
            if fold(one.team or "") != fold((other and other.team) or "")
        ]

    if old and (names := moved(new, Directory(old)) or moved(old, Directory(new))):
        raise GraderError(
            f"Since {name} was graded, the roster has changed the team of {count(len(names), 'student')}, "
            f"such as {names[0]}. If that is meant for a later challenge, add `--roster old` to keep this "
            "one's teams. If it corrects them, add `--roster new`."
        )
