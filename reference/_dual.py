"""The dual problem of the support vector machine."""

import math
import warnings

import numpy as np

MAX_STEPS = 1_000_000


def solve_dual(gram: np.ndarray, signs: np.ndarray, C: float, tol: float) -> tuple[np.ndarray, float]:
    """β = (αᵢyᵢ) and b, where α maximises Σ αᵢ − ½ βᵀGβ subject to Σ βᵢ = 0 and 0 ≤ αᵢ ≤ C.

    Sequential minimal optimisation: each step raises one βᵢ and lowers one βⱼ by the same amount, which keeps
    the sum, until the KKT conditions hold up to `tol`.
    """
    low, high = np.where(signs > 0, 0, -C), np.where(signs > 0, C, 0)
    beta = np.zeros(len(signs))
    gradient = signs.astype(float)  # y − Gβ
    diagonal = gram.diagonal().copy()
    flat = 1e-12 * (diagonal.max() or 1)
    # Added to the gradient, these hide the coordinates that sit at a bound.
    cannot_rise, cannot_fall = np.where(beta < high, 0, -np.inf), np.where(beta > low, 0, np.inf)
    for _ in range(MAX_STEPS):
        i = (gradient + cannot_rise).argmax()
        slopes = gradient[i] - (gradient + cannot_fall)
        violation = slopes.max()
        if violation < tol:
            break
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * gram[i], flat)
        j = (slopes * np.abs(slopes) / curvatures).argmax()
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min(slopes[j] / curvatures[j], room_i, room_j)
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
        gradient -= step * (gram[i] - gram[j])
        for moved in (i, j):
            cannot_rise[moved] = 0 if beta[moved] < high[moved] else -math.inf
            cannot_fall[moved] = 0 if beta[moved] > low[moved] else math.inf
    else:
        warnings.warn("The SVM did not converge. Standardise the features or lower C.", stacklevel=3)
    on_margin = (low < beta) & (beta < high)
    return beta, float(gradient[on_margin].mean() if on_margin.any() else gradient[i] - violation / 2)
