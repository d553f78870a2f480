"""The checks of `grade check` as pytest tests: `test_spirals = challenge_tests("spirals")`."""

import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest

from .authoring.checks import ALL_CHECKS, CheckContext, checks_for
from .authoring.draft import prepare
from .course.folder import Course
from .model.challenge import Challenge
from .quiz.fairness import unearned_marks
from .quiz.keys import draw
from .quiz.kinds import QuestionGenerator
from .registry import Registry
from .util.problems import GraderError, did_you_mean
from .util.seeds import Seeds

__all__ = ["challenge_tests", "question_tests"]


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
        context = context_of(challenge)
        if check not in checks_for(context.draft, notebook=True):
            pytest.skip("the challenge has no such part")
        problems = list(ALL_CHECKS[check](context))
        if errors := [str(problem) for problem in problems if problem.severity == "error"]:
            pytest.fail("\n".join(errors), pytrace=False)
        for problem in problems:
            warnings.warn(str(problem), stacklevel=1)

    return test


def question_tests(
    *questions: QuestionGenerator | str, course: Path | None = None, draws: int = 256
) -> Callable[..., None]:
    """Make a test for each generator, which fails if a shortcut or a blind strategy earns its marks.

    A release has at most 64 variants to judge by. More draws show smaller leads over chance.
    """
    if not questions or draws < 1:
        raise ValueError("Give question_tests at least one generator or name, and at least one draw.")

    @cache
    def named() -> dict[str, QuestionGenerator]:
        found = Course.find_if_any(course)
        return Registry(found.root if found else None).questions()

    @pytest.mark.parametrize("question", questions, ids=lambda given: getattr(given, "name", given))
    def test(question: QuestionGenerator | str) -> None:
        if isinstance(question, str) and question not in named():
            raise GraderError(f"There is no question '{question}'. {did_you_mean(question, named())}")
        source = named()[question] if isinstance(question, str) else question
        rng = Seeds(bytes(32)).child("tests").rng(source.name)
        drawn = [draw(source, rng, rng)[1:] for _ in range(draws)]
        if problems := list(unearned_marks(source.name, drawn)):
            pytest.fail("\n".join(map(str, problems)), pytrace=False)

    return test
