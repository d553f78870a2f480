"""Metrics for probabilities: of the second of two classes, of each of more, or of yes for each target."""

import math
from typing import Any

import numpy as np

from ..model.metric import Metric
from .columns import OfPair, over_columns
from .ties import below, levels


def _each_against_the_rest(function: OfPair) -> OfPair:
    """Average `function(positive, scores)` over the classes that occur, where there are more than two."""

    def averaged(truth: np.ndarray, probabilities: np.ndarray) -> Any:
        if probabilities.ndim == 1:
            return function(truth == 1, probabilities)
        classes = np.unique(truth)
        return sum(function(truth == each, probabilities[:, each]) for each in classes) / len(classes)

    return averaged


def _auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    positives, negatives = np.sort(scores[positive]), np.sort(scores[~positive])
    if not len(positives) or not len(negatives):
        return math.nan
    wins = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(wins.sum() / (2 * len(positives) * len(negatives)))


def _auc_influence(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """DeLong's method: the share of the other class with which a row is in the right order."""
    level, sizes = levels(scores)
    positives = np.bincount(level, weights=positive)
    negatives, share = sizes - positives, positive.mean()
    beaten, beating = below(negatives) / negatives.sum(), 1 - below(positives) / positives.sum()
    area = np.sum(beaten * positives) / positives.sum()
    return np.where(positive, (beaten[level] - area) / share, (beating[level] - area) / (1 - share))


def _average_precision(positive: np.ndarray, scores: np.ndarray) -> float:
    """The precision among the rows that score at least as high as a positive row, averaged over those."""
    positives = np.sort(scores[positive])
    if not len(positives):
        return 0.0
    found, named = (len(each) - np.searchsorted(each, positives) for each in (positives, np.sort(scores)))
    return float(np.mean(found / named))


def _average_precision_influence(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    if not positive.any():
        return np.zeros(len(scores))
    level, sizes = levels(-scores)
    positives, named = np.bincount(level, weights=positive), np.cumsum(sizes)
    precision = np.cumsum(positives) / named
    score = np.sum(precision * positives) / positives.sum()
    # A row also moves the precision at each positive row that does not outscore it.
    gain, loss = (np.cumsum((positives * each / named)[::-1])[::-1] for each in (1, precision))
    return (positive * (precision - score + gain)[level] - loss[level]) / positive.mean()


def _log_losses(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if probabilities.ndim == 1:
        chance = np.where(truth == 1, probabilities, 1 - probabilities)
    else:
        chance = probabilities[np.arange(len(truth)), truth]
    tiny = np.finfo(float).eps
    return -np.log(np.clip(chance, tiny, 1 - tiny))


def _metric_of_order(name: str, score: OfPair, influence: OfPair, description: str) -> Metric:
    return over_columns(
        Metric(
            name,
            _each_against_the_rest(score),
            higher_is_better=True,
            takes="probabilities",
            resample=True,
            influence=_each_against_the_rest(influence),
            score_range=(0, 1),
            description=description,
        )
    )


roc_auc = _metric_of_order(
    "roc_auc",
    _auc,
    _auc_influence,
    "The chance that a row of a class gets a higher probability for it than another row.",
)
average_precision = _metric_of_order(
    "average_precision",
    _average_precision,
    _average_precision_influence,
    "The area under the curve of precision against recall.",
)
log_loss = over_columns(
    Metric.mean(
        "log_loss",
        _log_losses,
        higher_is_better=False,
        takes="probabilities",
        description="The mean negative logarithm of the probability given to the right class.",
    )
)
