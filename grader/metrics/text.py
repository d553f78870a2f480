"""Metrics for free text."""

import numpy as np

from ..model.metric import Metric

SURPLUS = 10_000
"""How many characters longer than the truth a text may be for its edit distance to be exact."""


def _edit_distances(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Return each row's distance. Characters beyond the surplus count as deleted, which bounds the work."""
    from rapidfuzz.distance.Levenshtein import distance

    def of_row(right: str, text: str) -> int:
        kept = text[: len(right) + SURPLUS]
        return distance(right, kept) + len(text) - len(kept)

    return np.fromiter(map(of_row, truth, predictions), float, len(truth))


exact_match = Metric.mean(
    "exact_match",
    lambda truth, predictions: truth == predictions,
    higher_is_better=True,
    takes="text",
    description="The share of rows with exactly the right text.",
)
levenshtein = Metric.mean(
    "levenshtein",
    _edit_distances,
    higher_is_better=False,
    takes="text",
    description="The mean number of characters to insert, delete or replace to reach the right text.",
)
