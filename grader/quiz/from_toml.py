"""Questions from plain values, as a TOML challenge gives them."""

from collections.abc import Mapping
from typing import Any

from ..util.problems import GraderError, did_you_mean
from .kinds import Choice, Number, Order, Question, Select, Whole

_OPTION = (str, int, float)
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "prompt": ((str,), "text"),
    "right": ((*_OPTION, list), "a number, an option or a list of options"),
    "wrong": ((list,), "a list of options"),
    "steps": ((list,), "a list of steps"),
    "needs": ((list,), "a list with a list for each step"),
    "tolerance": (_OPTION, 'a distance or a share such as "1%"'),
    "solution": ((str,), "text"),
    "title": ((str,), "text"),
    "points": ((int, float), "a number"),
}


def question_from(table: Mapping[str, Any]) -> Question:
    """Make a question: an order with `steps`, a choice with `wrong`, else a number.

    An int without `tolerance` is exact.
    """
    for name, value in table.items():
        if name not in _TYPES:
            raise GraderError(f"A quiz question has no key '{name}'. {did_you_mean(name, _TYPES)}")
        if type(value) not in _TYPES[name][0]:
            raise GraderError(f"A quiz question's '{name}' must be {_TYPES[name][1]}.")
    ordered = bool(table.keys() & {"steps", "needs"})
    if missing := [name for name in ("prompt", "steps" if ordered else "right") if name not in table]:
        raise GraderError(f"A quiz question needs '{missing[0]}'.")
    if ordered:
        if extra := sorted(table.keys() & {"right", "wrong", "tolerance"}):
            raise GraderError(
                f"A quiz question with 'steps' has no '{extra[0]}'. List them in a right order."
            )
        return Order(**table)
    right = table["right"]
    if "wrong" in table:
        if "tolerance" in table:
            raise GraderError("A quiz question with 'wrong' options has no 'tolerance'. Remove one of them.")
        return Select(**table) if isinstance(right, list) else Choice(**table)
    if isinstance(right, str | list):
        raise GraderError("A quiz question needs 'wrong' options, or a number without quotes as 'right'.")
    return Whole(**table) if isinstance(right, int) and "tolerance" not in table else Number(**table)
