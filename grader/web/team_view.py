"""What the server shows of one team in one challenge. It holds nothing that the team may not see."""

from dataclasses import dataclass

from ..grading.review import review_team
from ..handins.timing import Deadline
from ..model.people import Member
from ..model.results import Receipt
from ..model.settings import Rules
from ..quiz import Answers, sheet_of
from ..teams.team import Team
from ..util.problems import Problem
from .board import Step
from .served import ServedRelease

FAULT = Problem("error", "The grader could not read an attempt.", "It is kept. Tell your instructor.")


@dataclass(frozen=True)
class TeamView:
    name: str
    members: tuple[Member, ...]
    deadline: Deadline
    receipts: tuple[Receipt, ...]
    """Earliest first."""
    problems: tuple[Problem, ...]
    """Of the hand-in as a whole, put together from the attempts that count."""
    answers: Answers | None
    sheets: tuple[int, ...]
    steps: tuple[Step, ...]

    def counting(self, part: str) -> Receipt | None:
        return next((receipt for receipt in self.receipts if part in receipt.counts_for), None)


def view_of(team: Team, served: ServedRelease, rules: Rules) -> TeamView:
    review = review_team(team, served.cached_reading, served.release, rules)
    quiz, reading = served.release.handout.quiz, review.counted.reading
    problems = [
        *([FAULT] if review.failure else []),
        *([] if team.ruling else review.holds),
        *review.problems,
    ]
    if rules.score_from == "code":
        problems = [problem for problem in problems if problem not in reading.predictions.problems]
        if review.counted.main and reading.code.value is None:
            problems.insert(0, Problem("error", "This challenge is scored by running your code.", "Add it."))
    # Naming another student in team.toml must open neither that one's quiz sheet nor that one's id.
    verified = [membership.member for membership in team.memberships if membership.verified]
    ids = [m.id for m in verified if m.id] or [m.id for m in team.claimed if m.id]
    return TeamView(
        team.name,
        tuple(member if member in verified else Member(member.label) for member in team.claimed),
        team.deadline,
        review.counted.receipts,
        tuple(dict.fromkeys(problems)),
        reading.quiz.value,
        tuple(sheet_of(student_id, quiz) for student_id in ids) if quiz else (),
        served.board.steps(team) if served.board else (),
    )
