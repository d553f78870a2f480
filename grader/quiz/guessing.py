"""Blind strategies: what a team earns that does not read the question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from .marking import credit, mark, option_share
from .sheets import Frozen
from .typed import Variant

Drawn = Sequence[tuple[Variant, Frozen]]
Earnings = Iterator[tuple[str, list[float]]]
"""Each strategy's name, and the share of the points that it earns on each variant."""

OPEN_CHANCE = 0.1
"""Numbers and formulas cannot be counted, so their chance is that of guessing one digit."""
GUESSES = 8
USUAL_ANSWERS = 5
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def chance(variant: Variant, key: Frozen) -> float:
    """Return what a random answer earns if just one is right, or for several options, a random set."""
    size = variant.get("size") or len(variant.get("options", ()))
    match variant["kind"]:
        case "choice":
            return 1 / size
        case "select":
            right, wrong = len(key["value"]), size - len(key["value"])
            return sum(
                math.comb(right, hits) * math.comb(wrong, misses) * option_share(hits, right, misses, wrong)
                for hits in range(right + 1)
                for misses in range(wrong + 1)
            ) / (2**size - 1)
        case "order":
            return 1 / math.factorial(size)
        case "side":
            return 1 / (2 ** (size - 1) - 1)
        case "signs" | "subset":
            return 1 / 2**size
    return OPEN_CHANCE


def blind_earnings(drawn: Drawn) -> Earnings:
    """Play every strategy that fits these variants, which are all of one kind."""
    kind = drawn[0][0]["kind"]
    if kind in ("choice", "select"):
        yield from _by_rank(drawn)
        yield from _by_usual_options(drawn)
        return
    if kind == "order":
        yield from _by_length_of_steps(drawn)
    else:
        yield from _by_usual_answers(drawn)
    if kind in ("number", "whole"):
        yield from _by_copying(drawn)
    elif kind != "formula":
        rng = np.random.default_rng(0)
        guesses = [[credit(_guess(v, rng), v, key)[0] for _ in range(GUESSES)] for v, key in drawn]
        yield "a random answer", list(map(fmean, guesses))


def _earned(drawn: Drawn, answers: Sequence[Any]) -> list[float]:
    return [credit(answer, *pair)[0] for answer, pair in zip(answers, drawn, strict=True)]


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text.replace("−", "-"))]


def _ranked(variant: Variant, measure: Callable[[str], Any]) -> list[int]:
    return sorted(range(len(variant["options"])), key=lambda place: measure(variant["options"][place]))


def _by_rank(drawn: Drawn) -> Earnings:
    measures: list[tuple[str, str, Callable[[str], Any]]] = [
        ("shortest", "longest", len),
        ("smallest", "largest", _numbers),
        ("smallest", "largest", lambda option: _numbers(option)[::-1]),
    ]
    most = max(len(v["options"]) for v, _ in drawn) if drawn[0][0]["kind"] == "select" else 1
    for low, high, measure in measures:
        ranks = [_ranked(variant, measure) for variant, _ in drawn]
        for count in range(1, most + 1):
            name = "ticking the {} option" if count == 1 else f"ticking the {count} {{}} options"
            middles = [rank[max(0, len(rank) - count) // 2 :][:count] for rank in ranks]
            yield name.format(low), _earned(drawn, [rank[:count] for rank in ranks])
            yield name.format(high), _earned(drawn, [rank[-count:] for rank in ranks])
            yield name.format("middle"), _earned(drawn, middles)


def _by_usual_options(drawn: Drawn) -> Earnings:
    """Tick what is mostly right on the other variants. Under a fixed prompt, that is reading the options."""
    if len({(variant["prompt"], str(variant.get("figure"))) for variant, _ in drawn}) == 1:
        return
    looks: list[tuple[str, Callable[[Variant, str], Hashable]]] = [
        ("ticking what is usually right", lambda _, option: option),
        ("ticking what is usually right", lambda _, option: _NUMBER.sub("", option)),
        ("going by the size of the table", lambda variant, option: (_table_size(variant), option)),
    ]
    for name, look in looks:
        # Each option's record is how much more often it is right than the other options beside it.
        records = [
            [
                (look(variant, option), (place in key["value"]) - len(key["value"]) / len(variant["options"]))
                for place, option in enumerate(variant["options"])
            ]
            for variant, key in drawn
        ]
        totals: dict[Hashable, float] = defaultdict(float)
        for record in records:
            for seen, lead in record:
                totals[seen] += lead
        answers = []
        for record in records:
            leads = [totals[seen] - sum(own for s, own in record if s == seen) for seen, _ in record]
            ticked = [place for place, lead in enumerate(leads) if lead > 1e-9]
            answers.append(ticked if drawn[0][0]["kind"] == "select" else [int(np.argmax(leads))])
        yield name, _earned(drawn, answers)


def _table_size(variant: Variant) -> int:
    return sum(line.count("|") for line in variant["prompt"].splitlines() if line.startswith("|"))


def _by_usual_answers(drawn: Drawn) -> Earnings:
    def typing(answers: Sequence[str]) -> list[float]:
        return [mark("", answer, *pair).points for answer, pair in zip(answers, drawn, strict=True)]

    for answer, _ in Counter(key["answer"] for _, key in drawn).most_common(USUAL_ANSWERS):
        yield "giving the same answer on every sheet", typing([answer] * len(drawn))
    sizes = [_table_size(variant) for variant, _ in drawn]
    by_size: dict[int, Counter[str]] = defaultdict(Counter)
    for size, (_, key) in zip(sizes, drawn, strict=True):
        by_size[size][key["answer"]] += 1
    usual = []
    for size, (_, key) in zip(sizes, drawn, strict=True):
        others = by_size[size] - Counter([key["answer"]])
        usual.append(max(others, key=others.__getitem__, default=""))
    yield "going by the size of the table", typing(usual)


def _by_copying(drawn: Drawn) -> Earnings:
    printed = [_numbers(variant["prompt"]) or [0] for variant, _ in drawn]
    yield "copying the first number", _earned(drawn, [numbers[0] for numbers in printed])
    yield "copying the last number", _earned(drawn, [numbers[-1] for numbers in printed])
    yield "copying the largest number", _earned(drawn, list(map(max, printed)))
    yield "copying the smallest number", _earned(drawn, list(map(min, printed)))


def _by_length_of_steps(drawn: Drawn) -> Earnings:
    ranks = [_ranked(variant, len) for variant, _ in drawn]
    yield "putting the short steps first", _earned(drawn, ranks)
    yield "putting the long steps first", _earned(drawn, [rank[::-1] for rank in ranks])


def _guess(variant: Variant, rng: np.random.Generator) -> Any:
    """Return a random answer, as `read_answer` would give it."""
    size = variant["size"]
    match variant["kind"]:
        case "order":
            return rng.permutation(size).tolist()
        case "signs":
            return rng.choice([-1, 1], size).tolist()
        case "numbers":
            return rng.integers(-5, 10, size).astype(float).tolist()
        case "points":
            return rng.integers(0, 10, (size, 2)).astype(float).tolist()
    code = int(rng.integers(1, 2**size - (variant["kind"] == "side")))
    return [place for place in range(size) if code >> place & 1]
