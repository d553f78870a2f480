"""The instructor's corrections of a released quiz, from course.toml."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ..model.results import Mark, QuizResult


def corrected(quiz: QuizResult, corrections: Mapping[str, Literal["drop", "all"]]) -> QuizResult:
    """Drop questions, or give everyone their marks."""

    def correct(mark: Mark) -> Mark:
        if not (correction := corrections.get(mark.question)):
            return mark
        worth = mark.max if correction == "all" else 0
        return replace(mark, points=worth, max=worth, mistake=None, correction=correction)

    if not corrections:
        return quiz
    marks = tuple(map(correct, quiz.marks))
    return QuizResult(round(sum(m.points for m in marks), 6), sum(m.max for m in marks), quiz.sheet, marks)
