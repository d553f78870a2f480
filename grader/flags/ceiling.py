"""Scores that beat the hidden rule itself, which takes knowing the noise in the test labels."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..exhibits import Table
from ..results import Flag
from ..scoring.scorer import Estimate, Scorer

KIND = "too-good"
STANDARD_ERRORS = 3.5
"""A model as good as the rule gets this far ahead once in 4000 times."""


def too_good(estimates: Mapping[str, Estimate], scorer: Scorer, ideal: np.ndarray | None) -> dict[str, Flag]:
    if ideal is None or (rule := scorer.estimate(ideal)).noise is None:
        return {}
    flags = {}
    for key, team in estimates.items():
        lead = scorer.metric.sign * (team.score - rule.score)
        if lead <= 0 or team.noise is None:
            continue
        error = float(np.nanstd(team.noise - rule.noise))
        luck = STANDARD_ERRORS * (error / len(rule.noise) ** 0.5 if scorer.metric.per_row else error)
        if lead > luck:
            message = (
                f"It scores {team.score:.4g}, where the rule behind the data scores {rule.score:.4g}. "
                "The rest is noise in the test labels, which cannot be learnt: they may have leaked."
            )
            rows = [
                ("This team", team.score),
                ("The hidden rule", rule.score),
                ("The most that luck explains", float(f"{rule.score + scorer.metric.sign * luck:.4g}")),
            ]
            note = f"Luck is {STANDARD_ERRORS} standard errors of the difference on the same rows."
            flags[key] = Flag(KIND, message, (Table("Scores", ["", scorer.metric.name], rows, note),))
    return flags
