"""Exact plane geometry for the checkers, so that no mark turns on rounding."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations

Point = Sequence[Fraction | int]


def exact(values: Iterable[float]) -> tuple[Fraction | int, ...]:
    """The fractions that were meant: 0.1 is 1/10, and the float nearest to a third is 1/3."""
    return tuple(map(_fraction, values))


def _fraction(value: float) -> Fraction | int:
    if value == int(value):
        return int(value)
    simple = Fraction(value).limit_denominator(10**6)
    return simple if float(simple) == value else Fraction(repr(value))


def dot(a: Point, b: Point) -> Fraction | int:
    return sum(x * y for x, y in zip(a, b, strict=True))


def minus(a: Point, b: Point) -> Point:
    return [x - y for x, y in zip(a, b, strict=True)]


def squared_distance(a: Point, b: Point) -> Fraction | int:
    return dot(difference := minus(a, b), difference)


def hulls_meet(first: Sequence[Point], second: Sequence[Point]) -> bool:
    """Whether the convex hulls meet. Disjoint ones are parted along or across a line through two points."""
    if not first or not second:
        return False
    for a, b in combinations([*first, *second], 2):
        x, y = minus(a, b)
        for axis in (x, y), (-y, x):
            one, other = [dot(axis, p) for p in first], [dot(axis, p) for p in second]
            if max(one) < min(other) or max(other) < min(one):
                return False
    return True
