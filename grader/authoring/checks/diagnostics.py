"""Do the plugin's diagnostics work on what teams are likely to hand in?"""

import warnings
from collections.abc import Iterator
from itertools import islice

from ...registry import describe
from ...scoring.own_diagnostics import exhibit_of
from ...util.problems import Problem
from .context import CheckContext


def diagnostics_work(context: CheckContext) -> Iterator[Problem]:
    draft, kind = context.draft, context.draft.scorer.kind
    baseline = draft.baseline_predictions
    constants = kind.constants(draft.truth, draft.dataset.y_train, baseline.shape)
    trials = [
        ("the baseline's predictions", baseline),
        ("perfect predictions", kind.perfect(draft.truth)),
        *(("the same answer for every row", each) for each in islice(constants, 1)),
    ]
    for number, diagnostic in enumerate(draft.challenge.diagnostics, 1):
        for name, predictions in (trial for trial in trials if trial[1].shape == baseline.shape):
            try:
                with warnings.catch_warnings(action="ignore"):
                    exhibit_of(diagnostic, draft.scorer, predictions)
            except (Exception, SystemExit) as error:
                title = getattr(diagnostic, "__name__", number)
                message = f"The diagnostic {title} fails on {name}: {describe(error)}"
                yield Problem("warning", message, "Such a team's page would lack it.")
                break
