"""The results of a whole class: every verdict, and what only comparing the teams can show."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..course.folder import Course
from ..course.release import Release
from ..flags import find_flags
from ..handins.gathering import Progress
from ..model.challenge import Challenge
from ..model.exhibits import Figure
from ..model.results import Results, TeamResult
from ..registry import Registry, describe
from ..scoring.hardest import hardest_rows
from ..scoring.scorer import Estimate
from ..teams.public_names import PublicNames
from ..util.problems import GraderError, Problem, errors
from .review import Review
from .verdicts import Judge, ranked

if TYPE_CHECKING:
    from ..runs import Rerun


def _predictions(review: Review, rerun: Rerun | None, by_code: bool) -> np.ndarray | None:
    """Return the predictions to score. Under `score_from = "code"` they are the re-run's."""
    if not review.work:
        return None
    review.attention += rerun.attention if rerun else ()
    if not by_code:
        return review.work.predictions
    review.problems = [
        p
        for p in review.problems
        if p not in review.counted.reading.predictions.problems or not review.work.code
    ]
    if review.work.code and not rerun:
        review.holds.append(Problem("error", "The score comes from the code, which has not been run yet."))
        review.attention.append(Problem("error", "Its code has not been run.", "Grade again with --run."))
    elif rerun and rerun.undecided:
        review.holds.append(Problem("error", "The code could not be run, through no fault of the team."))
    elif not rerun or rerun.predictions is None:
        review.problems.append(
            Problem("error", "The score comes from your code, and it gave no predictions.")
        )
        # Told at once, so that the team can mend its code while the deadline is open.
        review.problems += errors(rerun.result.problems) if rerun else ()
    return rerun.predictions if rerun else None


def judge_class(
    course: Course,
    release: Release,
    reviews: list[Review],
    reruns: dict[str, Rerun],
    registry: Registry,
    progress: Progress,
) -> Results:
    rules, manifest, scorer = course.rules(release.name), release.handout.manifest, release.scorer(registry)
    challenge, attention = _plugin(release, registry)
    baseline = scorer.estimate(release.baseline_predictions)
    judge = Judge(release, rules, scorer, baseline, challenge.diagnostics if challenge else ())
    public = PublicNames([review.team for review in reviews], course.seeds)
    teams: list[TeamResult] = []
    estimates: dict[str, Estimate] = {}
    scored, works = [], []
    for review in progress(reviews, len(reviews), "Scoring"):
        key, rerun = review.team.key, reruns.get(review.team.key)
        predictions = _predictions(review, rerun, rules.score_from == "code")
        team, estimate = judge.decide(review, predictions)
        if estimate and predictions is not None:
            estimates[key] = estimate
            scored.append(predictions)
        if review.work:
            works.append(replace(review.work, predictions=predictions))
        team = replace(team, public_name=public.of(review.team))
        teams.append(replace(team, run=rerun.result, flags=tuple(rerun.flags)) if rerun else team)

    def draw(row: int) -> Figure | None:
        try:
            return challenge.draw_row(release.test_inputs[row]) if challenge and challenge.draw_row else None
        except Exception as error:
            attention[:] = [Problem("warning", f"Drawing a row failed: {describe(error)}")]
            return None

    hardest = hardest_rows(scorer, scored, draw)
    flags, failures = find_flags(works, estimates, release, scorer)
    teams = [replace(t, flags=(*t.flags, *flags[t.key])) if t.key in flags else t for t in teams]
    return Results(
        challenge=release.name,
        title=manifest.title,
        course=course.title,
        release=release.id,
        metric=manifest.metric,
        baseline=manifest.baseline,
        baseline_interval=baseline.interval,
        pass_mark=manifest.pass_mark,
        test_rows=len(scorer.select(release.truth)),
        pass_points=rules.pass_points + (0 if release.handout.quiz else rules.quiz_points),
        quiz_points=rules.quiz_points if release.handout.quiz else 0.0,
        deadline=rules.deadline,
        teams=ranked(teams, estimates, scorer),
        attention=(*attention, *failures),
        hardest_rows=hardest,
        bound=release.record.bound,
    )


def _plugin(release: Release, registry: Registry) -> tuple[Challenge | None, list[Problem]]:
    try:
        return release.challenge(registry) if release.record.needs_plugin else None, []
    except GraderError:
        return None, [
            Problem("warning", f"The plugin of {release.name} is unusable, so its pictures are missing.")
        ]
