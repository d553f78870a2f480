"""Checkers verify constructions. Each returns what is wrong with an answer, or None.

A release records "name/version". A checker that has been released never changes: a correction is added
beside it with the next version, which new releases then take.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..util.problems import GraderError, did_you_mean
from .geometry import dot, exact, hulls_meet, squared_distance
from .kinds import Check, Shape

Rows = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Checker:
    name: str
    version: int
    shape: Shape
    check: Check

    @property
    def id(self) -> str:
        return f"{self.name}/{self.version}"


CHECKERS: dict[str, Checker] = {}


def latest(name: str) -> Checker:
    if versions := [checker for checker in CHECKERS.values() if checker.name == name]:
        return max(versions, key=lambda checker: checker.version)
    raise GraderError(
        f"There is no checker '{name}'. {did_you_mean(name, {c.name for c in CHECKERS.values()})}"
    )


def verify(checker: str, answer: Any, data: dict[str, Any]) -> str | None:
    if checker not in CHECKERS:
        raise GraderError(f"The quiz needs the checker {checker}, which is newer. Upgrade challenge-grader.")
    return CHECKERS[checker].check(answer, **data)


def _checker(name: str, version: int, shape: Shape) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        checker = Checker(name, version, shape, check)
        CHECKERS[checker.id] = checker
        return check

    return register


@_checker("rectangles-shatter", 1, "points")
def _rectangles_shatter(answer: Rows, given: Rows) -> str | None:
    """Check that no point lies in the bounding box of the others: just then do rectangles shatter a set."""
    points = [*given, *answer]
    for place, point in enumerate(points):
        columns = zip(*points[:place], *points[place + 1 :], strict=True)
        if all(min(column) <= x <= max(column) for x, column in zip(point, columns, strict=True)):
            return "One point lies in the bounding box of the others"
    return None


@_checker("no-half-plane", 1, "signs")
def _no_half_plane(answer: list[int], points: Rows) -> str | None:
    plus, minus = ([exact(p) for p, s in zip(points, answer, strict=True) if s == sign] for sign in (1, -1))
    return None if hulls_meet(plus, minus) else "A half-plane realises this labelling"


@_checker("radon-partition", 1, "side")
def _radon_partition(answer: list[int], points: Rows) -> str | None:
    signs = [1 if place in answer else -1 for place in range(len(points))]
    return "The convex hulls do not meet" if _no_half_plane(signs, points) else None


@_checker("many-sign-changes", 1, "signs")
def _many_sign_changes(answer: list[int], positions: list[float], more_than: int) -> str | None:
    signs = [sign for _, sign in sorted(zip(positions, answer, strict=True))]
    changes = sum(signs[i] != signs[i + 1] for i in range(len(signs) - 1))
    return None if changes > more_than else "The class realises this labelling"


@_checker("consistent-rectangle", 1, "numbers")
def _consistent_rectangle(answer: list[float], points: Rows, signs: list[int]) -> str | None:
    left, right, bottom, top = answer
    for (x, y), sign in zip(points, signs, strict=True):
        if (left <= x <= right and bottom <= y <= top) != (sign > 0):
            return "A positive point lies outside" if sign > 0 else "A negative point lies inside"
    return None


@_checker("separating-line", 1, "numbers")
def _separating_line(answer: list[float], points: Rows, signs: list[int], margin: float) -> str | None:
    *w, b = exact(answer)
    least = min(sign * (dot(w, exact(point)) + b) for point, sign in zip(points, signs, strict=True))
    if least <= 0:
        return "A point is on the line or on its wrong side"
    return None if least**2 >= exact([margin])[0] ** 2 * dot(w, w) else "The margin is too small"


@_checker("same-subset", 1, "subset")
def _same_subset(answer: list[int], subset: list[int]) -> str | None:
    if set(answer) - set(subset):
        return "Named one that does not belong"
    return "Left one out" if set(subset) - set(answer) else None


@_checker("least-ncut", 1, "side")
def _least_ncut(answer: list[int], edges: Sequence[Sequence[int]], least: float) -> str | None:
    cut = sum((a in answer) != (b in answer) for a, b in edges)
    volume = sum((a in answer) + (b in answer) for a, b in edges)
    rest = 2 * len(edges) - volume
    if volume and rest and cut / volume + cut / rest <= least + 1e-9:
        return None
    return "Another cut has a smaller Ncut"


@_checker("close-numbers", 1, "numbers")
def _close_numbers(answer: list[float], values: list[float], tolerance: float) -> str | None:
    close = all(abs(a - b) <= tolerance + 1e-12 for a, b in zip(answer, values, strict=True))
    return None if close else "Not all numbers are within the tolerance"


@_checker("same-direction", 1, "numbers")
def _same_direction(answer: list[float], direction: list[float], degrees: float) -> str | None:
    if not (scale := max(map(abs, answer))):
        return "The zero vector has no direction"
    scaled = [x / scale for x in answer]
    inner = sum(a * b for a, b in zip(scaled, direction, strict=True))
    cosine = abs(inner) / math.hypot(*scaled) / math.hypot(*direction)
    return None if cosine >= math.cos(math.radians(degrees)) - 1e-12 else "Another direction"


@_checker("negative-form", 1, "numbers")
def _negative_form(answer: list[float], matrix: Rows) -> str | None:
    vector = exact(answer)
    return (
        None if dot(vector, [dot(exact(row), vector) for row in matrix]) < 0 else "The form is not negative"
    )


@_checker("neighbours-disagree", 1, "points")
def _neighbours_disagree(answer: Rows, points: Rows, signs: list[int], k: int) -> str | None:
    """Check that the nearest point and the majority of the k nearest differ, however ties are broken."""
    query = exact(answer[0])
    distances = [squared_distance(query, exact(point)) for point in points]

    def votes(count: int) -> set[bool]:
        orders = (sorted(zip(distances, signs, strict=True), key=lambda p: (p[0], t * p[1])) for t in (1, -1))
        return {sum(sign for _, sign in order[:count]) > 0 for order in orders}

    one, many = votes(1), votes(k)
    if len(one) > 1 or len(many) > 1:
        return "A prediction turns on a tie"
    return "Both rules predict the same there" if one == many else None


@_checker("poor-lloyd-fixed-point", 1, "side")
def _poor_lloyd_fixed_point(answer: list[int], points: Rows, least: float) -> str | None:
    sides = [[exact(p) for i, p in enumerate(points) if (i in answer) == named] for named in (True, False)]
    means = [[Fraction(sum(column), len(side)) for column in zip(*side, strict=True)] for side in sides]
    cost: Fraction | int = 0
    for side, own, other in zip(sides, means, reversed(means), strict=True):
        if any(squared_distance(p, own) > squared_distance(p, other) for p in side):
            return "Lloyd's algorithm would move a point"
        cost += sum(squared_distance(p, own) for p in side)
    return None if cost > least + 1e-9 else "This partition is optimal"


@_checker("relu-interpolates", 1, "numbers")
def _relu_interpolates(answer: list[float], points: Rows, tolerance: float) -> str | None:
    """Check that c + Σ a max(0, x − t) meets the points. The answer is c, then a and t of each unit."""
    constant, *units = exact(answer)
    for x, y in map(exact, points):
        value = constant + sum(a * max(0, x - t) for a, t in zip(units[::2], units[1::2], strict=True))
        if max(value - y, y - value) > exact([tolerance])[0]:
            return "The network misses a point"
    return None
