"""The staff's answers to questions about who is who. Each is stored, and confirmed in a sentence."""

from collections.abc import Sequence
from dataclasses import replace

from ..util.problems import GraderError
from .names import find_student, names_of, unique_key
from .records import Assignment, Records, TeamRecord
from .team import Team

TAKE_BACK = "-"


def identify(records: Records, code: str, student: str | None) -> str:
    """Say which student a mention means. None means somebody new."""
    students = records.students
    if not (mention := students.mentions.get(code.lower())):
        raise GraderError(f"No member has the code '{code}'. `grade teams {records.challenge}` lists them.")
    number = find_student(students, student) if student else None
    students.answer(mention, number)
    return (
        f"{mention.written.full_label} is {students.label(number) if number else 'a student of their own'}."
    )


def put_student(records: Records, teams: Sequence[Team], student: str, team: str) -> str:
    number = find_student(records.students, student)
    key = None if team == TAKE_BACK else _find_team(records, teams, team)
    records.database.put(Assignment(key), records.challenge, str(number))
    return f"{records.students.label(number)} is in {key or 'the team that the roster or a hand-in tells'}."


def move_attempt(records: Records, teams: Sequence[Team], attempt: str, team: str) -> str:
    found = [key for key in records.placements if len(attempt) >= 6 and key.startswith(attempt.lower())]
    if len(found) != 1:
        raise GraderError(f"No attempt has the id '{attempt}'. `grade teams {records.challenge}` lists them.")
    placement = records.placements[found[0]]
    key = placement.first_team if team == TAKE_BACK else _find_team(records, teams, team)
    records.move(found[0], key, replace(placement, by_staff=team != TAKE_BACK))
    # A team that is not on the roster ends with its last attempt.
    if placement.team not in records.teams_with_attempts and not records.teams[placement.team].students:
        for student in (n for n, own in records.assigned.items() if own == placement.team):
            records.database.put(Assignment(None), records.challenge, str(student))
    return f"Attempt {found[0][:8]} is with {key}."


def _find_team(records: Records, teams: Sequence[Team], word: str) -> str:
    """Return the key of the team that is meant. A student who is in none so far gets one."""
    by_key, stood_for = {team.key: team for team in teams}, {team.stands_for for team in teams}
    names = names_of([t for t in teams if t.is_graded or (t.claimed and t.key not in stood_for)])
    key = (
        word
        if word in by_key.keys() - stood_for
        else names.one(word, "team", {key: unique_key(key) for key in by_key})
    )
    if key not in records.teams:
        records.put(TeamRecord(key, by_key[key].name, False))
        for student in by_key[key].students:
            records.database.put(Assignment(key), records.challenge, str(student))
    return key
