"""Drawing small numbers, and writing them into questions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from string import ascii_uppercase as LETTERS
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator as Rng

from grader import Whole

T = TypeVar("T")
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def pick(rng: Rng, *options: T) -> T:
    return options[rng.integers(len(options))]


def between(rng: Rng, low: int, high: int) -> int:
    return int(rng.integers(low, high + 1))


def some_delta(rng: Rng) -> float:
    return pick(rng, 0.01, 0.02, 0.05, 0.1)


def distinct(rng: Rng, count: int, low: int, high: int) -> np.ndarray:
    return low + rng.permutation(high - low + 1)[:count]


def grid_points(rng: Rng, count: int, size: int = 8) -> np.ndarray:
    return np.column_stack(np.divmod(distinct(rng, count, 0, size * size - 1), size)) + 1


def general_points(rng: Rng, count: int) -> np.ndarray:
    """No three lie on a line or nearly so, so that a figure cannot mislead."""
    while True:
        points = grid_points(rng, count)
        triples = combinations(points.tolist(), 3)
        if all(abs((c - a) * (f - b) - (d - b) * (e - a)) > 2 for (a, b), (c, d), (e, f) in triples):
            return points


def both_signs(rng: Rng, count: int) -> np.ndarray:
    """At least two of each."""
    return rng.permutation([1, 1, -1, -1, *rng.choice([-1, 1], count - 4)])


def num(value: float) -> str:
    """Five digits, and no exponent, which LaTeX would show as a letter."""
    if float(value).is_integer():
        return str(int(value))
    return np.format_float_positional(float(f"{value:.5g}") if abs(value) > 1e-12 else 0, trim="-")


def vector(values: Iterable[float]) -> str:
    return f"({', '.join(map(num, values))})"


def matrix(rows: Iterable[Iterable[float]]) -> str:
    return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(map(num, row)) for row in rows) + r"\end{pmatrix}"


def named(points: np.ndarray, signs: np.ndarray | None = None) -> str:
    """The points as A, B, C, …, by label if they have one."""
    texts = np.array(
        [f"{name}{_EQUALS}${vector(point)}$" for name, point in zip(LETTERS, points, strict=False)]
    )
    if signs is None:
        return ", ".join(texts)
    return f"{', '.join(texts[signs > 0])} with label $+1$, and {', '.join(texts[signs < 0])} with label $-1$"


def table(rows: Mapping[str, Iterable[Any]]) -> str:
    """A paragraph of its own, with a row per entry."""
    lines = [
        [name, *(cell if isinstance(cell, str) else num(cell).replace("-", "−") for cell in cells)]
        for name, cells in rows.items()
    ]
    lines.insert(1, ["-"] * len(lines[0]))
    return "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def letters(places: Iterable[int]) -> str:
    return ", ".join(LETTERS[place] for place in sorted(places))


def typed(values: Iterable[float]) -> str:
    return "; ".join(map(num, values))


def typed_signs(signs: Iterable[int]) -> str:
    return " ".join("+" if sign > 0 else "-" for sign in signs)


def by_truth(options: Mapping[str, Any]) -> tuple[Sequence[str], Sequence[str]]:
    return [text for text in options if options[text]], [text for text in options if not options[text]]


def one_of(options: Sequence[str], place: int) -> tuple[str, Sequence[str]]:
    """The right option and the wrong ones."""
    return options[place], [*options[:place], *options[place + 1 :]]


def rounded_up(prompt: str, exact: float, working: str, mistakes: Mapping[str, float]) -> Whole:
    """The least whole number that is at least `exact`, which floats may have put a hair above one."""
    right = math.ceil(exact - 1e-9)
    slips = {"Rounded down": right - 1} | {name: math.ceil(value - 1e-9) for name, value in mistakes.items()}
    return Whole(
        prompt, right, slips, solution=rf"{working} This is ${exact:.3f}$, so the answer is ${right}$."
    )
