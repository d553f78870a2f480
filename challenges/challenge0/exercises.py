"""Lectures 1 and 2: features, kinds of error, and a first learner."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader import Exercise

from ..common import decimals


def standardise_curves(curves: np.ndarray) -> np.ndarray:
    """Shift and scale each light curve to mean 0 and standard deviation 1.

    `curves` has the shape (n, T), with one curve per row, and so has the result. The standard deviation of a
    curve is the root of its mean squared deviation from its mean, with T as the divisor. A constant curve
    becomes all zeros.
    """
    centred = curves - curves.mean(axis=1)[:, None]
    spreads = np.sqrt((centred**2).mean(axis=1))
    return centred / np.where(spreads > 0, spreads, 1)[:, None]


def draw_curves(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    # Whole numbers, so that the mean of a constant curve is exact.
    curves = rng.integers(10, size=(1 + size // 3, size + 2)).astype(float)
    if size > 2 and rng.random() < 0.4:
        curves[rng.integers(len(curves))] = rng.integers(1, 10)
    return (curves,)


def _scaled(curves: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return (curves - curves.mean(axis=1, keepdims=True)) / np.where(spreads, spreads, 1)[:, None]


def _without_guard(curves: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(curves, axis=1, keepdims=True), standardise_curves(curves), np.nan)


def confusion_counts(labels: np.ndarray, predicted: np.ndarray) -> dict[str, int]:
    """Count the true and false positives and negatives of a planet finder.

    `labels` has the truth and `predicted` the finder's answers, one per star. In both, 2 is a planet (the
    positive class) and 1 is none. Return a dictionary of four counts, under the keys "TP", "FP", "FN" and
    "TN". A false positive is a planet that was predicted and is not there.
    """
    cells = np.bincount(2 * (labels - 1) + (predicted - 1), minlength=4)
    return dict(zip(("TN", "FP", "FN", "TP"), cells.tolist(), strict=True))


def draw_verdicts(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    return tuple(rng.integers(1, 3, size=(2, 2 * size + 1)))


def fourier_power(curve: np.ndarray) -> np.ndarray:
    """Return the power spectrum of one light curve f with T entries.

    Entry k of the result is |sum_t f[t] exp(-2 pi i k t / T)|^2, where t runs from 0 to T - 1. Nothing is
    normalised. The upper frequencies mirror the lower ones, so return only k = 0, 1, ..., T // 2.
    You may use np.fft.
    """
    coefficients = np.fft.fft(curve)[: len(curve) // 2 + 1]
    return (coefficients * coefficients.conj()).real


def draw_curve(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    return (decimals(rng, size + 2),)


class RectangleLearner:
    """Learn the smallest axis-parallel rectangle that holds all positive training points.

    The rectangle is closed: its border belongs to it.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> RectangleLearner:
        """Learn from the points X, of shape (m, 2), and their labels y, each 0 or 1. At least one is 1."""
        positive = np.sort(X[y == 1], axis=0)
        self.lower, self.upper = positive[0], positive[-1]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return a label for each row of X: 1 if the point lies in the rectangle, and 0 if not."""
        return (np.clip(X, self.lower, self.upper) == X).all(axis=1).astype(int)


def draw_rectangle(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    # On a grid, many points lie exactly on the border.
    X, new = rng.integers(8, size=(2, 2 * size + 2, 2)).astype(float)
    y = (np.abs(X - X[0]) <= rng.integers(2, 5, size=2)).all(axis=1).astype(int)
    return X, y, np.vstack([new, X[:1]])


class _OpenRectangle(RectangleLearner):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return ((self.lower < X) & (self.upper > X)).all(axis=1).astype(int)


class _Cross(RectangleLearner):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return ((self.lower <= X) & (self.upper >= X)).any(axis=1).astype(int)


class _AroundAll(RectangleLearner):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RectangleLearner:
        return super().fit(X, np.ones_like(y))


class _Square(RectangleLearner):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RectangleLearner:
        self.lower, self.upper = X[y == 1].min(), X[y == 1].max()
        return self


EXERCISES = [
    Exercise(
        standardise_curves,
        draw_curves,
        mistakes={
            "Divides the squared deviations by T - 1, not T": lambda c: _scaled(c, c.std(axis=1, ddof=1)),
            "Divides by the variance, not by its root": lambda c: _scaled(c, c.var(axis=1)),
            "Standardises each column, not each curve": lambda c: standardise_curves(c.T).T,
            "Uses one mean and one deviation for all curves": lambda c: standardise_curves(
                c.reshape(1, -1)
            ).reshape(c.shape),
            "Divides by zero on a constant curve": _without_guard,
        },
        forbid=["sklearn"],
    ),
    Exercise(
        confusion_counts,
        draw_verdicts,
        mistakes={
            "Swaps false positives and false negatives": lambda y, p: confusion_counts(p, y),
            "Takes the label 1 for a planet": lambda y, p: confusion_counts(3 - y, 3 - p),
            "Returns shares of the stars, not counts": lambda y, p: {
                key: count / len(y) for key, count in confusion_counts(y, p).items()
            },
        },
        forbid=["sklearn"],
    ),
    Exercise(
        fourier_power,
        draw_curve,
        mistakes={
            "Does not square the moduli": lambda f: np.abs(np.fft.rfft(f)),
            "Drops the imaginary parts of the coefficients": lambda f: np.fft.rfft(f).real ** 2,
            "Divides the power by T": lambda f: fourier_power(f) / len(f),
            "Keeps the mirrored upper frequencies": lambda f: np.abs(np.fft.fft(f)) ** 2,
            "Leaves out the frequency T // 2": lambda f: fourier_power(f)[:-1],
        },
    ),
    Exercise(
        RectangleLearner,
        draw_rectangle,
        mistakes={
            "Leaves the border out of the rectangle": _OpenRectangle,
            "Accepts a point if just one of its coordinates is in range": _Cross,
            "Puts the rectangle around the negative points too": _AroundAll,
            "Takes the least and greatest value over both axes at once": _Square,
        },
        forbid=["sklearn"],
    ),
]
