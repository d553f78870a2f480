"""The second run, on inputs that the team has not seen in this form.

All that is learnt here goes to the instructor alone: the log and the errors could quote the spare sample.
"""

from collections import Counter
from dataclasses import dataclass, replace
from math import hypot, isfinite
from typing import Self

import numpy as np

from ..course.release import Release
from ..model.exhibits import Table
from ..model.results import Flag
from ..scoring.scorer import Estimate, Scorer
from ..util.seeds import Seeds
from .data_rows import read_rows, take_rows, write_rows
from .mounted import Sources, naming_columns, rows_can_move, stored_sources, traded
from .outputs import same
from .summary import RunSummary
from .verdict import Rerun

KIND = "fresh-data"
COLLAPSE_ERRORS = 3.5
"""Standard errors by which a score must fall. All teams share the two samples, and so their luck."""
COLLAPSE_SHARE = 0.5
"""Of the score, for a metric that has no standard error."""


@dataclass(frozen=True, eq=False)
class FreshSample:
    test: bytes
    scorer: Scorer
    order: np.ndarray | None = None
    """Where each row came from, if it is the test file reordered."""

    def sources(self, release: Release, given: Sources) -> Sources:
        """Return the handout's folder of files as it is in this sample."""
        if self.order is None:
            return given | stored_sources(release, spare=True)
        paths = release.schema.files
        return traded(given, {path: paths[row] for path, row in zip(paths, self.order, strict=False)})

    @classmethod
    def of(cls, release: Release, scorer: Scorer, seeds: Seeds) -> Self | None:
        """Return None where the inputs lie outside the test table, which so cannot be changed."""
        if release.spare_test and release.spare_truth is not None:
            return cls(release.spare_test.read_bytes(), replace(scorer, truth=release.spare_truth, rows=None))
        if not rows_can_move(manifest := release.handout.manifest):
            return None
        name, schema = manifest.layout.test, release.schema
        order = seeds.child(release.id).rng("fresh rows").permutation(schema.rows)
        rows = read_rows(name, release.read(f"handout/{name}"))
        moved = take_rows(name, rows, order)
        # The ids stay where they are, or predictions pasted with their ids would follow the rows.
        for column, heading in enumerate(schema.test_columns):
            if heading in naming_columns(manifest):
                moved[:, column] = rows[:, column]
        return cls(write_rows(name, moved), scorer, order)

    @property
    def description(self) -> str:
        return "a new test sample" if self.order is None else "the test rows in another order"


def fresh_seed(first: Rerun, handed_in: np.ndarray | None, scorer: Scorer) -> int:
    """Return the seed with which the code came nearest to the handed-in predictions."""
    if handed_in is None or not first.scores:
        return 0
    claimed = scorer.score(handed_in)
    gaps = {seed: abs(score - claimed) for seed, score in enumerate(first.scores) if score is not None}
    return min(gaps, key=gaps.__getitem__, default=0)


def judge_fresh(
    first: Rerun, summary: RunSummary, handed_in: np.ndarray | None, sample: FreshSample, scorer: Scorer
) -> Rerun:
    assert first.predictions is not None
    if not summary.output:
        message = f"The code ran on the test file, but not on {sample.description}. {summary.problems[0]}"
        return first.with_fresh(summary.outcome, None, Flag(KIND, message))
    written = summary.output.predictions
    original = first.predictions if handed_in is None else handed_in
    claimed, seed = scorer.estimate(original), fresh_seed(first, handed_in, scorer)
    own_score = first.scores[seed] if seed else first.result.score
    if first.scores and first.result.outcome == "reproduced" and own_score is not None:
        claimed = replace(claimed, score=own_score)  # The seed's luck is no fall.
    found = sample.scorer.estimate(written if sample.order is None else written[np.argsort(sample.order)])
    score = found.score if isfinite(found.score) else None
    # On a few rows, or with one answer for nearly all, honest code can repeat itself by chance.
    common = max(Counter(map(tuple, written.reshape(len(written), -1).tolist())).values())
    if same(written, original if seed else first.predictions) and len(written) - common >= 10:
        message = (
            f"On {sample.description}, the code wrote the very same predictions, so it ignores its input."
        )
    elif _collapsed(claimed, found, scorer.metric.sign):
        message = f"On {sample.description}, the score falls from {claimed.score:.4g} to {found.score:.4g}."
        if sample.order is not None:
            message += " Honest code can do that if it draws on the order or the ids of the rows."
    else:
        return first.with_fresh("reproduced", score)
    rows: list[list[str | float | None]] = [
        ["The code, on the test file", own_score],
        [f"The code, on {sample.description}", score],
    ]
    if handed_in is not None:
        rows.insert(0, ["The handed-in predictions", scorer.score(handed_in)])
    flag = Flag(KIND, message, (Table("Scores", ["Predictions", scorer.metric.name], rows),))
    return first.with_fresh("differs", score, flag)


def _collapsed(claimed: Estimate, found: Estimate, sign: int) -> bool:
    fall = sign * (claimed.score - found.score)
    if claimed.standard_error is None or found.standard_error is None:
        return fall > COLLAPSE_SHARE * abs(claimed.score)
    return fall > COLLAPSE_ERRORS * hypot(claimed.standard_error, found.standard_error)
