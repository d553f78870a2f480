"""Did this code produce these predictions?"""

from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from ..model.results import Flag, Outcome, RunResult
from ..scoring.scorer import Scorer
from ..util.problems import Problem
from .outputs import same
from .summary import RunSummary

NOISE_REACH = 1.5
"""Times the 95% interval of a paired difference: about three standard errors."""
NOISE_SHARE = 0.03
"""Of the score, for a metric that has no standard error."""


@dataclass(frozen=True, eq=False)
class Rerun:
    result: RunResult
    predictions: np.ndarray | None = None
    flags: tuple[Flag, ...] = ()
    attention: tuple[Problem, ...] = ()
    """For the instructor alone."""
    undecided: bool = False
    """The course's machinery stood in the way, so the outcome says nothing about the team."""
    output: str | None = None
    """The file in which the code left its predictions."""

    def with_fresh(self, outcome: Outcome, score: float | None = None, *flags: Flag) -> "Rerun":
        """Return this run with the result of the one on fresh data."""
        result = replace(self.result, fresh_outcome=outcome, fresh_score=score)
        return replace(self, result=result, flags=flags)


def not_run(problem: Problem) -> Rerun:
    return Rerun(RunResult("not_run", problems=(problem,)))


def not_decided(reason: object) -> Rerun:
    told = Problem("note", "The code could not be run, through no fault of yours.")
    why = Problem("error", f"The code was not run. {reason}", "It is tried again at the next --run.")
    return replace(not_run(told), attention=(why,), undecided=True)


def judge(summary: RunSummary, result: RunResult, handed_in: np.ndarray | None, scorer: Scorer) -> Rerun:
    """Complete `result` from the run. The messages name no score: teams may read them before the deadline."""
    result = replace(result, outcome=summary.outcome, problems=(*summary.problems, *result.problems))
    if summary.missing:
        need = Problem(
            "warning",
            f"The code imports '{summary.missing}', which is neither installed nor in the hand-in.",
            "If you trust that library, install it, or name another python in course.toml.",
        )
        return Rerun(result, attention=(need,), undecided=True)
    if not summary.output:
        return Rerun(result)
    predictions = summary.output.predictions
    score = scorer.score(predictions)
    result = replace(result, score=score if isfinite(score) else None)
    if handed_in is not None and not same(predictions, handed_in):
        outcome, problem = _compare(predictions, handed_in, scorer)
        problem = replace(problem, location=summary.output.path)
        result = replace(result, outcome=outcome, problems=(problem, *result.problems))
    return Rerun(result, predictions, output=summary.output.path)


def _compare(predictions: np.ndarray, handed_in: np.ndarray, scorer: Scorer) -> tuple[Outcome, Problem]:
    equal = np.isclose(predictions, handed_in, rtol=1e-5, atol=0).reshape(len(handed_in), -1).all(axis=1)
    fact = (
        f"The code's predictions differ from the handed-in ones in {np.sum(~equal):,} of {len(equal):,} rows"
    )
    if _within_noise(predictions, handed_in, scorer):
        return "reproduced", Problem(
            "note", f"{fact}, which chance can explain.", "Set a seed to make runs equal."
        )
    hint = "Randomness without a seed can do that. Hand in the code that wrote them, with its seeds set."
    return "differs", Problem("warning", f"{fact}, and score differently.", hint)


def _within_noise(predictions: np.ndarray, handed_in: np.ndarray, scorer: Scorer) -> bool:
    new, old = scorer.estimate(predictions), scorer.estimate(handed_in)
    comparison = scorer.compare(new, old)
    if not comparison.interval or old.standard_error is None:
        return abs(comparison.difference) <= NOISE_SHARE * abs(old.score)
    low, high = comparison.interval
    return abs(comparison.difference) <= max(NOISE_REACH * (high - low) / 2, old.standard_error)
