"""The Ladder (Blum and Hardt, 2015), in its parameter-free form: a score that moves only beyond noise."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from .scorer import Scorer, round_off, standard_error_of


@dataclass(frozen=True, eq=False)
class Rung:
    """Where a team stands: its best upload's loss on each row, and their mean as it was rounded."""

    losses: np.ndarray
    mean: float


@dataclass(frozen=True, eq=False)
class Ladder:
    """A live board's rule. `scorer` selects the public rows, and its metric is a mean over rows."""

    scorer: Scorer
    unit: float = 1.0
    """The paper rounds to 1/n, for losses between 0 and 1. Others are measured in this unit."""

    @classmethod
    def around(cls, scorer: Scorer, baseline: np.ndarray) -> Self:
        """Make a Ladder whose unit is the next power of ten above the baseline's mean loss."""
        size = abs(float(cls(scorer).losses(baseline).mean()))
        return cls(scorer, 10.0 ** math.ceil(math.log10(size)) if 0 < size < math.inf else 1.0)

    def losses(self, predictions: np.ndarray) -> np.ndarray:
        """Return each row's loss: lower is better, whatever the metric's direction."""
        metric = self.scorer.metric
        assert metric.per_row
        return -metric.sign * np.asarray(metric.per_row(*self.scorer.arguments(predictions)), dtype=float)

    def climb(self, rung: Rung | None, predictions: np.ndarray) -> Rung | None:
        """A new rung if the gain exceeds one standard error of the paired differences, else the same."""
        with np.errstate(all="ignore"):
            losses = self.losses(predictions)
            rows, mean = len(losses), float(losses.mean())
            rounded = float(np.rint(mean / self.unit * rows)) * self.unit / rows
            if not math.isfinite(rounded):
                return rung
            if rung is None:
                return Rung(losses, rounded)
            noise = standard_error_of(losses - rung.losses)
        # One row put right gains exactly the noise. Were the last bit to decide, it would tell that label.
        return Rung(losses, rounded) if rung.mean - mean > noise * (1 + 1e-6) else rung

    def score(self, rung: Rung) -> float:
        """Return the rung's mean loss as a score of the metric."""
        metric = self.scorer.metric
        return round_off(metric.finish(-metric.sign * rung.mean + 0.0))
