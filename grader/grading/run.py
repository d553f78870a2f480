"""The main job: add hand-ins to the store, grade the store, write the reports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..course.folder import Course
from ..course.release import Release
from ..handins.gathering import Changes, Intake, Progress
from ..handins.store import Store
from ..model.results import Results
from ..registry import Registry
from ..reports import write_reports
from ..teams.regrouping import RosterChoice, choose_roster, remember_roster
from ..util.problems import GraderError, Problem, count, did_you_mean
from .case import Case
from .cases import build_cases
from .freshness import basis_of
from .whole_class import judge_class

if TYPE_CHECKING:
    from ..runs import Rerun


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
    roster: RosterChoice | None = None,
    now: datetime | None = None,
    progress: Progress = _quietly,
) -> Grading:
    registry = Registry(course.root)
    _check_challenge_names(course, registry)
    rules, now = course.rules(name), now or datetime.now(UTC)
    with course.lock(), Store.open(course, (release := Release.open(course, name)).handout) as store:
        used, about_roster = choose_roster(course, name, now, roster)
        changes = (
            Intake(course, store, registry.sources().values(), progress).take(paths) if paths else Changes()
        )
        changes.notices += about_roster
        cases, notices = build_cases(store, release, rules, used.students, progress)
        reruns = _rerun(course, release, cases, registry, run, progress, paths)
        results = judge_class(course, release, cases, reruns, registry, progress)
        results = replace(
            results,
            basis=basis_of(rules, used.students),
            open_until=rules.open_until(now),
            attention=(
                *notices,
                *results.attention,
                *_about_settings(course, release, cases),
                *registry.problems,
            ),
        )
        previous = _previous(course, name)
        remember_roster(course, name, used)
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
    from .. import runs

    if not run:
        return runs.cached(course, release, entries, registry)
    return runs.rerun(course, release, entries, registry, **vars(run), progress=progress, hidden=paths)


def _about_settings(course: Course, release: Release, cases: list[Case]) -> list[Problem]:
    rules, notices = course.rules(release.name), []
    if unchecked := [case for case in cases if case.counted and case.counted.unchecked]:
        message = f"The deadline was not checked for {count(len(unchecked), 'team')}"
        notices.append(Problem("note", f"{message}: no arrival time is known."))
    if extended := [case.lineup.name for case in unchecked if case.extended]:
        message = f"Taken to be within their extension: {', '.join(extended)}."
        notices.append(Problem("warning", message, "Check when their work arrived."))
    if rules.margin is not None and rules.margin != release.record.margin:
        message = f"The margin in course.toml is not used: the release froze {release.record.margin:.4g}."
        notices.append(Problem("warning", message, f"`grade release {release.name} --replace` applies it."))
    return notices
