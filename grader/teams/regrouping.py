"""Which roster a challenge goes by, in a course whose teams change from one challenge to the next."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..course.folder import Course
from ..model.people import Student, fold
from ..model.settings import is_late
from ..util import storage
from ..util.problems import GraderError, Problem, count
from .directory import Directory

RosterChoice = Literal["old", "new"]
Stage = Literal["running", "closed", "past"]
"""A challenge is past once it is closed and a later one is released."""
Roster = tuple[Student, ...]


@dataclass(frozen=True, kw_only=True)
class UsedRoster:
    format: Literal[1] = 1
    students: Roster
    before: Roster | None = None
    """The roster before the last change of teams, so that the change can be undone."""
    pinned: bool = False
    """The instructor chose it over the course's."""
    earlier: tuple[str, ...] = ()
    """The challenges that were graded before this one. Any other may come after it."""


def path_of(course: Course, name: str) -> Path:
    return course.private / "rosters" / f"{name}.json"


def last_used(course: Course, name: str) -> UsedRoster | None:
    path = path_of(course, name)
    return storage.from_json(UsedRoster, path) if path.exists() else None


def stage_of(course: Course, name: str, last: UsedRoster | None, now: datetime) -> Stage:
    """An extension reopens nothing: the others have moved on."""
    deadline = course.rules(name).deadline
    if not last or (deadline and not is_late(now, deadline)):
        return "running"
    if set(course.released()) - {name, *last.earlier}:
        return "past"
    return "closed" if deadline or course.publication(name).exists() else "running"


def in_force(today: Roster, last: UsedRoster | None, stage: Stage) -> Roster:
    """Until a later challenge exists, students who are only added or removed are a correction."""
    if not last:
        return today
    moves = _moves(last.students, today) if stage != "running" else {}
    regrouped = moves if stage == "past" else any(all(teams) for teams in moves.values())
    return last.students if last.pinned or regrouped else today


def choose_roster(
    course: Course, name: str, now: datetime, choice: RosterChoice | None = None
) -> tuple[UsedRoster, list[Problem]]:
    """The roster to grade with, and what to tell the instructor if it is not the course's."""
    today, last = course.roster(), last_used(course, name)
    if not last:
        if choice == "old":
            raise GraderError(f"{name} has not been graded with another roster. Leave out --roster.")
        return UsedRoster(students=today, earlier=tuple(sorted({*course.graded()} - {name}))), []
    stage = stage_of(course, name, last, now)
    if choice == "old":
        is_old = last.pinned or _moves(last.students, today)
        students = last.students if is_old or last.before is None else last.before
    else:
        students = today if choice == "new" else in_force(today, last, stage)
    before = last.students if _moves(last.students, students) else last.before
    used = replace(last, students=students, before=before, pinned=choice == "old" if choice else last.pinned)
    if not (moves := _moves(students, today)):
        return used, []
    message = (
        f"{name} keeps the teams that it was graded with, although the roster has since changed the team of "
        f"{count(len(moves), 'student')}, such as {min(moves)}."
    )
    hint = f"Only if that corrects this challenge, run `grade {name} --roster new`."
    return used, [Problem("note" if stage == "past" or used.pinned else "warning", message, hint)]


def remember_roster(course: Course, name: str, used: UsedRoster) -> None:
    """Under the course's lock, so any draft in the folder is that of a killed run."""
    path = path_of(course, name)
    for draft in path.parent.glob(".*.tmp"):
        draft.unlink()
    storage.write(path, storage.to_json(used))


def _moves(old: Roster, new: Roster) -> dict[str, tuple[str | None, str | None]]:
    """The old and the new team of whoever changed it."""
    if old == new:
        return {}
    directory, left, teams = Directory(old), set(old), []
    for student in new:
        known = directory.recognise(student.member)
        teams.append((student, known.team if known else None, student.team))
        left -= {known}
    teams += [(student, student.team, None) for student in left]
    return {s.member.label: (was, now) for s, was, now in teams if fold(was or "") != fold(now or "")}
