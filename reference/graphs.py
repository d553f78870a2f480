"""Cuts and Laplacians of weighted graphs (lecture 19).

A graph is a symmetric matrix W of non-negative weights. A part S is a collection of node numbers, or a mask.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ._assumptions import require, within

__all__ = [
    "border_graph",
    "cheeger_bounds",
    "cheeger_constant",
    "cut",
    "degrees",
    "fiedler",
    "laplacian",
    "least_ncut",
    "ncut",
    "ncut_bounds",
    "normalised_laplacian",
    "sweep_cut",
    "volume",
]

MAX_NODES_TO_ENUMERATE = 20


def as_graph(W: ArrayLike) -> np.ndarray:
    weights = np.asarray(W, dtype=float)
    require(
        weights.ndim == 2 and weights.shape[0] == weights.shape[1] > 1, "W must be square, 2 × 2 or more."
    )
    require(np.isfinite(weights).all() and (weights >= 0).all(), "Weights must be finite and at least 0.")
    require(np.allclose(weights, weights.T), "W must be symmetric.")
    return weights


def positive_degrees(W: ArrayLike) -> np.ndarray:
    degree = degrees(W)
    require(degree.all(), "Every node needs an edge.")
    return degree


def degrees(W: ArrayLike) -> np.ndarray:
    """deg(i) = Σⱼ wᵢⱼ.

    >>> degrees([[0, 1, 0], [1, 0, 2], [0, 2, 0]]).tolist()
    [1.0, 3.0, 2.0]
    """
    return as_graph(W).sum(axis=1)


def volume(W: ArrayLike, part: Iterable[int]) -> float:
    """vol(S), the sum of the degrees in S.

    >>> volume([[0, 1, 0], [1, 0, 2], [0, 2, 0]], {0, 1})
    4.0
    """
    degree = degrees(W)
    return float(degree[_mask(part, len(degree))].sum())


def cut(W: ArrayLike, part: Iterable[int]) -> float:
    """The weight of the edges that leave S (Def 19.3).

    >>> cut([[0, 1, 0], [1, 0, 2], [0, 2, 0]], {0, 1})
    2.0
    """
    weights = as_graph(W)
    inside = _mask(part, len(weights))
    return float(weights[inside][:, ~inside].sum())


def ncut(W: ArrayLike, part: Iterable[int]) -> float:
    """Ncut(S) = cut(S) (1/vol(S) + 1/vol(Sᶜ)) (Def 19.5). Both sides need an edge.

    >>> ncut([[0, 1, 0], [1, 0, 2], [0, 2, 0]], {0, 1})
    1.5
    """
    inside = _mask(part, len(as_graph(W)))
    volumes = volume(W, inside), volume(W, ~inside)
    require(all(volumes), "Ncut needs a node with an edge on either side.")
    return cut(W, inside) * sum(volumes) / math.prod(volumes)


def laplacian(W: ArrayLike) -> np.ndarray:
    """L = D − W, for which xᵀLx = Σ_{i<j} wᵢⱼ (xᵢ − xⱼ)² (Prop 19.1).

    >>> laplacian([[0, 2], [2, 0]]).tolist()
    [[2.0, -2.0], [-2.0, 2.0]]
    """
    return np.diag(degrees(W)) - as_graph(W)


def normalised_laplacian(W: ArrayLike) -> np.ndarray:
    """𝓛 = D^(−1/2) L D^(−1/2). Its eigenvalues lie in [0, 2].

    >>> normalised_laplacian([[0, 4], [4, 0]]).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    root = np.sqrt(positive_degrees(W))
    return laplacian(W) / np.outer(root, root)


def fiedler(W: ArrayLike) -> tuple[float, np.ndarray]:
    """λ₂ of 𝓛 and φ₂ = D^(−1/2) v₂, which minimises φᵀLφ subject to φᵀDφ = 1 and φᵀD1 = 0.

    >>> round(fiedler(border_graph()[1])[0], 6)
    0.23082
    """
    root = np.sqrt(positive_degrees(W))
    # Lifting the known v₁ above the spectrum keeps it out of v₂ when the graph is disconnected.
    values, vectors = np.linalg.eigh(normalised_laplacian(W) + 3 * np.outer(root, root) / (root @ root))
    return float(np.clip(values[0], 0, 2)), vectors[:, 0] / root


def sweep_cut(W: ArrayLike) -> tuple[frozenset[int], float]:
    """Spectral clustering: of the sets {i : φ₂(i) ≤ τ}, one of least Ncut. Gives node 0's side and the Ncut.

    >>> names, W = border_graph()
    >>> part, value = sweep_cut(W)
    >>> sorted(names[node] for node in part), round(value, 6)
    (['BEL', 'DEU', 'DNK', 'FRA', 'LUX', 'NLD'], 0.4)
    """
    weights = as_graph(W)
    rows, columns = np.nonzero(weights)
    inside, value = sweep(rows, columns, weights[rows, columns], fiedler(weights)[1])
    return frozenset(np.flatnonzero(inside == inside[0]).tolist()), value


def sweep(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, phi: np.ndarray
) -> tuple[np.ndarray, float]:
    """The best level set of phi as a mask, and its Ncut, in one pass over the entries of W."""
    n = len(phi)
    rank = np.argsort(np.argsort(phi, kind="stable"))
    # A node that joins S adds its edges to later nodes to the cut, and removes those to earlier ones.
    cuts = np.cumsum(np.bincount(rank[rows], weights * np.sign(rank[columns] - rank[rows]), n))[:-1]
    degree = np.bincount(rank[rows], weights, n)
    ncuts = cuts / np.cumsum(degree)[:-1] + cuts / np.cumsum(degree[::-1])[-2::-1]
    return rank <= ncuts.argmin(), max(0.0, float(ncuts.min()))


def least_ncut(W: ArrayLike) -> tuple[frozenset[int], float]:
    """A part of least Ncut (node 0's side) and its Ncut, by trying all. For at most 20 nodes.

    >>> least_ncut([[0, 3, 0, 0], [3, 0, 2, 0], [0, 2, 0, 3], [0, 0, 3, 0]])
    (frozenset({0, 1}), 0.5)
    """
    parts, cuts, inner, outer = _all_cuts(W)
    ncuts = cuts / inner + cuts / outer
    return frozenset(np.flatnonzero(parts[ncuts.argmin()]).tolist()), float(ncuts.min())


def cheeger_constant(W: ArrayLike) -> float:
    """h = the least cut(S) / min(vol(S), vol(Sᶜ)), by trying all. For at most 20 nodes.

    >>> cheeger_constant([[0, 3, 0, 0], [3, 0, 2, 0], [0, 2, 0, 3], [0, 0, 3, 0]])
    0.25
    """
    _, cuts, inner, outer = _all_cuts(W)
    return float((cuts / np.minimum(inner, outer)).min())


def cheeger_bounds(lambda2: float) -> tuple[float, float]:
    """Cheeger's inequality: λ₂/2 ≤ h ≤ √(2λ₂).

    >>> cheeger_bounds(0.5)
    (0.25, 1.0)
    """
    within(0, 2, lambda2=lambda2)
    return lambda2 / 2, math.sqrt(2 * lambda2)


def ncut_bounds(lambda2: float) -> tuple[float, float]:
    """Thm 19.2 with constants: λ₂ ≤ the least Ncut ≤ the Ncut of `sweep_cut` ≤ 2√(2λ₂).

    >>> ncut_bounds(0.125)
    (0.125, 1.0)
    """
    return lambda2, 2 * cheeger_bounds(lambda2)[1]


def border_graph() -> tuple[tuple[str, ...], np.ndarray]:
    """Sixteen European countries and their common borders (Figure 33): the names and W.

    >>> names, W = border_graph()
    >>> len(names), int(W.sum()) // 2
    (16, 32)
    """
    later_neighbours = {
        "DEU": "AUT CHE FRA POL CZE DNK NLD BEL LUX",
        "AUT": "CHE CZE ITA SVN SVK HUN LIE",
        "CHE": "FRA ITA LIE",
        "FRA": "ITA BEL LUX",
        "POL": "CZE SVK",
        "CZE": "SVK",
        "ITA": "SVN",
        "DNK": "",
        "SVN": "HUN HRV",
        "NLD": "BEL",
        "BEL": "LUX",
        "SVK": "HUN",
        "HUN": "HRV",
        "HRV": "",
        "LUX": "",
        "LIE": "",
    }
    names = tuple(later_neighbours)
    upper = np.array([[name in later.split() for name in names] for later in later_neighbours.values()])
    return names, (upper | upper.T).astype(float)


def _mask(part: Iterable[int], n: int) -> np.ndarray:
    nodes = np.array(list(part))
    if nodes.dtype == bool:
        require(nodes.shape == (n,), f"A mask needs {n} entries.")
        return nodes
    require(np.isin(nodes, range(n)).all(), f"The nodes are numbered 0 to {n - 1}.")
    return np.isin(np.arange(n), nodes)


def _all_cuts(W: ArrayLike) -> tuple[np.ndarray, ...]:
    """Every proper part that holds node 0, with its cut and the volumes of both sides."""
    degree = positive_degrees(W)
    n = len(degree)
    require(
        n <= MAX_NODES_TO_ENUMERATE, f"At most {MAX_NODES_TO_ENUMERATE} nodes can be tried; see sweep_cut."
    )
    parts = (np.arange(1, 2**n - 1, 2)[:, None] >> np.arange(n) & 1).astype(bool)
    return parts, (parts @ as_graph(W) * ~parts).sum(axis=1), parts @ degree, ~parts @ degree
