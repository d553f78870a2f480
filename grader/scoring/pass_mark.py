"""The score to beat."""

import math
from dataclasses import dataclass

import numpy as np

from ..model.metric import Metric
from .scorer import round_off


@dataclass(frozen=True)
class Figures:
    """What a score is shown beside. All come from the same rows as that score."""

    baseline: float
    pass_mark: float
    baselines: dict[str, float]
    """The named baselines."""


def pass_mark(baseline: float, margin: float, metric: Metric) -> float:
    """Return the baseline bettered by the margin, rounded: the handout's number is the one that decides."""
    if margin == 0:
        return baseline
    return round(baseline + metric.sign * margin, max(4, 2 - math.ceil(math.log10(margin))))


def beats(score: float, mark: float, metric: Metric) -> bool:
    return metric.sign * round_off(score) > metric.sign * mark


def is_copy(predictions: np.ndarray, baseline: np.ndarray) -> bool:
    """Whether these are the baseline's numbers, perhaps saved with fewer digits."""
    if baseline.dtype.kind != "f":
        return np.array_equal(predictions, baseline)
    size, gap = np.abs(baseline), np.abs(predictions - baseline)
    if np.any(gap > 0.051 + 0.0051 * size):
        return False
    slack = 1e-11 * size.max()  # Another machine's arithmetic.
    if np.all(gap <= slack) or np.array_equal(predictions.astype(np.float32), baseline.astype(np.float32)):
        return True
    leading = 10 ** np.floor(np.log10(np.where(size > 0, size, 1)))
    decimals = (10.0**-places for places in range(1, 13))
    significant = (leading * 10.0**-places for places in range(2, 8))
    return any(
        np.all(gap <= step / 2 + slack)
        and np.all(np.abs(predictions - np.round(predictions / step) * step) <= slack)
        for step in (*decimals, *significant)
    )
