"""Lectures 8 to 10: regression, regularisation and cross-validation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from grader import Exercise

from ..common import decimals, distances


def fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """Fit a polynomial to points in the plane by least squares.

    Return the array (a_0, ..., a_degree), the constant first, for which p(t) = sum_k a_k t^k has the least
    sum of (p(x[i]) - y[i])^2. `x` and `y` are one-dimensional, and x has more than degree + 1 different
    numbers. You may use np.linalg.
    """
    orthonormal, triangle = np.linalg.qr(x[:, None] ** np.arange(degree + 1))
    return np.linalg.solve(triangle, orthonormal.T @ y)


def draw_polynomial(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    degree = int(rng.integers(1, min(size, 3) + 1))
    # Spread out on both sides of 0, which keeps the powers far from collinear.
    x = np.linspace(-1.5, 1.5, degree + 1 + size) + rng.uniform(-0.1, 0.1, degree + 1 + size)
    return rng.permutation(x.round(2)), decimals(rng, len(x)), degree


def _coefficients(x: np.ndarray, y: np.ndarray, powers: Iterable[int]) -> np.ndarray:
    return np.linalg.lstsq(np.column_stack([x**k for k in powers]), y, rcond=None)[0]


class RidgeRegression:
    """Learn h(x) = <w, x> + b by least squares with Tikhonov regularisation.

    On m training points, w and b minimise (1/m) sum_i (h(x_i) - y_i)^2 + lam ||w||^2. The intercept b is not
    penalised. Solve this exactly; you may use np.linalg.
    """

    def __init__(self, lam: float) -> None:
        """`lam` is greater than 0."""
        self.lam = lam

    def fit(self, X: np.ndarray, y: np.ndarray) -> RidgeRegression:
        """Learn from the points X, of shape (m, d), and their values y, of shape (m,)."""
        centred = X - X.mean(axis=0)
        covariance = centred.T @ centred / len(X)
        self.w = np.linalg.solve(covariance + self.lam * np.eye(len(covariance)), y @ centred / len(X))
        self.b = np.mean(y - X @ self.w)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return h(x) for each row x of X, as a one-dimensional array."""
        return X @ self.w + self.b


def draw_ridge(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    m, d = size + 2, 1 + size // 3
    lam = float(rng.choice([0.2, 0.5, 2.0]))
    return lam, decimals(rng, m, d), decimals(rng, m) + 5, decimals(rng, 1 + size // 2, d)


class _SummedLoss(RidgeRegression):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RidgeRegression:
        self.lam /= len(X)
        return super().fit(X, y)


class _NoIntercept(RidgeRegression):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RidgeRegression:
        # With its mirror image, the sample has the same loss for b = 0, and that b is the best.
        return super().fit(np.vstack([X, -X]), np.append(y, -y))


class _PenalisedIntercept(_NoIntercept):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RidgeRegression:
        super().fit(np.column_stack([X, np.ones(len(X))]), y)
        self.w, self.b = self.w[:-1], self.w[-1]
        return self


class _MeanAsIntercept(RidgeRegression):
    def fit(self, X: np.ndarray, y: np.ndarray) -> RidgeRegression:
        super().fit(X, y)
        self.b = y.mean()
        return self


def cross_validated_error(x: np.ndarray, y: np.ndarray, k: int) -> float:
    """Estimate the risk of the least-squares line t -> a t + b by k-fold cross-validation.

    `x` and `y` are one-dimensional, and k divides their length m. Do not shuffle: the first m/k points are
    the first fold, the next m/k the second, and so on. Predict each fold from the line that is fitted to all
    other folds. Return the mean of the m squared errors. You may use np.polyfit.
    """
    folds, residuals = np.arange(len(x)) * k // len(x), np.empty(len(x))
    for fold in range(k):
        line = np.polyfit(x[folds != fold], y[folds != fold], 1)
        residuals[folds == fold] = (np.polyval(line, x) - y)[folds == fold]
    return float(residuals @ residuals / len(x))


def draw_folds(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    k = int(rng.integers(2, 3 + size // 3))
    m = k * (2 + size // 4)
    # Different and well apart, so that even two of them fix a line.
    return (rng.permutation(m) - m // 2) / 2, decimals(rng, m), k


def _fold_errors(x: np.ndarray, y: np.ndarray, k: int, *, on_the_fold: bool = False) -> np.ndarray:
    """The mean squared error of each round, whose line is fitted to the other folds or `on_the_fold`."""
    fitted = (np.arange(len(x)) * k // len(x) == np.arange(k)[:, None]) == on_the_fold
    return np.array([np.mean((np.polyval(np.polyfit(x[on], y[on], 1), x) - y)[~on] ** 2) for on in fitted])


def inverse_distance_mean(X: np.ndarray, y: np.ndarray, point: np.ndarray, power: int) -> float:
    """Interpolate the values y, which are known at the rows of X, at one more point.

    Return the weighted mean of the y[i], whose weights are proportional to ||point - X[i]||^(-power) in the
    Euclidean norm. If the point equals a row of X, return that row's value. X has the shape (m, d) and no
    row twice, and `point` has the shape (d,).
    """
    squares = ((X - point) ** 2).sum(axis=1)
    weights = squares ** (-power / 2) if squares.all() else squares == 0
    return float(np.average(y, weights=weights))


def draw_nights(rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    grid = np.indices((5, 5)).reshape(2, -1).T / 2
    points = rng.permutation(grid)[: size + 2]
    point = points[rng.integers(1, len(points)) if size > 1 and rng.random() < 0.25 else 0]
    return points[1:], decimals(rng, size + 1) + 20, point.copy(), int(rng.integers(1, 5))


def _weighted(lengths: np.ndarray, y: np.ndarray, power: int, *, total: float | None = None) -> float:
    if not lengths.all():
        return y[lengths.argmin()]
    return lengths**-power @ y / (total or np.sum(lengths**-power))


def _lengths(X: np.ndarray, point: np.ndarray, order: int = 2) -> np.ndarray:
    return distances(point[None], X, order)[0]


EXERCISES = [
    Exercise(
        fit_polynomial,
        draw_polynomial,
        mistakes={
            "Lists the highest power first": lambda x, y, n: fit_polynomial(x, y, n)[::-1],
            "Stops one power short of the degree": lambda x, y, n: _coefficients(x, y, range(n)),
            "Leaves out the constant term": lambda x, y, n: _coefficients(x, y, range(1, n + 1)),
            "Interpolates the first points and ignores the rest": lambda x, y, n: fit_polynomial(
                x[: n + 1], y[: n + 1], n
            ),
        },
        forbid=["sklearn", "numpy.polyfit", "numpy.polynomial"],
    ),
    Exercise(
        RidgeRegression,
        draw_ridge,
        mistakes={
            "Adds lam to the sum of the losses, not to their mean: the system needs m * lam": _SummedLoss,
            "Has no intercept": _NoIntercept,
            "Penalises the intercept too": _PenalisedIntercept,
            "Takes the mean of y as the intercept, though X is not centred": _MeanAsIntercept,
        },
        forbid=["sklearn"],
    ),
    Exercise(
        cross_validated_error,
        draw_folds,
        mistakes={
            "Fits the line to all points, so this is the training error": lambda x, y, k: np.mean(
                (np.polyval(np.polyfit(x, y, 1), x) - y) ** 2
            ),
            "Fits to one fold and tests on the others": lambda x, y, k: _fold_errors(
                x, y, k, on_the_fold=True
            ).mean(),
            "Adds up the folds' errors and does not divide by k": lambda x, y, k: _fold_errors(x, y, k).sum(),
            "Keeps only the last fold's error": lambda x, y, k: _fold_errors(x, y, k)[-1],
            "Puts every k-th point into a fold, not a run of points": lambda x, y, k: cross_validated_error(
                x.reshape(-1, k).T.ravel(), y.reshape(-1, k).T.ravel(), k
            ),
        },
        forbid=["sklearn"],
    ),
    Exercise(
        inverse_distance_mean,
        draw_nights,
        mistakes={
            "Raises the squared distance to the power, not the distance": lambda X, y, z, p: _weighted(
                _lengths(X, z), y, 2 * p
            ),
            "Gives distant points more weight: the exponent lacks its minus": lambda X, y, z, p: _weighted(
                _lengths(X, z), y, -p
            ),
            "Does not divide by the sum of the weights": lambda X, y, z, p: _weighted(
                _lengths(X, z), y, p, total=1
            ),
            "Uses the 1-norm": lambda X, y, z, p: _weighted(_lengths(X, z, 1), y, p),
            "Divides by zero where the point is a row of X": lambda X, y, z, p: (
                inverse_distance_mean(X, y, z, p) if _lengths(X, z).all() else np.nan
            ),
        },
        forbid=["sklearn"],
    ),
]
