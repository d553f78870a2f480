"""Small random graphs, drawn on a circle."""

from string import ascii_uppercase as LETTERS

import numpy as np

from grader import Plot

from ._writing import Rng


def some_graph(rng: Rng, nodes: int, extra_edges: int) -> np.ndarray:
    """A random tree with further edges, so it is connected. Near nodes are likelier to be joined."""
    upper = np.zeros((nodes, nodes), dtype=int)
    for node in range(1, nodes):
        upper[rng.integers(max(0, node - 2), node), node] = 1
    free = np.argwhere(np.triu(1 - upper, 1))
    chances = 1 / (free[:, 1] - free[:, 0]) ** 2
    upper[tuple(rng.choice(free, extra_edges, replace=False, p=chances / chances.sum()).T)] = 1
    turned = np.roll(np.arange(nodes), rng.integers(nodes))
    return (upper + upper.T)[turned][:, turned]


def edges(graph: np.ndarray) -> list[list[int]]:
    return np.argwhere(np.triu(graph)).tolist()


def described(graph: np.ndarray) -> str:
    pairs = ", ".join(LETTERS[a] + LETTERS[b] for a, b in edges(graph))
    return f"A graph has the nodes A to {LETTERS[len(graph) - 1]} and the edges {pairs}, each of weight 1."


def drawn(graph: np.ndarray) -> Plot:
    angles = 2 * np.pi * np.arange(len(graph)) / len(graph)
    return Plot(np.column_stack([np.sin(angles), np.cos(angles)]).round(2).tolist(), edges=edges(graph))
