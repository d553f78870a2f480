"""Giving a metric file the solution of a draft."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..metrics.kaggle.metric_file import MetricFile, Rejection
from ..model.dataset import Rows
from ..model.people import fold
from ..model.schema import Label
from ..predictions.kinds import Probabilities
from ..scoring.scorer import Scorer
from ..util.problems import GraderError, count

MIN_GROUPS = 20


def bound(file: MetricFile, solution: Rows, headings: Sequence[str], classes: Sequence[Label]) -> MetricFile:
    """Return the metric file with this solution.

    `headings` are those of a hand-in, and `classes` those whose probabilities it holds, if any.
    """
    answers = list(solution)[1:]
    spelling = {fold(name): name for name in answers}
    by_class = [spelling.get(fold(str(label)), "") for label in classes]
    if given := file.form.submission:
        submission = given
    elif by_class and all(by_class):
        submission = tuple(by_class)
    else:
        # The solution's one column of answers may have another name than the target.
        submission = tuple(answers if len(answers) == len(headings) == 1 else headings)
    both_classes = len(classes) == len(submission) == 2
    if len(submission) != len(headings) and not both_classes:
        raise GraderError(
            f"The metric is to get {count(len(submission), 'column')}, "
            f"and a prediction has {len(headings)}. Correct `submission` or `predict`."
        )
    form = replace(file.form, submission=submission, both_classes=both_classes, solution=tuple(solution))
    return MetricFile(file.source, form, tuple(solution[name].to_numpy() for name in solution))


def with_solution(scorer: Scorer, solution: Rows, baseline: np.ndarray) -> Scorer:
    """Return the scorer, ready for use if its metric is a file's."""
    if not isinstance(file := scorer.metric.score, MetricFile):
        return scorer
    classes = scorer.schema.classes if isinstance(scorer.kind, Probabilities) else ()
    file = bound(file, solution, scorer.kind.headings, classes)
    by_row = _grouped(scorer, file, None)
    _require_steady(by_row, baseline)
    # A metric for the rows of a query, say, means something else on parts that tear the queries apart.
    names = [
        name for name in solution if name not in file.form.submission and solution[name].dtype.kind != "f"
    ]
    groupings = [each for name in names if _has_groups(each := _grouped(scorer, file, name))]
    return next(
        (each for each in (by_row, *groupings) if not groupings or _parts_agree(each, baseline)), by_row
    )


def _grouped(scorer: Scorer, file: MetricFile, column: str | None) -> Scorer:
    metric, file = scorer.metric, replace(file, form=replace(file.form, grouped_by=column))
    return replace(scorer, metric=file.as_metric(metric.name, metric.higher_is_better, str(metric.takes)))


def _has_groups(scorer: Scorer) -> bool:
    assert scorer.metric.units is not None
    units = scorer.select(scorer.metric.units)
    return MIN_GROUPS <= len(np.unique(units)) < len(units)


def _parts_agree(scorer: Scorer, predictions: np.ndarray) -> bool:
    """Tell whether parts of the rows score as all of them do."""
    scores = scorer.scores_of_parts(predictions)
    if not np.isfinite(scores).all():
        return False
    return bool(abs(scores.mean() - scorer.score(predictions)) <= scores.std() / 2)


def _require_steady(scorer: Scorer, baseline: np.ndarray) -> None:
    """Refuse a metric that does not take the baseline, or scores it differently each time."""
    try:
        first, second = (scorer.score(baseline) for _ in range(2))
    except Rejection as rejection:
        hint = 'Set `baseline` to "forest", which stays among the training labels, or to a prediction file.'
        raise GraderError(f"The baseline cannot be scored. {rejection} {hint}") from None
    if abs(first - second) > 1e-9 * abs(first):
        raise GraderError(f"{scorer.metric.name} scores the same predictions differently each time. Seed it.")
