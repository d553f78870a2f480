"""The term's gradebook: each student's points in every graded challenge."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..model.people import Member, fold, name_key
from ..model.results import Results
from ..teams.matching import joined
from ..teams.students import Students
from ..teams.team import Team
from ..util.problems import Problem
from .grades import spreadsheet_csv, spreadsheet_text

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
        """Whether every challenge is passed; None while that depends on a grade that is not decided."""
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
    challenges: Iterable[tuple[Results, Sequence[Team]]], students: Students, ungraded: Sequence[str] = ()
) -> Gradebook:
    """Make a row for each student who is on the roster or in a team. Each challenge comes with its teams."""
    term = sorted(challenges, key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(9), each[0].challenge))
    ordered, roster = [results for results, _ in term], students.roster
    people = {number: students.records[number].member for number in roster}
    grades: dict[tuple[int, str], Grade] = {}
    for results, teams in term:
        graded = {result.key: result for result in results.teams}
        for team in (team for team in teams if team.key in graded):
            result = graded[team.key]
            status = "open" if results.open_until else result.status
            for each in team.memberships:
                people[each.student] = joined(people.get(each.student, each.member), each.member)
                points = None if status in UNDECIDED else result.points
                grades[each.student, results.challenge] = Grade(status, points, result.team)
    rows = [
        Row(
            member,
            tuple(grades.get((n, r.challenge), Grade("open" if r.open_until else "absent")) for r in ordered),
        )
        for n, member in people.items()
    ]
    rows.sort(key=lambda row: (fold(row.student.label), row.student.id or ""))

    nameless = [
        f"{team.team} ({results.challenge})"
        for results in ordered
        for team in results.teams
        if not team.members and team.status != "held"
    ]
    held = [
        f"{row.student.label} ({results.challenge}: {grade.team})"
        for row in rows
        for results, grade in zip(ordered, row.grades, strict=True)
        if grade.status == "held"
    ]
    names = Counter(name_key(member.name) for member in people.values() if member.name)
    strangers = [member.label for number, member in people.items() if number not in roster]
    twice = list(dict.fromkeys(name for name in strangers if names[name_key(name)] > 1))
    remarks = [
        (
            "Teams that name no members, and so count for nobody",
            nameless,
            "Add them to roster.csv, or with `grade teams`.",
        ),
        (
            "Held, and so without points",
            held,
            "`grade show` explains a team.",
        ),
        ("Names in several rows", twice, "If one student is meant, say so with `grade teams`."),
        ("Not on the roster", strangers if roster else [], None),
        ("Still open, and so without points", [each.challenge for each in ordered if each.open_until], None),
        ("Released but not graded, and left out", ungraded, None),
    ]
    problems = [
        Problem("warning", f"{text}: {', '.join(listed)}.", hint) for text, listed, hint in remarks if listed
    ]
    return Gradebook(tuple(ordered), tuple(rows), tuple(problems))


def gradebook_csv(book: Gradebook) -> bytes:
    columns = [f"{results.challenge}{part}" for results in book.challenges for part in ("", " status")]
    rows: list[list[str | float | None]] = [["id", "name", "email", *columns, "total", "passed_all"]]
    for row in book.rows:
        student = [
            spreadsheet_text(text or "") for text in (row.student.id, row.student.name, row.student.email)
        ]
        grades = [cell for grade in row.grades for cell in (grade.points, grade.status)]
        verdict = {True: "yes", False: "no", None: "undecided"}[row.passed_all]
        rows.append([*student, *grades, row.total, verdict])
    return spreadsheet_csv(rows)
