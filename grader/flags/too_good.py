"""Scores that beat the hidden rule itself, which takes knowing the noise in the test labels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..handins.work import Work
from ..model.exhibits import Table
from ..model.results import Flag
from ..predictions.row_errors import Mistakes, RowErrors
from ..scoring.scorer import Estimate, Scorer

KIND = "too-good"
STANDARD_ERRORS = 2.5
"""Even a model as good as the rule gets this far ahead only once in 160 times."""
MIN_PARTS, MAX_PARTS = 20, 100
MIN_ROWS_PER_PART = 25


class Scored(NamedTuple):
    predictions: np.ndarray
    estimate: Estimate


def too_good(
    works: Sequence[Work], estimates: Mapping[str, Estimate], scorer: Scorer, ideal: np.ndarray | None
) -> dict[str, Flag]:
    if ideal is None or not estimates:
        return {}
    rule, errors, flags = scorer.estimate(ideal), scorer.kind.row_errors(scorer.select(scorer.truth)), {}
    sign = scorer.metric.sign
    for work in works:
        estimate = estimates.get(work.key)
        if not estimate or work.predictions is None or not sign * (estimate.score - rule.score) > 0:
            continue
        lead, error = lead_over(Scored(work.predictions, estimate), Scored(ideal, rule), scorer)
        if lead > STANDARD_ERRORS * error:
            size = f"{lead / error:.1f} standard errors" if error else "the same throughout"
            note = f"On the same rows, the lead is {size}. Luck explains up to {STANDARD_ERRORS}."
        elif _avoids_every_mistake(scorer.select(work.predictions), scorer.select(ideal), errors):
            note = "The lead is small, but this team avoids every mistake of the hidden rule."
        else:
            continue
        message = (
            f"It scores {estimate.score:.4g}, where the rule behind the data scores {rule.score:.4g}. "
            "The rest is noise in the test labels, which cannot be learnt: they may have leaked."
        )
        rows = [("This team", estimate.score), ("The hidden rule", rule.score)]
        flags[work.key] = Flag(KIND, message, (Table("Scores", ["", scorer.metric.name], rows, note),))
    return flags


def lead_over(one: Scored, other: Scored, scorer: Scorer) -> tuple[float, float]:
    """Return by how much `one` is better, and the standard error of that on the same rows."""
    if one.estimate.noise is None or other.estimate.noise is None:
        return _lead_in_parts(one.predictions, other.predictions, scorer)
    error = float(np.nanstd(one.estimate.noise - other.estimate.noise))
    return scorer.metric.sign * (one.estimate.score - other.estimate.score), error


def _avoids_every_mistake(predictions: np.ndarray, ideal: np.ndarray, errors: RowErrors) -> bool:
    """Whether the team makes none of the rule's mistakes.

    Where the rule is nearly perfect, a few spoilt labels hide a leak's lead, but not this.
    """
    if not isinstance(errors, Mistakes):
        return False
    made_too = errors.of(predictions)[errors.of(ideal)]
    return len(made_too) >= errors.beyond_luck and not made_too.any()


def _lead_in_parts(one: np.ndarray, other: np.ndarray, scorer: Scorer) -> tuple[float, float]:
    """Return the mean lead and its standard error over disjoint sets of rows, which needs no resampling."""
    rows = scorer.select(np.arange(len(scorer.truth)))
    count = min(len(rows) // MIN_ROWS_PER_PART, MAX_PARTS)
    if count < MIN_PARTS:
        return 0, 0
    parts = (replace(scorer, rows=rows[start::count]) for start in range(count))
    leads = [scorer.metric.sign * (part.score(one) - part.score(other)) for part in parts]
    return float(np.mean(leads)), float(np.std(leads, ddof=1)) / math.sqrt(count)
