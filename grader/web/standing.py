"""Where one team stands in one challenge. It holds nothing that the team may not see."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ..grading.case import Case
from ..handins.attempt import Attempt, Content
from ..handins.reading import Reading
from ..model.people import Member
from ..model.results import Receipt
from ..model.settings import Rules, is_late
from ..quiz import Answers, sheet_of
from ..teams.directory import Directory, identity_of
from ..teams.teams import Team, form_teams
from ..util.problems import Problem
from .board import Step
from .desk import Desk, Situation
from .ledger import SOURCE
from .tokens import INSTRUCTOR, Holder

FAULT = Problem("error", "The grader could not read an attempt.", "It is kept. Tell your instructor.")


@dataclass(frozen=True)
class Standing:
    name: str
    members: tuple[Member, ...]
    deadline: datetime | None
    extended: bool
    receipts: tuple[Receipt, ...]
    """Earliest first."""
    problems: tuple[Problem, ...] = ()
    """Of the hand-in as a whole, put together from the attempts that count."""
    answers: Answers | None = None
    sheets: tuple[int, ...] = ()
    steps: tuple[Step, ...] = ()

    def is_late(self, now: datetime) -> bool:
        return bool(self.deadline and is_late(now, self.deadline))

    def counting(self, part: str) -> Receipt | None:
        return next((receipt for receipt in self.receipts if part in receipt.counts_for), None)


def team_of(holder: Holder, directory: Directory) -> Team:
    """As grading would form it from one upload."""
    return form_teams([_blank_attempt(holder)], directory)[0]


def holder_then(holder: Holder, today: Directory, then: Directory) -> Holder | None:
    """Who a token stands for under an earlier roster. Nobody, if its students were not in one team then."""
    if then is today or holder == INSTRUCTOR or not (students := team_of(holder, today).students):
        return holder
    known = [then.recognise(student.member) for student in students]
    if not any(known):
        return None if team_of(holder, then).students else holder
    teams = {identity_of(student) if student else None for student in known}
    return Holder.of(known[0]) if known[0] and len(teams) == 1 else None


def case_of(team: Team, situation: Situation) -> Case | None:
    return next((situation.handed_in[key] for key in team.identities if key in situation.handed_in), None)


def standing_of(holder: Holder, desk: Desk, rules: Rules, directory: Directory) -> Standing:
    blank, identities = _blank_attempt(holder), set(team_of(holder, directory).identities)
    attempts, roster = desk.circle(blank, rules, directory)
    for case in desk.judge(attempts, rules, roster)[0]:
        if case.counted and identities & set(case.team.identities):
            return standing_in(case, desk, rules)
    # With no attempt, the deadline is the one that a first upload would meet.
    desk.remember(blank.id, Reading())
    cases, _ = desk.judge([*attempts, blank], rules, roster)
    standing = standing_in(next(case for case in cases if blank in case.team.attempts), desk, rules)
    receipts = tuple(receipt for receipt in standing.receipts if receipt.id != blank.id)
    return replace(standing, receipts=receipts, problems=())


def standing_in(case: Case, desk: Desk, rules: Rules) -> Standing:
    assert case.counted
    quiz, reading = desk.release.handout.quiz, case.counted.reading
    problems = [*([FAULT] if case.failure else []), *([] if case.ruling else case.holds), *case.problems]
    if rules.score_from == "code":
        problems = [problem for problem in problems if problem not in reading.predictions.problems]
        if case.counted.main and reading.code.value is None:
            problems.insert(0, Problem("error", "This challenge is scored by running your code.", "Add it."))
    # The roster's ids come first: naming another student in team.toml must not open that one's sheet.
    ids = [m.id for m in case.team.members if m.id] or [m.id for m in case.lineup.members if m.id]
    return Standing(
        case.team.name,
        case.lineup.members,
        case.deadline,
        case.extended,
        case.counted.receipts,
        tuple(dict.fromkeys(problems)),
        reading.quiz.value,
        tuple(sheet_of(student_id, quiz) for student_id in ids) if quiz else (),
        desk.board.steps(case) if desk.board else (),
    )


def _blank_attempt(holder: Holder) -> Attempt:
    hand_in = holder.hand_in()
    content = Content(SOURCE, hand_in.name, (), hand_in.identities, hand_in.members, hand_in.group)
    return Attempt("blank", content, 0, datetime.fromtimestamp(0, UTC), "", "active")
