"""What a team gets wrong, row by row, for each kind of prediction."""

from functools import cached_property

import numpy as np

from ..scoring.scorer import Scorer

ABSURD = 1e12


class RowErrors:
    """Mistakes (true or false) for labels and groups; residuals for values and probabilities."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.kind, self.truth = scorer, scorer.schema.kind, scorer.select(scorer.truth)
        self.discrete = self.kind in ("labels", "groups")
        self.embedding = self.kind == "values" and scorer.schema.width > 1 and not scorer.metric.resample

    def of(self, predictions: np.ndarray) -> np.ndarray:
        predictions = self.scorer.select(predictions)
        if self.kind == "labels":
            return predictions != self.truth
        if self.kind == "groups":
            return predictions != predictions[self._mates]
        with np.errstate(all="ignore"):
            residuals = (_neighbour_distances(predictions) if self.embedding else predictions) - self._target
        return np.nan_to_num(residuals.ravel(), nan=ABSURD).clip(-ABSURD, ABSURD)

    def of_a_guess(self) -> np.ndarray:
        """Return the errors of predicting the commonest label, or the mean, everywhere."""
        if self.kind == "labels":
            return self.truth != np.bincount(self.truth).argmax()
        if self.kind == "groups":
            return np.zeros(len(self.truth), dtype=bool)
        return (self._target.mean(axis=0) - self._target).ravel()

    def of_the_truth_in_other_units(self, residuals: np.ndarray) -> np.ndarray:
        """Return what is left of the residuals once the best shift and scale of the truth is taken off."""
        target = self._target.reshape(len(self.truth), -1) * 1.0
        target, left = (each - each.mean(axis=0) for each in (target, residuals.reshape(target.shape)))
        spread = np.sum(target**2, axis=0)
        return (left - target * np.sum(target * left, axis=0) / np.where(spread > 0, spread, 1)).ravel()

    @cached_property
    def _target(self) -> np.ndarray:
        classes = len(self.scorer.schema.classes)
        if self.kind == "probabilities" and classes > 2:
            return self.truth[:, None] == np.arange(classes)
        return _neighbour_distances(self.truth) if self.embedding else self.truth

    @cached_property
    def _mates(self) -> np.ndarray:
        """For each row, the next of its true group. Only parting them counts: merging is too easy to tell."""
        mates = np.arange(len(self.truth))
        for rows in np.split(np.argsort(self.truth, kind="stable"), np.cumsum(np.bincount(self.truth))):
            mates[rows] = np.roll(rows, -1)
        return mates


def _neighbour_distances(points: np.ndarray) -> np.ndarray:
    """Distances from each point to the next, which turning, mirroring and scaling leave as they are."""
    points = points.reshape(len(points), -1)
    steps = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
    return steps / (steps.mean() or 1)
