"""What a team learns about its mistakes. Everything is counted or binned: no single row shows."""

from itertools import pairwise

import numpy as np

from ..model.exhibits import Bars, Exhibit, Table
from ..model.schema import Schema
from .scorer import Scorer

MAX_CLASSES_IN_MATRIX = 25


def class_labels(schema: Schema) -> list[str]:
    return list(schema.class_names or map(str, schema.classes))


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    return (probabilities > 0.5).astype(int) if probabilities.ndim == 1 else probabilities.argmax(axis=1)


def diagnose(scorer: Scorer, predictions: np.ndarray, baseline: np.ndarray) -> list[Exhibit]:
    truth, predictions = scorer.select(scorer.truth), scorer.select(predictions)
    match scorer.schema.kind:
        case "labels":
            return _confusion(truth, predictions, class_labels(scorer.schema))
        case "probabilities":
            return _confusion(truth, likeliest(predictions), class_labels(scorer.schema), "likeliest")
        case "groups":
            sizes = np.sort(np.bincount(predictions))[::-1][:MAX_CLASSES_IN_MATRIX].tolist()
            return [Bars("Your largest groups", [str(n + 1) for n in range(len(sizes))], sizes)]
    if truth.ndim == predictions.ndim == 1:
        return [_residuals(predictions - truth, float(np.std(scorer.select(baseline) - truth)))]
    return []


def _confusion(
    truth: np.ndarray, predictions: np.ndarray, names: list[str], how: str = "predicted"
) -> list[Exhibit]:
    count = len(names)
    actual, predicted = np.bincount(truth, minlength=count), np.bincount(predictions, minlength=count)
    right = np.bincount(truth[truth == predictions], minlength=count)

    def share(part: int, whole: int) -> float | None:
        return round(float(part / whole), 4) if whole else None

    per_class = Table(
        "By class",
        ["Class", "Rows", "Precision", "Recall", "F1"],
        [
            [name, int(rows), share(hits, said), share(hits, rows), share(2 * hits, rows + said)]
            for name, rows, said, hits in zip(names, actual, predicted, right, strict=True)
        ],
        "Precision: how often you were right when you named the class. Recall: how much of it you found.",
    )
    if count > MAX_CLASSES_IN_MATRIX:
        return [per_class]
    cells = np.bincount(truth * count + predictions, minlength=count * count).reshape(count, count)
    rows: list[list[str | int]] = [[name, *row] for name, row in zip(names, cells.tolist(), strict=True)]
    note = f"A row is the true class, a column the {how} one."
    return [Table("Confusion matrix", ["True class", *names], rows, note, shaded=True), per_class]


def _residuals(residuals: np.ndarray, scale: float) -> Bars:
    """Bin the residuals. Bins follow the baseline, and the outer ones are open, so no edge is one row's."""
    step = float(f"{scale / 2 or 1:.1g}")
    edges = [float(f"{step * (n + 0.5):.3g}") for n in range(-5, 5)]
    labels = [f"below {edges[0]:g}", *(f"{a:g} to {b:g}" for a, b in pairwise(edges)), f"above {edges[-1]:g}"]
    counts = np.bincount(np.searchsorted(edges, residuals), minlength=len(labels))
    return Bars("Residuals", labels, counts.tolist(), "Your prediction minus the truth, in rows per bin.")
