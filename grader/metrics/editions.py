"""The formulas by which a release was made. It keeps them, so that its scores fit its pass mark.

The first edition takes one root of the squared errors of all columns, where the second averages the columns'
roots. It also draws all rows in each resample, however many there are.
"""

from contextvars import ContextVar, copy_context
from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from ..model.metric import Metric
from .columns import OfPair

# A plugin's metric may call ours, so the edition cannot be an argument.
_IS_FIRST = ContextVar("is_first_edition", default=False)


def in_edition(metric: Metric, edition: int) -> Metric:
    """Return the metric as a release of that edition scores by it."""
    if edition == metric.edition:
        return metric
    return replace(
        metric,
        score=_as_first(metric.score),
        per_row=metric.per_row and _as_first(metric.per_row),
        by_column=False,
        edition=1,
    )


def pooled_in_first_edition(metric: Metric) -> Metric:
    """Return a mean over columns whose last step, in the first edition, is taken once for all of them."""

    def score(truth: np.ndarray, predictions: np.ndarray) -> float:
        if _IS_FIRST.get() and metric.per_row:
            return metric.finish(float(np.mean(metric.per_row(truth, predictions))))
        return metric.score(truth, predictions)

    return replace(metric, score=score)


def _as_first(function: OfPair) -> OfPair:
    @wraps(function)
    def first(truth: np.ndarray, predictions: np.ndarray) -> Any:
        context = copy_context()
        context.run(_IS_FIRST.set, True)
        return context.run(function, truth, predictions)

    return first
