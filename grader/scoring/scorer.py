"""Scores on the hidden labels, and how much of a difference is noise."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model.metric import Metric
from ..model.results import Comparison, Interval
from ..model.schema import Schema

Z = 1.959963984540054
RESAMPLES = 400
MAX_KEPT_DRAWS = 20_000_000


@dataclass(frozen=True, eq=False)
class Estimate:
    score: float
    standard_error: float | None = None
    interval: Interval | None = None
    noise: np.ndarray | None = None
    """Each row's pull on the score, or the score of each resample. Two estimates pair up by position."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """Takes predictions for all test rows, and scores those that `rows` selects."""

    metric: Metric
    schema: Schema
    truth: np.ndarray
    rows: np.ndarray | None = None

    @property
    def is_mean(self) -> bool:
        return self.metric.is_mean_on(self.truth)

    def select(self, values: np.ndarray) -> np.ndarray:
        """The scored rows, read-only: a plugin must not change them for the next team."""
        chosen = values.view() if self.rows is None else values[self.rows]
        chosen.flags.writeable = False
        return chosen

    def as_written(self, values: np.ndarray) -> np.ndarray:
        """The scored rows, with labels in place of their positions."""
        return self.select(self.schema.written(values))

    def arguments(self, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        prepare = self.select if self.metric.coded else self.as_written
        return prepare(self.truth), prepare(predictions)

    def score(self, predictions: np.ndarray) -> float:
        return round_off(self.metric.score(*self.arguments(predictions)))

    def estimate(self, predictions: np.ndarray) -> Estimate:
        score = self.score(predictions)
        if not self.metric.resample or not math.isfinite(score):
            return Estimate(score)
        truth, predictions = self.arguments(predictions)
        if self.metric.per_row and self.is_mean:
            return self._from_rows(score, np.asarray(self.metric.per_row(truth, predictions), dtype=float))
        resamples = self._kept_resamples if RESAMPLES * len(self.truth) <= MAX_KEPT_DRAWS else self._draw()
        resampled = np.array([self.score_or_nan(truth[rows], predictions[rows]) for rows in resamples])
        if np.isfinite(resampled).sum() < RESAMPLES / 2:
            return Estimate(score)
        error = float(np.nanstd(resampled, ddof=1))
        return Estimate(score, error, _percentile_interval(resampled), resampled)

    def compare(self, one: Estimate, other: Estimate) -> Comparison:
        difference = round_off(one.score - other.score)
        if one.noise is None or other.noise is None:
            return Comparison(difference, None, None)
        paired = one.noise - other.noise
        if self.is_mean:
            reach = Z * standard_error_of(paired)
            low, high = round_off(difference - reach), round_off(difference + reach)
        else:
            low, high = _percentile_interval(paired)
        if not (low > 0 or high < 0):
            return Comparison(difference, (low, high), "noise")
        return Comparison(difference, (low, high), "better" if self.metric.sign * low > 0 else "worse")

    def _from_rows(self, score: float, losses: np.ndarray) -> Estimate:
        count, mean, error = len(losses), float(losses.mean()), standard_error_of(losses)
        if np.all((losses == 0) | (losses == 1)):
            # Wilson's interval, which does not shrink to a point at 0 and 1.
            centre = (mean + Z**2 / (2 * count)) / (1 + Z**2 / count)
            reach = Z * math.sqrt(mean * (1 - mean) / count + (Z / (2 * count)) ** 2) / (1 + Z**2 / count)
            low, high = max(centre - reach, 0), min(centre + reach, 1)
        else:
            low, high = max(mean - Z * error, losses.min()), min(mean + Z * error, losses.max())
        ends = self.metric.finish(float(low)), self.metric.finish(float(high))
        slope = (ends[1] - ends[0]) / (high - low) if high > low else 0.0
        return Estimate(score, slope * error, (round_off(ends[0]), round_off(ends[1])), slope * losses)

    def score_or_nan(self, truth: np.ndarray, predictions: np.ndarray) -> float:
        """Score a resample, or return NaN: it can lack a class, which leaves some metrics undefined."""
        try:
            score = float(self.metric.score(truth, predictions))
        except (ValueError, ZeroDivisionError):
            return math.nan
        return score if math.isfinite(score) else math.nan

    @cached_property
    def _kept_resamples(self) -> list[np.ndarray]:
        return list(self._draw())

    def _draw(self) -> Iterator[np.ndarray]:
        count = len(self.select(self.truth))
        return (random_words(number, count) % count for number in range(RESAMPLES))


def random_words(resample: int, count: int) -> np.ndarray:
    """Draw a resample's 32-bit numbers from a hash, because NumPy's streams may differ between versions."""
    return np.frombuffer(hashlib.shake_128(b"resample %d" % resample).digest(4 * count), "<u4")


def round_off(number: float) -> float:
    """Round to twelve digits: the last bits of a sum differ between machines, and must not break a tie."""
    return float(f"{float(number):.12g}")


def standard_error_of(values: np.ndarray) -> float:
    size = float(np.abs(values).max()) or 1.0  # Squares of squared errors can overflow.
    return size * float(np.std(values / size, ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else 0.0


def _percentile_interval(values: np.ndarray) -> Interval:
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return round_off(low), round_off(high)
