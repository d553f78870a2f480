"""Lecture 14: kernels."""

import math

import numpy as np

import grader.reference as ref
from grader import Construction, Number, Select, generator

from ._writing import Rng, between, by_truth, grid_points, matrix, named, num, table, typed, vector


@generator("kernels", "Distance in feature space")
def kernel_distance(rng: Rng) -> Number:
    points, degree, offset = grid_points(rng, 2, 5) - 2, between(rng, 2, 3), between(rng, 1, 3)
    (xx, xz), (_, zz) = ref.polynomial_kernel(points, points, degree, offset)
    return Number(
        rf"The kernel $K(x, z) = (\langle x, z \rangle + {offset})^{degree}$ has a feature map $\psi$. What "
        rf"is $\|\psi(x) - \psi(z)\|$ for $x = {vector(points[0])}$ and $z = {vector(points[1])}$?",
        math.sqrt(xx - 2 * xz + zz),
        mistakes={"Gave the squared distance": xx - 2 * xz + zz, "Gave the kernel's value": xz},
        solution="The squared distance is $K(x, x) - 2K(x, z) + K(z, z)$, with the values "
        f"${vector([xx, xz, zz])}$. The feature map itself is never needed.",
    )


@generator("kernels", "A kernel SVM's decision")
def kernel_decision(rng: Rng) -> Number:
    points, sigma = grid_points(rng, 4, 4), between(rng, 2, 3)
    first, second, b = between(rng, 1, 5), between(rng, 1, 5), between(rng, -4, 4) / 2
    alpha, signs = np.array([first, second, first + second]), np.array([1, 1, -1])
    kernel = ref.gaussian_kernel(points[:3], points[3:], sigma)[:, 0]
    return Number(
        rf"An SVM with the kernel $K(x, z) = \exp(-\|x - z\|^2/{2 * sigma**2})$ has the bias $b = {num(b)}$ "
        "and three support vectors."
        + table({"$x_i$": [f"${vector(p)}$" for p in points[:3]], "$y_i$": signs, r"$\alpha_i$": alpha})
        + r"In feature space, $w = \sum_i \alpha_i y_i \psi(x_i)$. What is $\langle w, \psi(x) \rangle + b$ "
        f"at $x = {vector(points[3])}$?",
        (alpha * signs) @ kernel + b,
        0.01,
        {"Left out the labels": alpha @ kernel + b, "Left out the bias": (alpha * signs) @ kernel},
        solution=rf"It is $\sum_i \alpha_i y_i K(x_i, x) + b$, with the kernel values ${vector(kernel)}$.",
    )


def _symmetric(rng: Rng, size: int) -> np.ndarray:
    upper = np.triu(rng.integers(-4, 5, (size, size)), 1)
    return upper + upper.T + np.diag(rng.integers(1, 7, size))


@generator("kernels", "Which matrices come from a kernel?")
def gram_matrices(rng: Rng) -> Select:
    while True:
        grams = {f"${matrix(gram)}$": gram for gram in (_symmetric(rng, 2) for _ in range(5))}
        right, wrong = by_truth({text: ref.is_positive_semidefinite(gram) for text, gram in grams.items()})
        if right and wrong:
            break
    return Select(
        "Which of these can be the matrix $K(x_i, x_j)$ of a kernel that satisfies Mercer's condition?",
        right,
        wrong,
        solution="Just the positive semidefinite ones. With a positive diagonal, a symmetric 2 × 2 matrix is "
        "so if its determinant is at least 0. Negative entries do no harm.",
    )


@generator("kernels", "A witness against Mercer's condition")
def mercer_witness(rng: Rng) -> Construction:
    while True:
        gram = _symmetric(rng, 3)
        values, vectors = np.linalg.eigh(gram)
        witness = np.rint(2 * vectors[:, 0] / np.abs(vectors[:, 0]).max())
        if (
            not ref.is_positive_semidefinite(gram)
            and values[0] < -0.7
            and witness @ gram @ witness < 0 <= gram.sum()
        ):
            break
    return Construction(
        f"On three points, a symmetric function $K$ has the matrix $$G = {matrix(gram)}.$$ Show that $K$ is "
        "no inner product of features: give a vector $c$ with $c^T G c < 0$.",
        "negative-form",
        {"matrix": gram},
        3,
        typed(witness),
        ["1; 1; 1", "0; 0; 0"],
        solution=r"For an inner product of features, $c^T G c = \|\sum_i c_i \psi(x_i)\|^2 \ge 0$. But "
        f"$c = {vector(witness)}$ gives ${num(witness @ gram @ witness)}$. Any vector near an eigenvector of "
        "the least eigenvalue will do.",
    )


@generator("kernels", "The complexity of a kernel class")
def kernel_rademacher(rng: Rng) -> Number:
    points, norm, offset = grid_points(rng, 4, 4) - 2, between(rng, 2, 6), between(rng, 1, 3)
    gram = ref.polynomial_kernel(points, points, 2, offset)
    return Number(
        r"The maps $x \mapsto \langle w, \psi(x) \rangle$ with $\|w\| \le \Lambda$ have empirical Rademacher "
        r"complexity at most $\frac{\Lambda}{m} \sqrt{\sum_i \|\psi(x_i)\|^2}$. What is this bound for the "
        rf"kernel $K(x, z) = (\langle x, z \rangle + {offset})^2$, $\Lambda = {norm}$ and the sample "
        f"{named(points)}?",
        ref.kernel_rademacher_bound(gram, norm),
        mistakes={"Took the norms of the inputs": ref.kernel_rademacher_bound(points @ points.T, norm)},
        solution=r"Since $\|\psi(x)\|^2 = K(x, x)$, the sum is the trace of the Gram matrix, "
        f"${num(np.trace(gram))}$.",
    )
