"""Can the quiz's points be earned without understanding?"""

from collections.abc import Iterable

from ...quiz.fairness import check_fairness
from ...util.problems import Problem
from .context import CheckContext


def marks_need_the_idea(context: CheckContext) -> Iterable[Problem]:
    return check_fairness(context.draft.quiz) if context.draft.quiz else []
