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
from ..teams.forming import form_teams
from ..teams.placing import Placer
from ..teams.register import open_register
from ..teams.roster_changes import RosterChoice
from ..util.problems import GraderError, Problem, count, did_you_mean
from .freshness import basis_of
from .review import Review, review_team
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
    """Add the hand-ins under the paths to the challenge's attempts, grade them all, and write the reports.

    Raises `GraderError` if the roster's teams have changed and it is unclear for which challenge. Then
    `roster` is the answer: "new" applies the change, and "old" keeps the challenge's teams.
    """
    registry = Registry(course.root)
    _check_challenge_names(course, registry)
    rules, now = course.rules(name), now or datetime.now(UTC)
    with course.lock(), open_register(course) as register:
        release, rows, changes = Release.open(course, name), course.roster(), Changes()
        with register.database.transaction():
            register.follow(rows, now)
            if roster:
                register.answer(name, roster, now)
            else:
                register.require_answer(name)
        if question := register.question(name):
            raise GraderError(f"Your answer is recorded, and one question remains. {question}")
        store = Store(register.database, release.handout)
        if paths:
            intake = Intake(course, store, registry.sources().values(), progress)
            changes = intake.take(paths, lambda: Placer(register.records(name)).place_new())
        if register.has_refused(name):
            hint = f"`grade {name} --roster new` applies today's."
            changes.notices.append(Problem("note", f"{name} keeps the teams of an earlier roster.", hint))
        teams, notices = form_teams(register.records(name), rules, release.handout)
        reviews = [
            review_team(team, lambda attempt: store.read(attempt.content), release, rules)
            for team in progress(teams, len(teams), "Reading hand-ins")
            if team.is_graded
        ]
        reruns = _rerun(course, release, reviews, registry, run, progress, paths)
        results = judge_class(course, release, reviews, reruns, registry, progress)
        results = replace(
            results,
            basis=basis_of(rules, rows),
            open_until=rules.open_until(now),
            attention=(
                *notices,
                *results.attention,
                *_about_settings(course, release, reviews),
                *registry.problems,
            ),
        )
        previous = _previous(course, name)
        write_reports(course, results, release)
    return Grading(results, previous, changes)


def _check_challenge_names(course: Course, registry: Registry) -> None:
    """Refuse settings under a misspelt heading, where a deadline would pass every late hand-in."""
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
    reviews: list[Review],
    registry: Registry,
    run: RunOptions | None,
    progress: Progress,
    paths: Sequence[Path],
) -> dict[str, Rerun]:
    works = [review.work for review in reviews if review.work]
    if not run and not (course.private / "runs").exists():
        return {}
    from .. import runs

    if not run:
        return runs.cached(course, release, works)
    return runs.rerun(course, release, works, registry, **vars(run), progress=progress, hidden=paths)


def _about_settings(course: Course, release: Release, reviews: list[Review]) -> list[Problem]:
    rules, notices = course.rules(release.name), []
    if unchecked := [review for review in reviews if review.counted.unchecked]:
        message = f"The deadline was not checked for {count(len(unchecked), 'team')}"
        notices.append(Problem("note", f"{message}: no arrival time is known."))
    if extended := [review.team.name for review in unchecked if review.team.deadline.extension]:
        message = f"Taken to be within their extension: {', '.join(extended)}."
        notices.append(Problem("warning", message, "Check when their work arrived."))
    if rules.margin is not None and rules.margin != release.record.margin:
        message = f"The margin in course.toml is not used: the release froze {release.record.margin:.4g}."
        notices.append(Problem("warning", message, f"`grade release {release.name} --replace` applies it."))
    return notices
