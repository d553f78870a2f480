"""From reviews to results: score, status, points and rank."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..course.release import Release
from ..model.challenge import Diagnostic
from ..model.exhibits import Exhibit
from ..model.results import Override, QuizResult, Status, TeamResult
from ..model.settings import Rules
from ..quiz import mark_quiz
from ..registry import describe
from ..scoring.diagnostics import diagnose
from ..scoring.pass_mark import beats, is_copy
from ..scoring.scorer import Estimate, Scorer
from ..util.problems import Problem
from .review import Review

STATUS_ORDER: list[Status] = ["passed", "failed", "held", "error", "invalid", "late", "missing"]


@dataclass(frozen=True)
class Judge:
    release: Release
    rules: Rules
    scorer: Scorer
    baseline: Estimate
    diagnostics: Sequence[Diagnostic] = ()

    def decide(self, review: Review, predictions: np.ndarray | None) -> tuple[TeamResult, Estimate | None]:
        """Return the team's result and its score. A failure stays with its team."""
        team = review.team
        result = TeamResult(
            team.name,
            team.key,
            "error",
            team.members,
            problems=tuple(review.problems),
            attention=tuple(review.attention),
            method=review.counted.reading.method.value,
            attempts=review.counted.receipts,
            identities=tuple(
                sorted({i for a in team.attempts if a.state == "active" for i in a.content.identities})
            ),
            deadline=team.deadline.time,
            comment=team.comment,
            prizes=tuple(team.prizes),
        )
        estimate, failure = None, review.failure
        try:
            if not failure:
                result, estimate = self._by_the_rules(review, result, predictions)
        except (Exception, SystemExit) as error:
            failure = f"Scoring failed: {describe(error)}"
        if failure:
            # A plugin's exception may quote hidden labels, so the team gets none of it.
            told = Problem(
                "error", "The grader could not finish this hand-in.", "Your instructor has been told."
            )
            result = replace(
                result, problems=(told,), attention=(*result.attention, Problem("error", failure))
            )
        return self._with_holds_and_ruling(review, result), estimate

    def _by_the_rules(
        self, review: Review, result: TeamResult, predictions: np.ndarray | None
    ) -> tuple[TeamResult, Estimate | None]:
        if not review.counted.main:
            return replace(result, status="late" if review.team.has_handed_in else "missing"), None
        handout = self.release.handout
        if handout.quiz:
            quiz = mark_quiz(review.counted.reading.quiz.value, handout.quiz, self.release.quiz_keys)
            result = replace(result, quiz=quiz if review.counted.reading.quiz.value else None)
        if predictions is None:
            return replace(result, status="invalid"), None
        if is_copy(self.scorer.select(predictions), self.scorer.select(self.release.baseline_predictions)):
            predictions, estimate = self.release.baseline_predictions, self.baseline
            note = Problem("warning", "These are the baseline's predictions, which only tie with it.")
            result = replace(result, problems=(*result.problems, note))
        else:
            estimate = self.scorer.estimate(predictions)
        if not math.isfinite(estimate.score):
            raise ValueError(f"{self.scorer.metric.name} gave {estimate.score}")
        exhibits, trouble = self._diagnose(predictions)
        return replace(
            result,
            status="passed"
            if beats(estimate.score, handout.manifest.pass_mark, self.scorer.metric)
            else "failed",
            score=estimate.score,
            interval=estimate.interval,
            versus_baseline=self.scorer.compare(estimate, self.baseline),
            diagnostics=tuple(exhibits),
            attention=(*result.attention, *trouble),
        ), estimate

    def _diagnose(self, predictions: np.ndarray) -> tuple[list[Exhibit], list[Problem]]:
        """Return the team's diagnostics, and the faults of any. A broken picture costs nobody a grade."""
        exhibits, trouble = diagnose(self.scorer, predictions, self.release.baseline_predictions), []
        for diagnostic in self.diagnostics:
            try:
                exhibit = diagnostic(
                    self.scorer.as_written(self.scorer.truth), self.scorer.as_written(predictions)
                )
                exhibits.append(_plain(exhibit))
            except (Exception, SystemExit) as error:
                trouble.append(Problem("warning", f"A diagnostic of the challenge failed: {describe(error)}"))
        return exhibits, trouble

    def _with_holds_and_ruling(self, review: Review, result: TeamResult) -> TeamResult:
        earned, ruling = result.status, review.team.ruling
        held = bool(review.holds) and earned != "error"
        holds = tuple(dict.fromkeys(review.holds))
        status: Status = "held" if held else earned
        if ruling:
            override = Override(ruling.reason, status, self._points(status, result.quiz))
            status = ruling.status or earned
            holds = tuple(replace(hold, severity="warning") for hold in holds) if status != "held" else holds
            result = replace(result, override=override)
        points = self._points(status, result.quiz)
        if ruling and ruling.points is not None and points is not None:
            points = ruling.points
        return replace(result, status=status, points=points, problems=(*holds, *result.problems))

    def _points(self, status: Status, quiz: QuizResult | None) -> float | None:
        if status in ("held", "error"):
            return None
        if status in ("late", "missing"):
            return 0.0
        if self.release.handout.quiz:
            share = quiz.points / quiz.max if quiz and quiz.max else 0
        else:
            share = status == "passed"
        return round(float(self.rules.pass_points * (status == "passed") + self.rules.quiz_points * share), 2)


def _plain(exhibit: object) -> Exhibit:
    """Return a plugin's exhibit with Python's numbers for NumPy's, checked before it is stored."""
    from pydantic_core import to_json

    from ..util.storage import adapter

    return adapter(Exhibit).validate_json(
        to_json(exhibit, fallback=lambda v: v.tolist(), inf_nan_mode="null")
    )


def ranked(
    teams: Sequence[TeamResult], estimates: Mapping[str, Estimate], scorer: Scorer
) -> tuple[TeamResult, ...]:
    def has_rank(team: TeamResult) -> bool:
        return team.status in ("passed", "failed") and team.score is not None

    def position(team: TeamResult) -> tuple[bool, float, str, str]:
        order = -scorer.metric.sign * (team.score or 0) if has_rank(team) else STATUS_ORDER.index(team.status)
        return not has_rank(team), order, team.team.casefold(), team.key

    ordered = sorted(teams, key=position)
    ranks: dict[float | None, int] = {}
    for place, team in enumerate(ordered):
        if has_rank(team):
            versus = scorer.compare(estimates[team.key], estimates[ordered[0].key]) if place else None
            ordered[place] = replace(team, rank=ranks.setdefault(team.score, place + 1), versus_leader=versus)
    return tuple(ordered)
