"""Grades the exercises of a class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..course.folder import Course
from ..course.release import Release
from ..handins.gathering import Progress
from ..handins.work import Work
from ..model.exercise import ExerciseResult
from ..registry import Registry
from ..util.problems import Problem


@dataclass(frozen=True)
class TeamExercises:
    results: tuple[ExerciseResult, ...]
    """In the manifest's order. Empty if undecided."""
    attention: tuple[Problem, ...] = ()
    """For the instructor alone."""
    undecided: bool = False
    """The course's machinery stood in the way, so nothing is known about the team's functions."""


def cached_exercises(course: Course, release: Release, works: Sequence[Work]) -> dict[str, TeamExercises]:
    """Return the stored results of code that has not changed, by the work's key. Nothing is started."""
    raise NotImplementedError


def grade_exercises(
    course: Course,
    release: Release,
    works: Sequence[Work],
    registry: Registry,
    *,
    executor: str | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress = lambda items, total, label: items,
    hidden: Iterable[Path] = (),
) -> dict[str, TeamExercises]:
    """Return a result for every work, by its key. Raises `GraderError` where no code can be run at all."""
    raise NotImplementedError
