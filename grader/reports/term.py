"""A student's percentage for the term, and its letter. Fractions keep 90% from becoming 89.999…%."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from ..model.settings import Settings


@dataclass(frozen=True)
class TermGrade:
    percent: float
    letter: str | None
    dropped: tuple[str, ...]
    """The challenges that `drop_lowest` leaves out."""


def exact(number: float) -> Fraction:
    """Return the number as it is written: 0.1 is one tenth."""
    return Fraction(str(number))


def term_grade(shares: Mapping[str, Fraction], weights: Mapping[str, float], settings: Settings) -> TermGrade:
    """Return the weighted mean of the shares, without those that lower it most."""
    weight = {name: exact(weights[name]) for name in shares}

    def mean(names: Collection[str]) -> Fraction:
        return Fraction(sum(shares[n] * weight[n] for n in names), sum(weight[n] for n in names))

    # Going by the share alone, a better score could move the drop to a lighter challenge and cost points.
    # What lowers the mean most depends on the mean, so choose again until it rises no more.
    best = min(shares.values())
    while True:
        ordered = [name for _, name in sorted(((shares[n] - best) * weight[n], n) for n in shares)]
        dropped, kept = ordered[: settings.drop_lowest], ordered[settings.drop_lowest :]
        if (reached := mean(kept)) == best:
            break
        best = reached
    percent = 100 * best
    letter = _letter(percent, settings.grades)
    # 89.996 is not shown as 90 beside a B.
    rounded = (round(percent, places) for places in count(2))
    shown = next(each for each in rounded if _letter(each, settings.grades) == letter)
    return TermGrade(float(shown), letter, tuple(dropped))


def _letter(percent: Fraction, grades: Mapping[str, float]) -> str | None:
    # An adjustment can take a student below zero.
    reached = [letter for letter, least in grades.items() if max(percent, Fraction()) >= exact(least)]
    return max(reached, key=grades.__getitem__, default=None)
