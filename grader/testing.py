"""The checks of `grade check` as pytest tests: `test_spirals = challenge_tests("spirals")`."""

import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest

from .authoring.checks import ALL_CHECKS, CheckContext
from .authoring.draft import prepare
from .course.folder import Course
from .model.challenge import Challenge
from .registry import Registry
from .util.seeds import Seeds

__all__ = ["challenge_tests"]


def challenge_tests(*challenges: Challenge | str, course: Path | None = None) -> Callable[..., None]:
    """Make a test for each challenge and check. An error fails it, and a warning becomes one of pytest's.

    A name is looked up as `grade` would. The secret is a fixed one, so the results never vary.
    """
    if not challenges:
        raise ValueError("Give challenge_tests at least one challenge or name.")

    @cache
    def context_of(given: Challenge | str) -> CheckContext:
        found, seeds = Course.find_if_any(course), Seeds(bytes(32)).child("tests")
        registry = Registry(found.root if found else None)
        challenge = registry.challenge(given) if isinstance(given, str) else given
        return CheckContext(
            prepare(challenge, seeds, registry, rules=found.rules(challenge.name) if found else None), seeds
        )

    @pytest.mark.parametrize("check", ALL_CHECKS)
    @pytest.mark.parametrize("challenge", challenges, ids=lambda given: getattr(given, "name", given))
    def test(challenge: Challenge | str, check: str) -> None:
        problems = list(ALL_CHECKS[check](context_of(challenge)))
        if errors := [str(problem) for problem in problems if problem.severity == "error"]:
            pytest.fail("\n".join(errors), pytrace=False)
        for problem in problems:
            warnings.warn(str(problem), stacklevel=1)

    return test
