"""Marking a frozen quiz. It is plain data, so no plugin or library takes part."""

import math
from typing import Any

from ..model.results import Mark, QuizResult
from .answers import Answers
from .checkers import verify
from .expressions import evaluate
from .notation import Unreadable
from .own_checkers import run_checker
from .sheets import Frozen, edition, first_sheet, variants
from .typed import Variant, read_answer


def mark_quiz(answers: Answers | None, public: Frozen, keys: Frozen) -> QuizResult:
    sheet = (answers and answers.sheet) or first_sheet(public)
    total = sum(question["points"] for question, _ in variants(sheet, public))
    if answers is None:
        return QuizResult(0, total)
    marks = []
    for question, place in variants(sheet, public):
        name, worth = question["name"], question["points"]
        given = answers.given.get(name)
        if given is None:
            marks.append(Mark(name, None, "blank", 0, worth))
        elif answers.sheet is None or name in answers.unreadable:
            marks.append(Mark(name, given, "unreadable", 0, worth))
        else:
            key = edition(sheet, keys)["questions"][name][place]
            marks.append(mark(name, given, question["variants"][place], key, worth))
    return QuizResult(round(sum(each.points for each in marks), 6), total, answers.sheet, tuple(marks))


def mark(name: str, given: str, variant: Variant, key: Frozen, worth: float = 1) -> Mark:
    try:
        value = read_answer(given, variant)
    except Unreadable:
        return Mark(name, given, "unreadable", 0, worth)
    share, mistake = credit(value, variant, key)
    if share == 1:
        return Mark(name, given, "right", worth, worth)
    return Mark(name, given, "partial" if share else "wrong", round(share * worth, 4), worth, mistake)


def credit(value: Any, variant: Variant, key: Frozen) -> tuple[float, str | None]:
    """Return the share of the points that an answer earns, and its mistake if that has a name."""
    if "checker" in key:
        if "source" in key:
            fault = run_checker(key["checker"], key["source"], value, key["data"])
        else:
            fault = verify(key["checker"], value, key["data"])
        return float(fault is None), fault
    if "needs" in key:
        return _order_credit(value, key, variant["options"])
    if "options" in variant:
        return _option_credit(set(value), set(key["value"]), variant["options"])
    if "at" in key:
        try:
            value = [evaluate(value, point) for point in key["at"]]
        except Unreadable:
            return 0, None
    if agrees(value, key["value"], variant):
        return 1, None
    return 0, next((slip["name"] for slip in key["slips"] if agrees(value, slip["value"], variant)), None)


def _order_credit(order: list[int], key: Frozen, options: list[str]) -> tuple[float, str | None]:
    steps = [key["value"].index(place) for place in order]
    for done, step in enumerate(steps):
        if not set(key["needs"][step]) <= set(steps[:done]):
            return 0, f"Too early: {options[order[done]]}"
    return 1, None


def option_share(hits: int, right: int, misses: int, wrong: int) -> float:
    """Return the share earned by naming `hits` of the `right` options and `misses` of the `wrong` ones."""
    return max(0, hits / right - misses / max(1, wrong))


def _option_credit(chosen: set[int], right: set[int], options: list[str]) -> tuple[float, str | None]:
    """Return the share earned and the first slip. Naming every option earns nothing."""
    false, missed = chosen - right, right - chosen
    share = option_share(len(chosen & right), len(right), len(false), len(options) - len(right))
    # By text, not by letter, so that the same slip has the same name on every sheet.
    slips = sorted(f"Chose: {options[i]}" for i in false) or sorted(f"Missed: {options[i]}" for i in missed)
    return share, slips[0] if slips else None


def agrees(value: Any, right: Any, variant: Variant) -> bool:
    if variant["kind"] == "formula":
        return all(
            math.isclose(a, b, rel_tol=1e-7, abs_tol=0 if b else 1e-12)
            for a, b in zip(value, right, strict=True)
        )
    if variant["kind"] == "whole":
        return value == right
    allowed = variant["tolerance"] * (abs(right) if variant["relative"] else 1)
    # The edge of the tolerance counts, however floats round it.
    return abs(value - right) <= allowed + 1e-12 * (abs(right) or 1)
