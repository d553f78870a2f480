"""From a metric for one target to a metric for several."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from ..model.metric import Metric

OfPair = Callable[[np.ndarray, np.ndarray], Any]


def over_columns(metric: Metric) -> Metric:
    """Return a metric for several targets: the mean of `metric` over the columns. For one, it is the same."""
    return replace(
        metric,
        score=column_mean(metric.score),
        per_row=metric.per_row and column_mean(metric.per_row),
        influence=metric.influence and column_mean(metric.influence),
        by_column=True,
    )


def column_mean(function: OfPair) -> OfPair:
    """Return a function of the truth and the predictions that averages `function` over their columns."""

    @wraps(function)
    def averaged(truth: np.ndarray, predictions: np.ndarray) -> Any:
        if truth.ndim == 1:
            return function(truth, predictions)
        pairs = zip(truth.T, predictions.T, strict=True)
        # Times 1.0, because truth values would not add up.
        return sum(1.0 * function(*pair) for pair in pairs) / truth.shape[1]

    return averaged
