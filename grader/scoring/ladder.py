"""The Ladder (Blum and Hardt, 2015), in its parameter-free form: a score that moves only beyond noise."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .scorer import Scorer, random_words, round_off, standard_error_of

RESAMPLES = 100
CAUTION = 1.3
"""One row put right gains about one standard error, and 100 resamples miss that by 9% or so. Were that to
decide, it would tell the row's label."""


@dataclass(frozen=True, eq=False)
class Rung:
    """Where a team stands: its best upload, and the loss that is shown for it. A lower loss is better."""

    scorer: Scorer
    predictions: np.ndarray
    unit: float

    @cached_property
    def losses(self) -> np.ndarray:
        """Each row's loss or, for a metric that has none, the loss on each resample."""
        metric, (truth, predictions) = self.scorer.metric, self.scorer.arguments(self.predictions)
        if metric.per_row:
            return -metric.sign * np.asarray(metric.per_row(truth, predictions), dtype=float)
        resamples = _resamples(len(truth), metric.resample)
        scores = [self.scorer.score_or_nan(truth[rows], predictions[rows]) for rows in resamples]
        return -metric.sign * np.array(scores)

    @cached_property
    def loss(self) -> float:
        metric = self.scorer.metric
        return (
            float(self.losses.mean())
            if metric.per_row
            else -metric.sign * self.scorer.score(self.predictions)
        )

    @cached_property
    def rounded(self) -> float:
        rows = len(self.scorer.select(self.predictions))
        return float(np.rint(self.loss / self.unit * rows)) * self.unit / rows


@dataclass(frozen=True, eq=False)
class Ladder:
    """A live board's rule. `scorer` selects the public rows."""

    scorer: Scorer
    unit: float = 1.0
    """The paper rounds to 1/n, for losses between 0 and 1. Others are measured in this unit."""

    @classmethod
    def around(cls, scorer: Scorer, baseline: np.ndarray) -> Self:
        """Make a Ladder whose unit is the next power of ten above the size of the baseline's loss."""
        size = abs(Rung(scorer, baseline, 1.0).loss)
        return cls(scorer, 10.0 ** math.ceil(math.log10(size)) if 0 < size < math.inf else 1.0)

    def climb(self, rung: Rung | None, predictions: np.ndarray) -> Rung | None:
        """Return a new rung if the gain exceeds the noise of the paired difference, else the same."""
        new = Rung(self.scorer, predictions, self.unit)
        with np.errstate(all="ignore"):
            if not math.isfinite(new.rounded):
                return rung
            return new if rung is None or self._is_beyond_noise(new, rung) else rung

    def score(self, rung: Rung) -> float:
        """Return the rung's rounded loss as a score of the metric."""
        metric = self.scorer.metric
        return round_off(metric.finish(-metric.sign * rung.rounded + 0.0))

    def _is_beyond_noise(self, new: Rung, best: Rung) -> bool:
        if self.scorer.metric.per_row:
            # One row put right gains exactly the noise. Were the last bit to decide, it would tell its label.
            return best.rounded - new.loss > standard_error_of(new.losses - best.losses) * (1 + 1e-6)
        if new.rounded >= best.rounded:
            return False  # Most uploads end here, and need no resamples.
        differences = new.losses - best.losses
        differences = differences[np.isfinite(differences)]
        # Where the metric is undefined on nearly all resamples, the rounding is the only guard.
        noise = standard_error_of(differences) * math.sqrt(len(differences)) if len(differences) else 0.0
        return best.loss - new.loss > CAUTION * noise


def _resamples(count: int, with_replacement: bool) -> Iterator[np.ndarray]:
    """Yield the rows of each resample: the bootstrap's, or a random half where no row may occur twice.

    A score varies between random halves about as much as between bootstrap samples.
    """
    for number in range(RESAMPLES):
        words = random_words(number, count)
        yield words % count if with_replacement else np.flatnonzero(words <= np.median(words))
