"""Metrics for a ranked list per row: items joined by spaces, the best first. The truth's order is ignored.

Only the first K places count. A repeated item takes a place and earns nothing. A row whose truth is empty
scores 0, as on Kaggle.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

import numpy as np

from ..model.metric import Metric


@cache
def map_at(k: int) -> Metric:
    """Return the mean average precision of the first `k` items."""
    return _metric(
        "map",
        k,
        lambda places, most: sum(hits / (place + 1) for hits, place in enumerate(places, 1)) / most,
        f"The precision at each right item in the first {k}, averaged over as many as could be right.",
    )


@cache
def ndcg_at(k: int) -> Metric:
    """Return the normalised discounted cumulative gain of the first `k` items, each right or wrong."""
    return _metric(
        "ndcg",
        k,
        lambda places, most: _gain(places) / _gain(range(most)),
        f"A right item among the first {k} earns 1 / log2(1 + its place), as a share of the most possible.",
    )


def _gain(places: Iterable[int]) -> float:
    return sum(1 / math.log2(place + 2) for place in places)


def _metric(family: str, k: int, worth: Callable[[tuple[int, ...], int], float], description: str) -> Metric:
    """Make a metric from `worth(places of the right items from 0, the most that could be right)`."""
    if k < 1:
        raise ValueError(f"{family}@K needs a K of at least 1")

    remembered = lru_cache(maxsize=1 << 14)(worth)

    def of_row(truth: str, ranking: str) -> float:
        right, items = set(truth.split()), ranking.split(None, k)[:k]
        if not (found := right.intersection(items)):
            return 0.0
        return remembered(tuple(sorted(map(items.index, found))), min(len(right), k))

    return Metric.mean(
        f"{family}@{k}",
        lambda truth, predictions: np.fromiter(map(of_row, truth, predictions), float, len(truth)),
        higher_is_better=True,
        takes="rankings",
        description=description,
    )
