"""Metrics for a ranked list per row: items joined by spaces, the best first. The truth's order is ignored.

Only the first K places count. A repeated item takes a place and earns nothing. A row whose truth is empty
scores 0, as on Kaggle.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ..model.metric import Metric


@cache
def map_at(k: int) -> Metric:
    """Return the mean average precision of the first `k` items."""
    return _metric(
        "map",
        k,
        lambda places, most: sum(hits / place for hits, place in enumerate(places, 1)) / most,
        f"The precision at each right item in the first {k}, averaged over as many as could be right.",
    )


@cache
def ndcg_at(k: int) -> Metric:
    """Return the normalised discounted cumulative gain of the first `k` items, each right or wrong."""
    return _metric(
        "ndcg",
        k,
        lambda places, most: _gain(places) / _gain(range(1, most + 1)),
        f"A right item among the first {k} earns 1 / log2(1 + its place), as a share of the most possible.",
    )


def _gain(places: list[int] | range) -> float:
    return sum(1 / math.log2(1 + place) for place in places)


def _metric(family: str, k: int, worth: Callable[[list[int], int], float], description: str) -> Metric:
    """Make a metric from `worth(places of the right items, the most that could be right)`."""
    if k < 1:
        raise ValueError(f"{family}@K needs a K of at least 1")

    def of_row(truth: str, ranking: str) -> float:
        missing, places = set(truth.split()), []
        most = min(len(missing), k)
        for place, item in enumerate(ranking.split(maxsplit=k)[:k], 1):
            if item in missing:
                missing.remove(item)
                places.append(place)
        return worth(places, most) if places else 0.0

    return Metric.mean(
        f"{family}@{k}",
        lambda truth, predictions: np.fromiter(map(of_row, truth, predictions), float, len(truth)),
        higher_is_better=True,
        takes="rankings",
        description=description,
    )
