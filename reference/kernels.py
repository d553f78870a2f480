"""Kernels and Mercer's condition (lecture 14). A kernel takes two sets of points and gives a matrix."""

import numpy as np
from numpy.typing import ArrayLike

from ._assumptions import as_points, non_negative, positive, require, whole
from .distances import squared_distances

__all__ = ["gaussian_kernel", "is_positive_semidefinite", "linear_kernel", "polynomial_kernel"]


def linear_kernel(X: ArrayLike, Z: ArrayLike) -> np.ndarray:
    """K(x, z) = ⟨x, z⟩.

    >>> linear_kernel([[1, 2]], [[3, 4]]).item()
    11.0
    """
    return as_points(X) @ as_points(Z).T


def polynomial_kernel(X: ArrayLike, Z: ArrayLike, degree: int = 2, offset: float = 1.0) -> np.ndarray:
    """K(x, z) = (⟨x, z⟩ + offset)^degree, for offset ≥ 0.

    >>> polynomial_kernel([[1, 2]], [[3, 4]], degree=2, offset=1).item()
    144.0
    """
    whole(degree=degree)
    non_negative(offset=offset)
    return (linear_kernel(X, Z) + offset) ** degree


def gaussian_kernel(X: ArrayLike, Z: ArrayLike, sigma: float = 1.0) -> np.ndarray:
    """K(x, z) = exp(−‖x − z‖² / (2σ²)).

    >>> round(gaussian_kernel([[0, 0]], [[3, 4]], sigma=5).item(), 4)
    0.6065
    """
    positive(sigma=sigma)
    exponents = squared_distances(X, Z)
    exponents /= -2 * sigma**2
    return np.exp(exponents, out=exponents)


def is_positive_semidefinite(gram: ArrayLike) -> bool:
    """Mercer's condition on finitely many points (Thm 14.1): G is symmetric and gᵀGg ≥ 0 for every g.

    One Gram matrix that fails shows that a function is no inner product of features.

    >>> is_positive_semidefinite([[2, 1], [1, 2]]), is_positive_semidefinite([[1, 2], [2, 1]])
    (True, False)
    """
    matrix = as_points(gram)
    require(matrix.shape[0] == matrix.shape[1], "A Gram matrix is square.")
    rounding = 1e-12 * len(matrix) * np.abs(matrix).max()
    return bool(np.abs(matrix - matrix.T).max() <= rounding and np.linalg.eigvalsh(matrix)[0] >= -rounding)
