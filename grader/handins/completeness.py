"""What a hand-in lacks or breaks as a whole. Each `hold` needs the instructor's decision."""

from collections.abc import Collection, Sequence

from ..model.handout import STUBS, Handout
from ..model.people import Member
from ..quiz import sheets_of_student
from ..util.problems import Problem
from .reading import Reading

ABSENT = {
    "team": ("The team's members are not named.", "Fill in team.toml."),
    "code": ("There is no code.", "Add the script or notebook that made the predictions."),
    "method": ("The method is not described.", "Add a paragraph or two in method.md."),
    "quiz": (
        "There are no quiz answers, so there are no quiz points.",
        "Run `grade quiz` and add answers.txt.",
    ),
}
ABSENT_IN_HOMEWORK = {"code": ("There is no code.", "Add your script or notebook.")}


def check_completeness(
    reading: Reading,
    members: Sequence[Member],
    handout: Handout,
    require: Collection[str],
    max_team_size: int | None,
    aliases: Sequence[Member] = (),
) -> tuple[list[Problem], list[Problem]]:
    """Return the hand-in's problems, and the holds."""
    parts = reading.predictions, reading.team, reading.code, reading.method, reading.quiz
    problems, holds = [problem for part in parts for problem in part.problems], []
    has_data = handout.manifest.has_data
    if not has_data and not reading.has_homework:
        problems.append(_nothing_to_grade(handout))
    present = {
        "team": bool(members),
        "code": reading.code.value is not None or (not has_data and bool(reading.exercises.value)),
        "method": reading.method.value is not None,
        "quiz": reading.quiz.value is not None or not handout.quiz,
    }
    for part, (message, hint) in (ABSENT if has_data else ABSENT | ABSENT_IN_HOMEWORK).items():
        is_asked_for = has_data or part == "team" or (part == "quiz" and reading.has_homework)
        if not present[part] and part in require:
            holds.append(Problem("error", f"{message} This course requires that part.", hint))
        elif not present[part] and is_asked_for and not getattr(reading, part).problems:
            problems.append(Problem("warning", message, hint))
    if max_team_size and len(members) > max_team_size:
        message = f"The team has {len(members)} members, and at most {max_team_size} are allowed."
        holds.append(Problem("error", message, "Ask your instructor."))
    if reading.release:
        other = "has other test data" if has_data else "is another assignment"
        message = f"This work was done in the handout of {reading.release}, which {other}."
        holds.append(Problem("error", message, "Use the current handout."))
    sheet = reading.quiz.value.sheet if reading.quiz.value else None
    if sheet is not None and sheet not in sheets_of([*members, *aliases], handout):
        hint = "Put your student ids into team.toml, and answer the sheet that `grade quiz` then writes."
        place = reading.quiz.files[0].path
        if members and all(member.id for member in members):
            holds.append(Problem("error", f"Quiz sheet {sheet} is not the sheet of any member.", hint, place))
        else:
            message = f"Quiz sheet {sheet} cannot be checked without every member's student id."
            problems.append(Problem("warning", message, hint, place))
    return problems, holds


def _nothing_to_grade(handout: Handout) -> Problem:
    parts = {"exercises": STUBS} if handout.manifest.exercises else {}
    parts |= {"quiz answers": "answers.txt"} if handout.quiz else {}
    return Problem(
        "error", f"No {' or '.join(parts)} were found.", f"Fill in {' and '.join(parts.values())}."
    )


def sheets_of(members: Sequence[Member], handout: Handout) -> set[int]:
    ids = [member.id for member in members if member.id and handout.quiz]
    return {sheet for student_id in ids for sheet in sheets_of_student(student_id, handout.quiz)}
