"""Drawing scores and their intervals against the baseline and the pass mark."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from ..model.results import Interval, Results, TeamResult


@dataclass(frozen=True)
class Axis:
    """A scale of scores on which better is to the right, whatever the metric's direction."""

    worst: float
    best: float

    @classmethod
    def showing(cls, results: Results, teams: Sequence[TeamResult]) -> Self | None:
        """Fit an axis to the teams. Scores far below the baseline stay off it, or one would squeeze all."""
        if not (goal := results.goal):
            return None
        sign = goal.sign
        fixed = [sign * value for value in (goal.baseline, goal.pass_mark)]
        ends = [value for team in teams for value in (team.score, *(team.interval or ()))]
        values = fixed + [sign * value for value in ends if value is not None and math.isfinite(value)]
        best = max(values)
        reach = max(best - fixed[0], 12 * (fixed[1] - fixed[0]), abs(fixed[0]) / 10)
        worst = max(min(values), fixed[0] - reach)
        room = (best - worst) / 16 or abs(best) / 100 or 1
        return cls(sign * (worst - room), sign * (best + room))

    def place(self, value: float) -> float:
        """Return the value's position, in per cent of the width."""
        return round(min(100, max(0, 100 * (value - self.worst) / (self.best - self.worst))), 2)

    def ticks(self) -> list[tuple[float, str]]:
        """Return the places and labels of a few round values."""
        low, high = sorted((self.worst, self.best))
        power = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(factor * power for factor in (1, 2, 5, 10, 20) if (high - low) / (factor * power) <= 5)
        values = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return [(self.place(value), f"{value:.10g}") for value in values if 4 < self.place(value) < 96]

    def draw(self, score: float | None, interval: Interval | None) -> Markup:
        """Draw a score as a stroke on its interval's band, or as an arrow at the edge."""
        if score is None:
            return Markup()
        if not self.place(score):
            return Markup('<b class="off" title="Off this scale"></b>')
        left, right = sorted(map(self.place, interval or (score, score)))
        return Markup(
            f'<i style="left:{left}%;width:{right - left:.2f}%"></i><b style="left:{self.place(score)}%"></b>'
        )
