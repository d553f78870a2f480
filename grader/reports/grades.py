"""`grades.csv`: a row per student."""

import csv
import io
import re
from collections.abc import Iterable

from ..model.people import Member
from ..model.results import Results, TeamResult

UNDECIDED = ("held", "error")
COLUMNS = (
    *("student_id", "name", "email", "team", "status", "points", "score", "rank", "quiz_points", "quiz_max"),
    *("run", "prizes", "override_reason", "comment"),
)
# Where the comma is the decimal mark, Excel starts a new cell at every semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


def spreadsheet_text(text: str) -> str:
    """Escape the text so that no spreadsheet takes it for a formula."""
    return _FORMULA.sub(r"\1'", text)


def spreadsheet_csv(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    """Return the rows as CSV for Excel, with whole numbers written whole and None as an empty cell."""
    table = io.StringIO()
    csv.writer(table).writerows(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row] for row in rows
    )
    # Without the byte order mark, Excel reads the file in the machine's own code page.
    return table.getvalue().encode("utf-8-sig", "replace")


def grades_csv(results: Results) -> bytes:
    questions = list(
        dict.fromkeys(mark.question for team in results.teams if team.quiz for mark in team.quiz.marks)
    )
    rows = [[_cell(name) for name in (*COLUMNS, *(f"quiz:{question}" for question in questions))]]
    for team in results.teams:
        for member in team.members or [Member()]:
            rows.append(
                [
                    _cell(each)
                    for each in (member.id, member.name, member.email, *_grades(team, member, questions))
                ]
            )
    return spreadsheet_csv(rows)


def _grades(team: TeamResult, member: Member, questions: list[str]) -> list[str | float | None]:
    decided = team.status not in UNDECIDED
    quiz = team.quiz if decided else None
    marks = {mark.question: mark.points for mark in quiz.marks} if quiz else {}
    return [
        team.team,
        team.status,
        team.points_of(member) if decided else None,
        team.score,
        team.rank,
        quiz.points if quiz else None,
        quiz.max if quiz else None,
        team.run.outcome if team.run else None,
        ", ".join(team.prizes),
        team.override.reason if team.override else None,
        team.comment,
        *(marks.get(question) for question in questions),
    ]


def _cell(value: str | float | None) -> str | float | None:
    return spreadsheet_text(" ".join(value.split())) if isinstance(value, str) else value
