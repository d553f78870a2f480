"""Lecture 19: cuts, Laplacians and spectral clustering."""

from string import ascii_uppercase as LETTERS

import numpy as np

import grader.reference as ref
from grader import Construction, Number, Select, Whole, generator

from ._graphs import described, drawn, edges, some_graph
from ._writing import Rng, between, by_truth, distinct, letters, num, table, vector

_NCUT = r"$\mathrm{Ncut}(S) = \mathrm{cut}(S) (1/\mathrm{vol}(S) + 1/\mathrm{vol}(S^c))$"


def _worked(graph: np.ndarray, part: frozenset[int]) -> str:
    inside = ref.volume(graph, part)
    return (
        f"The side {letters(part)} has cut ${num(ref.cut(graph, part))}$, and the volumes, which add up "
        f"degrees, are ${num(inside)}$ and ${num(graph.sum() - inside)}$. Its Ncut is "
        f"${num(ref.ncut(graph, part))}$."
    )


@generator("clustering", "The Ncut of a partition")
def ncut_value(rng: Rng) -> Number:
    graph, part = some_graph(rng, 7, 3), frozenset(distinct(rng, 3, 0, 6).tolist())
    cut = ref.cut(graph, part)
    return Number(
        f"{described(graph)} What is {_NCUT} for the set $S$ of the nodes {letters(part)}?",
        ref.ncut(graph, part),
        mistakes={"Counted nodes, not degrees": cut * (1 / 3 + 1 / 4), "Gave the cut": cut},
        figure=drawn(graph),
        solution=_worked(graph, part),
    )


@generator("clustering", "The cut of least Ncut")
def least_ncut(rng: Rng) -> Construction:
    graph = some_graph(rng, 7, 3)
    part, least = ref.least_ncut(graph)
    return Construction(
        f"{described(graph)} Give a set $S$ of nodes with the least {_NCUT}.",
        "least-ncut",
        {"edges": edges(graph), "least": least},
        7,
        letters(part),
        [
            letters([node])
            for node in np.argsort(ref.degrees(graph))[:2]
            if ref.ncut(graph, [node]) > least + 1e-6
        ],
        figure=drawn(graph),
        solution=f"Look for few cut edges between sides of similar volume. {_worked(graph, part)} No "
        "partition has less.",
    )


@generator("clustering", "The Laplacian's quadratic form")
def laplacian_form(rng: Rng) -> Whole:
    graph, x = some_graph(rng, 5, 2), distinct(rng, 5, -3, 4)
    value = round(x @ ref.laplacian(graph) @ x)
    return Whole(
        f"{described(graph)} What is $x^T L x$ for its Laplacian $L = D - W$ and $x = {vector(x)}$, in the "
        "order A to E?",
        value,
        {"Counted each edge twice": 2 * value},
        figure=drawn(graph),
        solution="It is the sum of $(x_i - x_j)^2$ over the edges: "
        f"${' + '.join(str((x[a] - x[b]) ** 2) for a, b in edges(graph))}$.",
    )


@generator("clustering", "The threshold sweep")
def sweep_cut(rng: Rng) -> Number:
    while True:
        graph = some_graph(rng, 7, between(rng, 1, 5))
        phi = ref.fiedler(graph)[1]
        if np.diff(np.sort(phi)).min() > 0.01:
            break
    part, value = ref.sweep_cut(graph)
    order = np.argsort(phi).tolist()
    ncuts = [ref.ncut(graph, order[:size]) for size in range(1, 7)]
    return Number(
        f"{described(graph)} Spectral clustering has computed this second eigenvector."
        + table({"node": LETTERS[:7], r"$\varphi_2$": phi.round(3)})
        + rf"It tries every set $S$ of the nodes with $\varphi_2 \le \tau$. What is the least {_NCUT} that "
        "it finds?",
        value,
        mistakes={"Gave the cut": ref.cut(graph, part), "Split at 0": ref.ncut(graph, phi < 0)},
        figure=drawn(graph),
        solution=rf"As $\tau$ rises, the Ncuts are ${vector(ncuts)}$. {_worked(graph, part)}",
    )


@generator("clustering", "Cheeger's inequality")
def cheeger_range(rng: Rng) -> Select:
    while True:
        constant, steps = between(rng, 10, 45) / 100, np.sort(distinct(rng, 5, 0, 14))
        bounds = {
            value: ref.cheeger_bounds(value) for value in (float(f"{0.004 * 1.5**k:.2g}") for k in steps)
        }
        right, wrong = by_truth(
            {rf"$\lambda_2 = {x}$": low <= constant <= high for x, (low, high) in bounds.items()}
        )
        if right and wrong and np.abs(np.array([*bounds.values()]) - constant).min() > 1e-3:
            break
    return Select(
        "Cheeger's inequality ties the second eigenvalue of the normalised Laplacian to the Cheeger constant "
        rf"$h$: $\lambda_2/2 \le h \le \sqrt{{2\lambda_2}}$. A graph has $h = {constant}$. Which values does "
        "the inequality allow?",
        right,
        wrong,
        solution=r"Solved for the eigenvalue, it says $h^2/2 \le \lambda_2 \le 2h$, here from "
        f"${num(constant**2 / 2)}$ to ${num(2 * constant)}$.",
    )
