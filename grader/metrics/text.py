"""Metrics for free text."""

import numpy as np

from ..model.metric import Metric

SURPLUS = 10_000
"""How many characters longer than the truth a text may be for its edit distance to be exact."""


def _edit_distances(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Return each row's distance. Characters beyond the surplus count as deleted, which bounds the work."""
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cpdist

    truth_lengths, lengths = (np.fromiter(map(len, texts), int, len(texts)) for texts in (truth, predictions))
    excess, kept = np.maximum(lengths - truth_lengths - SURPLUS, 0), list(predictions)
    for row in np.flatnonzero(excess):
        kept[row] = kept[row][: -excess[row]]
    return cpdist(list(truth), kept, scorer=distance) + excess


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
