"""Predictions of a built-in named baseline, whose code ships with this package."""

from collections.abc import Sequence

import numpy as np

from ..course.release import Release
from ..handins.work import Work
from ..model.results import Flag
from ..registry import BUILT_IN
from ..scoring.pass_mark import is_copy

KIND = "named-baseline"


def named_baseline(works: Sequence[Work], release: Release) -> dict[str, Flag]:
    # An author's baseline may be a library model as it comes, and anyone may be right on every row.
    named = release.named_predictions if release.record.origin == BUILT_IN else {}
    return {
        work.key: Flag(
            KIND, f"These are the predictions of the baseline '{name}', whose code is in this package."
        )
        for name, predictions in named.items()
        if not np.array_equal(predictions, release.truth)
        for work in works
        if work.predictions is not None and is_copy(work.predictions, predictions)
    }
