"""Giving a metric file the solution of a draft."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..metrics.kaggle.metric_file import MetricFile, Rejection
from ..model.dataset import Rows
from ..model.metric import Metric
from ..model.people import fold
from ..model.schema import Label
from ..predictions.kinds import Kind, Probabilities
from ..scoring.scorer import Scorer
from ..util.problems import GraderError, count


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


def with_solution(metric: Metric, solution: Rows, kind: Kind) -> Metric:
    """Return the metric, with the solution if it is a file's."""
    if not isinstance(metric.score, MetricFile) or solution is None:
        return metric
    classes = kind.schema.classes if isinstance(kind, Probabilities) else ()
    return replace(metric, score=bound(metric.score, solution, kind.headings, classes))


def require_steady(scorer: Scorer, baseline: np.ndarray) -> None:
    """Refuse a metric file that does not take the baseline, or scores it differently each time."""
    if not isinstance(file := scorer.metric.score, MetricFile):
        return
    try:
        scores = np.array([scorer.score(baseline) for _ in range(2)])
    except Rejection as rejection:
        raise GraderError(f"The baseline cannot be scored. {rejection} Give one that it takes.") from None
    if abs(scores[0] - scores[1]) > 1e-9 * abs(scores[0]):
        raise GraderError(
            f"{file.form.file_name} scores the same predictions differently each time. Seed it."
        )
