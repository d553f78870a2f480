"""The built-in metrics. They equal scikit-learn's, which takes too long to import for grading."""

import math

import numpy as np

from .hooks import hookimpl
from .model.metric import Metric


def _balanced_accuracy(truth: np.ndarray, predictions: np.ndarray) -> float:
    sizes = np.bincount(truth)
    right = np.bincount(truth, weights=truth == predictions)
    return float(np.mean(right[sizes > 0] / sizes[sizes > 0]))


def _f1_of(label: int, truth: np.ndarray, predictions: np.ndarray) -> float:
    actual, predicted = truth == label, predictions == label
    return float(2 * np.sum(actual & predicted) / max(actual.sum() + predicted.sum(), 1))


def _f1_macro(truth: np.ndarray, predictions: np.ndarray) -> float:
    return float(np.mean([_f1_of(label, truth, predictions) for label in np.union1d(truth, predictions)]))


def _auc(positive: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    positives, negatives = scores[positive], np.sort(scores[~positive])
    if not len(positives) or not len(negatives):
        return math.nan
    wins = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(wins.sum() / (2 * len(positives) * len(negatives)))


def _roc_auc(truth: np.ndarray, probabilities: np.ndarray) -> float:
    if probabilities.ndim == 1:
        return _auc(truth == 1, probabilities)
    return float(np.mean([_auc(truth == label, probabilities[:, label]) for label in np.unique(truth)]))


def _log_losses(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    if probabilities.ndim == 1:
        chance = np.where(truth == 1, probabilities, 1 - probabilities)
    else:
        chance = probabilities[np.arange(len(truth)), truth]
    tiny = np.finfo(float).eps
    return -np.log(np.clip(chance, tiny, 1 - tiny))


def _row_means(errors: np.ndarray) -> np.ndarray:
    return errors.reshape(len(errors), -1).mean(axis=1)


def _r2(truth: np.ndarray, predictions: np.ndarray) -> float:
    missed = np.sum((truth - predictions) ** 2, axis=0)
    spread = np.sum((truth - truth.mean(axis=0)) ** 2, axis=0)
    return float(np.mean(np.where(spread > 0, 1 - missed / np.where(spread > 0, spread, 1), missed == 0)))


def _adjusted_rand(truth: np.ndarray, predictions: np.ndarray) -> float:
    def pairs(groups: np.ndarray) -> int:
        sizes = np.unique(groups, return_counts=True)[1]
        return int(np.sum(sizes * (sizes - 1) // 2))

    truth, predictions = (np.unique(groups, return_inverse=True)[1] for groups in (truth, predictions))
    in_both = pairs(truth * len(truth) + predictions)
    in_truth, in_predictions = pairs(truth), pairs(predictions)
    if in_both == in_truth == in_predictions:
        return 1.0
    by_chance = in_truth * in_predictions / math.comb(len(truth), 2)
    return (in_both - by_chance) / ((in_truth + in_predictions) / 2 - by_chance)


accuracy = Metric.mean(
    "accuracy",
    lambda truth, predictions: truth == predictions,
    higher_is_better=True,
    takes="labels",
    coded=True,
    description="The share of rows with the right label.",
)
balanced_accuracy = Metric(
    "balanced_accuracy",
    _balanced_accuracy,
    higher_is_better=True,
    takes="labels",
    resample=True,
    coded=True,
    description="The share of right labels within each class, averaged over the classes.",
)
f1 = Metric(
    "f1",
    lambda truth, predictions: _f1_of(1, truth, predictions),
    higher_is_better=True,
    takes="labels",
    resample=True,
    coded=True,
    description="The harmonic mean of precision and recall for the second of the two classes.",
)
f1_macro = Metric(
    "f1_macro",
    _f1_macro,
    higher_is_better=True,
    takes="labels",
    resample=True,
    coded=True,
    description="The harmonic mean of precision and recall, averaged over the classes.",
)
roc_auc = Metric(
    "roc_auc",
    _roc_auc,
    higher_is_better=True,
    takes="probabilities",
    resample=True,
    description="The chance that a row of a class gets a higher probability for it than another row.",
)
log_loss = Metric.mean(
    "log_loss",
    _log_losses,
    higher_is_better=False,
    takes="probabilities",
    description="The mean negative logarithm of the probability given to the right class.",
)
rmse = Metric.mean(
    "rmse",
    lambda truth, predictions: _row_means((truth - predictions) ** 2),
    finish=math.sqrt,
    higher_is_better=False,
    takes="values",
    description="The root of the mean squared error.",
)
mae = Metric.mean(
    "mae",
    lambda truth, predictions: _row_means(np.abs(truth - predictions)),
    higher_is_better=False,
    takes="values",
    description="The mean absolute error.",
)
r2 = Metric(
    "r2",
    _r2,
    higher_is_better=True,
    takes="values",
    resample=True,
    description="The share of the target's variance that the predictions explain.",
)
adjusted_rand = Metric(
    "adjusted_rand",
    _adjusted_rand,
    higher_is_better=True,
    takes="groups",
    # A row drawn twice would be a pair on which everyone is right.
    resample=False,
    description="How often pairs of points are rightly put together or apart: 0 by chance, 1 at best.",
)

BUILT_IN = {
    metric.name: metric
    for metric in (accuracy, balanced_accuracy, f1, f1_macro, roc_auc, log_loss, rmse, mae, r2, adjusted_rand)
}


@hookimpl
def grader_metrics() -> list[Metric]:
    return list(BUILT_IN.values())
