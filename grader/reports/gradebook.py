"""The term's gradebook: each student's points in every graded challenge."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..model.people import Member, Student, fold, id_key, name_key
from ..model.results import Results, TeamResult
from ..util.problems import Problem
from . import spreadsheet_text

UNDECIDED = ("held", "error", "open")


@dataclass(frozen=True)
class Grade:
    status: str
    """A team's status, "open" before the last deadline, or "absent" for a student in no team."""
    points: float | None = None
    team: str | None = None


@dataclass(frozen=True)
class Row:
    student: Member
    grades: tuple[Grade, ...]

    @property
    def total(self) -> float | None:
        points = [grade.points for grade in self.grades if grade.points is not None]
        return round(sum(points), 6) if points else None

    @property
    def passed_all(self) -> bool | None:
        """None while it depends on a grade that is not decided."""
        statuses = {grade.status for grade in self.grades} - {"passed"}
        return None if statuses and statuses.issubset(UNDECIDED) else not statuses


@dataclass(frozen=True)
class Gradebook:
    challenges: tuple[Results, ...]
    rows: tuple[Row, ...]
    problems: tuple[Problem, ...]

    def count(self, passed_all: bool | None) -> int:
        return sum(row.passed_all is passed_all for row in self.rows)


def build_gradebook(
    challenges: Iterable[Results], roster: Sequence[Student] = (), ungraded: Sequence[str] = ()
) -> Gradebook:
    ordered = sorted(
        challenges, key=lambda results: re.sub(r"\d+", lambda n: n[0].zfill(9), results.challenge)
    )
    students = _Students([student.member for student in roster])
    mentions = [
        (member, i, team)
        for i, results in enumerate(ordered)
        for team in results.teams
        for member in team.members
    ]
    teams: dict[tuple[int, int], dict[str, TeamResult]] = defaultdict(dict)
    # Those with an id first, so that a bare name meets all its namesakes.
    for member, i, team in sorted(mentions, key=lambda mention: (not mention[0].id, not mention[0].email)):
        teams[students.place(member), i][team.key] = team
    rows = [
        Row(
            student,
            tuple(_grade(list(teams[number, i].values()), results) for i, results in enumerate(ordered)),
        )
        for number, student in enumerate(students.known)
    ]
    rows.sort(key=lambda row: (fold(row.student.label), row.student.id or ""))

    nameless = [
        f"{team.team} ({results.challenge})"
        for results in ordered
        for team in results.teams
        if not team.members
    ]
    held = [
        f"{row.student.label} ({results.challenge}: {grade.team})"
        for row in rows
        for results, grade in zip(ordered, row.grades, strict=True)
        if grade.status == "held"
    ]
    twice = [students.known[min(numbers)].label for numbers in students.namesakes()]
    strangers = [student.label for student in students.known[len(roster) :]] if roster else []
    remarks = [
        (
            "Teams that name no members, and so count for nobody",
            nameless,
            "Add them to roster.csv and grade again.",
        ),
        (
            "Held, or named by several teams, and so without points",
            held,
            "`grade show` explains a team. Withdraw a hand-in that is not the student's.",
        ),
        ("Names in several rows", twice, "If one student is meant, an id is mistyped or missing."),
        ("Not on the roster", strangers, None),
        ("Still open, and so without points", [each.challenge for each in ordered if each.open_until], None),
        ("Released but not graded, and left out", ungraded, None),
    ]
    problems = [
        Problem("warning", f"{text}: {', '.join(names)}.", hint) for text, names, hint in remarks if names
    ]
    return Gradebook(tuple(ordered), tuple(rows), tuple(problems))


def _grade(teams: list[TeamResult], results: Results) -> Grade:
    teams = [team for team in teams if team.status != "missing"] or teams
    names = ", ".join(team.team for team in teams) or None
    if results.open_until:
        return Grade("open", team=names)
    if len(teams) != 1:
        return Grade("held" if teams else "absent", team=names)
    return Grade(teams[0].status, None if teams[0].status in UNDECIDED else teams[0].points, names)


class _Students:
    """Follows students from one challenge to the next, where teams and spellings change."""

    def __init__(self, roster: Sequence[Member]) -> None:
        self.known = list(roster)
        self.index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for number, member in enumerate(roster):
            self._note(number, member)

    def place(self, member: Member) -> int:
        number = self._find(member)
        if number is None:
            number = len(self.known)
            self.known.append(member)
        known = self.known[number]
        self.known[number] = replace(
            known, name=known.name or member.name, id=known.id or member.id, email=known.email or member.email
        )
        self._note(number, member)
        return number

    def namesakes(self) -> list[set[int]]:
        return [numbers for (kind, _), numbers in self.index.items() if kind == "name" and len(numbers) > 1]

    def _find(self, member: Member) -> int | None:
        named = self.index.get(("name", name_key(member.name or "")))
        for key in _keys(member):
            found = {n for n in self.index.get(key, ()) if not _has_another_id(self.known[n], member)}
            # A mistyped id may be another student's; the name then points to a different row.
            if named and key[0] == "id":
                found &= named
            if len(found) == 1:
                return found.pop()
        return None

    def _note(self, number: int, member: Member) -> None:
        for key in _keys(member):
            self.index[key].add(number)


def _keys(member: Member) -> list[tuple[str, str]]:
    known = [("id", member.id, id_key), ("email", member.email, fold)]
    keys = [(kind, key(value)) for kind, value, key in known if value]
    keys += [("account", account) for account in member.accounts]
    return [*keys, ("name", name_key(member.name))] if member.name else keys


def _has_another_id(one: Member, other: Member) -> bool:
    return bool(one.id and other.id and id_key(one.id) != id_key(other.id))


def gradebook_csv(book: Gradebook) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    columns = [f"{results.challenge}{part}" for results in book.challenges for part in ("", " status")]
    writer.writerow(["id", "name", "email", *columns, "total", "passed_all"])
    for row in book.rows:
        student = [
            spreadsheet_text(text or "") for text in (row.student.id, row.student.name, row.student.email)
        ]
        grades = [cell for grade in row.grades for cell in (_number(grade.points), grade.status)]
        verdict = {True: "yes", False: "no", None: "undecided"}[row.passed_all]
        writer.writerow([*student, *grades, _number(row.total), verdict])
    # Without the byte order mark, Excel reads the file in the machine's own code page.
    return table.getvalue().encode("utf-8-sig", "replace")


def _number(points: float | None) -> str:
    return "" if points is None else str(points).removesuffix(".0")
