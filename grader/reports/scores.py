"""Printing scores with so many digits that no verdict contradicts them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from ..model.results import Goal, Interval

SPARE_DIGITS = 3


@dataclass(frozen=True)
class Scores:
    pass_mark: float
    sign: int
    decimals: int

    @classmethod
    def around(cls, baseline: float, pass_mark: float, higher_is_better: bool) -> Self:
        """Choose the decimals that give four or five digits at the size of the pass mark."""
        size = math.floor(math.log10(max(abs(baseline), abs(pass_mark)) or 1))
        return cls(pass_mark, 1 if higher_is_better else -1, max(4 - size - (size < 0), 0))

    @classmethod
    def of(cls, goal: Goal | None, pass_mark: float | None = None) -> Self | None:
        """Return the format of a goal's scores, perhaps under another pass mark. Homework has none."""
        if not goal:
            return None
        return cls.around(goal.baseline, goal.pass_mark if pass_mark is None else pass_mark, goal.sign > 0)

    def telling_apart(self, scores: Iterable[float]) -> Self:
        """Add a few decimals where different ranks would otherwise show the same score."""
        values = set(scores)
        for decimals in range(self.decimals, self.decimals + SPARE_DIGITS):
            if len({round(value, decimals) for value in values}) == len(values):
                break
        return replace(self, decimals=decimals)

    @property
    def mark(self) -> str:
        """The pass mark, exactly as the manifest and the results have it."""
        return repr(float(self.pass_mark))

    def score(self, value: float | None) -> str:
        """Format a score so that it reads as on the same side of the pass mark as it is."""
        if value is None:
            return "–"
        for decimals in range(self.decimals, self.decimals + 12):
            if self._side(float(text := self._fixed(value, decimals))) == self._side(value):
                return text
        return repr(float(value))

    def side(self, value: float | None) -> str:
        """Name the score's side of the pass mark, for a colour that no override of the status changes."""
        return "better" if value is not None and self._side(value) > 0 else "worse"

    def margin(self, value: float) -> str:
        """Format the distance between the printed score and the printed pass mark."""
        distance = abs(Decimal(self.score(value)) - Decimal(self.mark))
        return f"{distance:.3e}" if "e" in self.score(value) else f"{distance:f}"

    def interval(self, interval: Interval) -> str:
        return " to ".join(self._fixed(end, self.decimals) for end in interval)

    def difference(self, value: float) -> str:
        """Format a difference with its sign, which rounding must not take away."""
        for decimals in range(self.decimals, self.decimals + SPARE_DIGITS + 1):
            if round(value, decimals):
                return ("+" if value > 0 else "") + self._fixed(value, decimals)
        return f"{value:+.0e}" if value else "0"

    def _side(self, value: float) -> int:
        return self.sign * (int(value > self.pass_mark) - int(value < self.pass_mark))

    def _fixed(self, value: float, decimals: int) -> str:
        """Format with fixed decimals, or a wild score with an exponent: it must not widen a whole column."""
        wild = abs(value) >= (10.0 ** (8 - self.decimals) if self.decimals else 1e12)
        return f"{value:.3e}" if wild else f"{value:z.{decimals}f}"
