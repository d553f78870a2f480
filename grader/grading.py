"""The main job: add hand-ins to the store, grade the store, write the reports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .challenge import Challenge
from .course import Course
from .exhibits import Figure
from .flags import find_flags
from .freshness import basis_of
from .intake.gathering import Changes, Intake, Progress
from .intake.store import Store
from .judging.case import Case
from .judging.cases import build_cases
from .judging.naming import PublicNames
from .judging.verdicts import Judge, ranked
from .problems import GraderError, Problem, count, did_you_mean, errors
from .registry import Registry, describe
from .release import Release
from .reports import write_reports
from .results import Results, TeamResult
from .scoring.hardest import hardest_rows
from .scoring.scorer import Estimate

if TYPE_CHECKING:
    from .runs import Rerun


@dataclass(frozen=True)
class RunOptions:
    """How to re-run the teams' code."""

    fresh: bool = False
    executor: str = "local"
    scheduler: str | None = None
    workers: int | None = None


@dataclass(frozen=True)
class Grading:
    results: Results
    previous: Results | None
    changes: Changes


def _quietly(items: Iterable[Any], total: int, label: str) -> Iterable[Any]:
    return items


def grade(
    course: Course,
    name: str,
    paths: Sequence[Path] = (),
    *,
    run: RunOptions | None = None,
    now: datetime | None = None,
    progress: Progress = _quietly,
) -> Grading:
    registry = Registry(course.root)
    _check_challenge_names(course, registry)
    basis, roster, rules = basis_of(course, name), course.roster(), course.rules(name)
    with course.lock(), Store.open(course, (release := Release.open(course, name)).handout) as store:
        changes = (
            Intake(course, store, registry.sources().values(), progress).take(paths) if paths else Changes()
        )
        cases, notices = build_cases(store, release, rules, roster, progress)
        reruns = _rerun(course, release, cases, registry, run, progress, paths)
        results = _judge(course, release, cases, reruns, registry, progress)
        results = replace(
            results,
            basis=basis,
            open_until=rules.open_until(now or datetime.now(UTC)),
            attention=(
                *notices,
                *results.attention,
                *_about_settings(course, release, cases),
                *registry.problems,
            ),
        )
        previous = _previous(course, name)
        write_reports(course, results, release)
    return Grading(results, previous, changes)


def _check_challenge_names(course: Course, registry: Registry) -> None:
    """A deadline under a misspelt heading would pass every late hand-in."""
    for name in set(course.settings.challenges) - set(course.released()):
        if not any(registry.origins(name)) and not any(course.root.glob(f"challenges/{name}*")):
            known = {*registry.challenges(), *course.released()}
            raise GraderError(
                f"course.toml has settings for '{name}', which is no challenge. {did_you_mean(name, known)}"
            )


def _previous(course: Course, name: str) -> Results | None:
    try:
        return course.results(name)
    except GraderError:
        return None


def _rerun(
    course: Course,
    release: Release,
    cases: list[Case],
    registry: Registry,
    run: RunOptions | None,
    progress: Progress,
    paths: Sequence[Path],
) -> dict[str, Rerun]:
    entries = [case.entry for case in cases if case.entry]
    if not run and not (course.private / "runs").exists():
        return {}
    from . import runs

    if not run:
        return runs.cached(course, release, entries, registry)
    return runs.rerun(course, release, entries, registry, **vars(run), progress=progress, hidden=paths)


def _predictions(case: Case, rerun: Rerun | None, by_code: bool) -> np.ndarray | None:
    """Those that are scored. Under `score_from = "code"` they are the re-run's."""
    if not case.entry or not case.counted:
        return None
    case.attention += rerun.attention if rerun else ()
    if not by_code:
        return case.entry.predictions
    case.problems = [
        p for p in case.problems if p not in case.counted.reading.predictions.problems or not case.entry.code
    ]
    if case.entry.code and not rerun:
        case.holds.append(Problem("error", "The score comes from the code, which has not been run yet."))
        case.attention.append(Problem("error", "Its code has not been run.", "Grade again with --run."))
    elif rerun and rerun.undecided:
        case.holds.append(Problem("error", "The code could not be run, through no fault of the team."))
    elif not rerun or rerun.predictions is None:
        case.problems.append(Problem("error", "The score comes from your code, and it gave no predictions."))
        # Told at once, so that the team can mend its code while the deadline is open.
        case.problems += errors(rerun.result.problems) if rerun else ()
    return rerun.predictions if rerun else None


def _judge(
    course: Course,
    release: Release,
    cases: list[Case],
    reruns: dict[str, Rerun],
    registry: Registry,
    progress: Progress,
) -> Results:
    rules, manifest, scorer = course.rules(release.name), release.handout.manifest, release.scorer(registry)
    challenge, attention = _plugin(release, registry)
    baseline = scorer.estimate(release.baseline_predictions)
    judge = Judge(release, rules, scorer, baseline, challenge.diagnostics if challenge else ())
    public = PublicNames([m for case in cases for m in case.lineup.members], course.seeds.child("pseudonyms"))
    teams: list[TeamResult] = []
    estimates: dict[str, Estimate] = {}
    scored, entries = [], []
    for case in progress(cases, len(cases), "Scoring"):
        key, lineup, rerun = case.team.key, case.lineup, reruns.get(case.team.key)
        predictions = _predictions(case, rerun, rules.score_from == "code")
        team, estimate = judge.decide(case, predictions)
        if estimate and predictions is not None:
            estimates[key] = estimate
            scored.append(predictions)
        if case.entry:
            entries.append(replace(case.entry, predictions=predictions))
        team = replace(team, public_name=public.of(key, lineup.name, lineup.named, lineup.members))
        teams.append(replace(team, run=rerun.result, flags=tuple(rerun.flags)) if rerun else team)

    def draw(row: int) -> Figure | None:
        try:
            return challenge.draw_row(release.test_inputs[row]) if challenge and challenge.draw_row else None
        except Exception as error:
            attention[:] = [Problem("warning", f"Drawing a row failed: {describe(error)}")]
            return None

    hardest = hardest_rows(scorer, scored, draw)
    flags, failures = find_flags(entries, estimates, release, scorer)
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


def _about_settings(course: Course, release: Release, cases: list[Case]) -> list[Problem]:
    rules, notices = course.rules(release.name), []
    if unchecked := sum(bool(case.counted and case.counted.unchecked) for case in cases):
        message = f"The deadline was not checked for {count(unchecked, 'team')}: no arrival time is known."
        notices.append(Problem("note", message))
    if rules.margin is not None and rules.margin != release.record.margin:
        message = f"The margin in course.toml is not used: the release froze {release.record.margin:.4g}."
        notices.append(Problem("warning", message, f"`grade release {release.name} --replace` applies it."))
    return notices
