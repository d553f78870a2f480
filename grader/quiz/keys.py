"""Splitting one question into what teams see and its key."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from string import ascii_uppercase as LETTERS
from typing import Any

import numpy as np

from ..util.problems import GraderError
from .checkers import latest
from .expressions import evaluate, parse
from .kinds import Choice, Construction, Formula, Number, Question, QuestionGenerator, Select, Whole
from .marking import agrees
from .sheets import Frozen
from .typed import Variant

FORMULA_POINTS = 8
MAX_DRAWS = 40


def draw(
    source: QuestionGenerator, numbers: np.random.Generator, rng: np.random.Generator
) -> tuple[Question, Variant, Frozen]:
    """Draw and split a question; again while a named mistake would get full marks, up to MAX_DRAWS times."""
    for _ in range(MAX_DRAWS):
        question = source.draw(numbers)
        variant, key = split(question, rng)
        if len(key.get("slips", ())) == len(getattr(question, "mistakes", ())):
            break
    return question, variant, key


def split(question: Question, rng: np.random.Generator) -> tuple[Variant, Frozen]:
    """Return what teams see, and the key: a right `answer`, `wrong` ones as typed, and data for marking."""
    match question:
        case Choice():
            variant, key = _options("choice", [question.right], question.wrong, rng)
        case Select():
            variant, key = _options("select", question.right, question.wrong, rng)
        case Number():
            variant = {"kind": "number", **_tolerance(question.tolerance)}
            key = _value_key(
                variant, float(question.right), question.mistakes, _digits(variant, question.right)
            )
        case Whole():
            if question.right != int(question.right):
                raise GraderError(f"{question.right} is not a whole number.")
            variant = {"kind": "whole"}
            key = _value_key(variant, int(question.right), question.mistakes, 17)
        case Formula():
            variant = {"kind": "formula", "variables": list(question.variables)}
            key = _formula_key(variant, question, rng)
        case Construction():
            checker = latest(question.checker)
            variant = {"kind": checker.shape, "size": question.size}
            if question.names:
                if checker.shape != "numbers" or len(set(question.names)) != question.size:
                    raise GraderError("`names` needs a different name for each number of the answer.")
                variant["names"] = list(question.names)
            key = {
                "checker": checker.id,
                "data": question.data,
                "answer": question.right,
                "wrong": question.wrong,
            }
        case _:
            raise GraderError(f"It is a {type(question).__name__}, not a question such as Choice or Number.")
    variant["prompt"], key["solution"] = question.prompt, question.solution
    if question.figure:
        variant["figure"] = asdict(question.figure)
    return _through_json(variant), _through_json(key)


def _through_json(value: Frozen) -> Frozen:
    """Return the value as JSON will give it back, so that what is checked now is what is marked later."""
    return json.loads(json.dumps(value, allow_nan=False, default=lambda array: array.tolist()))


def _options(kind: str, right: Any, wrong: Any, rng: np.random.Generator) -> tuple[Variant, Frozen]:
    if isinstance(right, str) or isinstance(wrong, str):
        raise GraderError('Give the options as a list, such as wrong=["bias"].')
    options = [str(option) for option in (*right, *wrong)]
    if not 0 < len(right) < len(options) <= len(LETTERS):
        raise GraderError(f"It needs a right option, a wrong one, and at most {len(LETTERS)} in all.")
    order = rng.permutation(len(options)).tolist()
    places = [place for place, origin in enumerate(order) if origin < len(right)]
    return {"kind": kind, "options": [options[origin] for origin in order]}, {
        "value": places,
        "answer": ", ".join(LETTERS[place] for place in places),
        "wrong": [LETTERS[place] for place in range(len(options)) if place not in places],
    }


def _tolerance(tolerance: float | str) -> dict[str, Any]:
    text = str(tolerance).strip()
    relative = text.endswith("%")
    try:
        size = float(text.removesuffix("%"))
    except ValueError:
        size = math.nan
    if not 0 <= size < (100 if relative else math.inf):
        raise GraderError(
            f'The tolerance {tolerance!r} is neither a distance like 0.01 nor a share like "1%".'
        )
    return {"tolerance": size / 100 if relative else size, "relative": relative}


def _digits(variant: Variant, right: float) -> int:
    """Return how many digits make the printed answer a right one."""
    if not math.isfinite(right):
        raise GraderError(f"Its answer is {right}.")
    return next(n for n in range(6, 18) if agrees(float(f"{right:.{n}g}"), float(right), variant))


def _value_key(variant: Variant, right: float, mistakes: Mapping[str, float], digits: int) -> Frozen:
    """Return the key to a number, without the slips that give the right answer for these numbers."""
    slips = {name: float(value) for name, value in mistakes.items() if math.isfinite(value)}
    typed = {name: f"{value:.{digits}g}" for name, value in slips.items()}
    slips = {name: value for name, value in slips.items() if not agrees(float(typed[name]), right, variant)}
    return {
        "value": right,
        "answer": f"{right:.{digits}g}",
        "slips": [{"name": name, "value": value} for name, value in slips.items()],
        "wrong": [typed[name] for name in slips],
    }


def _formula_key(variant: Variant, question: Formula, rng: np.random.Generator) -> Frozen:
    def between(low: float, high: float) -> float:
        whole = isinstance(low, int) and isinstance(high, int)
        return int(rng.integers(int(low), int(high) + 1)) if whole else float(rng.uniform(low, high))

    def values(text: str) -> list[float]:
        formula = parse(text, question.variables)
        return [evaluate(formula, point) for point in at]

    at = [{name: between(*ends) for name, ends in question.variables.items()} for _ in range(FORMULA_POINTS)]
    function = question.function
    right = [float(function(*point.values())) for point in at] if function else values(question.right)
    slips = {name: values(text) for name, text in question.mistakes.items()}
    slips = {name: value for name, value in slips.items() if not agrees(value, right, variant)}
    return {
        "at": at,
        "value": right,
        "answer": question.right,
        "slips": [{"name": name, "value": value} for name, value in slips.items()],
        "wrong": [question.mistakes[name] for name in slips],
    }
