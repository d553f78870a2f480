"""Do the plugin's diagnostics work on what teams are likely to hand in?"""

import warnings
from itertools import islice

from ...registry import describe
from ...scoring.diagnostics import diagnose
from ...util.problems import Problem
from .context import CheckContext


def diagnostics_work(context: CheckContext) -> list[Problem]:
    draft, kind = context.draft, context.draft.scorer.kind
    baseline = draft.baseline_predictions
    constants = kind.constants(draft.truth, draft.dataset.y_train, baseline.shape)
    trials = [
        ("the baseline's predictions", baseline),
        ("perfect predictions", kind.perfect(draft.truth)),
        *(("the same answer for every row", each) for each in islice(constants, 1)),
    ]
    messages: dict[str, str] = {}
    for trial, predictions in (each for each in trials if each[1].shape == baseline.shape):
        with warnings.catch_warnings(action="ignore"):
            faults = diagnose(draft.scorer, draft.challenge.diagnostics, predictions, baseline)[1]
        for name, error in faults.items():
            messages.setdefault(name, f"The diagnostic {name} fails on {trial}: {describe(error)}")
    return [Problem("warning", message, "Such a team's page would lack it.") for message in messages.values()]
