"""How well one can do without learning. Where the baseline only guesses, teams must beat this."""

import math
import warnings
from itertools import chain

import numpy as np

from ..model.dataset import Dataset
from ..predictions.kinds import Values
from ..scoring.scorer import Scorer
from ..util.seeds import Seeds

RANDOM_GUESSES = 20


def best_guess(scorer: Scorer, dataset: Dataset, baseline: np.ndarray, seeds: Seeds) -> np.ndarray:
    """Return the best of the baseline, of the same answer for all rows, and of answers in random orders.

    The baseline itself is returned only if it is better than all the others.
    """
    kind, truth, rng = scorer.kind, scorer.truth, seeds.rng("guesses")

    def merit(guess: np.ndarray) -> float:
        with warnings.catch_warnings(action="ignore"):
            score = scorer.score_or_nan(*scorer.arguments(guess))
        return -math.inf if math.isnan(score) else scorer.metric.sign * score

    guesses = chain(
        kind.constants(truth, dataset.y_train, baseline.shape),
        kind.centres(scorer.select(truth), baseline.shape) if isinstance(kind, Values) else (),
        (rng.permutation(kind.perfect(truth)) for _ in range(RANDOM_GUESSES)),
        [baseline],
    )
    return max(guesses, key=merit)
