"""A small challenge made of a handout's training data, on which a team can score its own code."""

from dataclasses import dataclass, replace

import numpy as np

from .. import metrics
from ..handout import Manifest
from ..problems import Problem
from ..scoring.scorer import Scorer
from .samples import read_rows, take_rows, write_rows

SHARE = 4
"""One training row in this many is held back."""
SURE = 1.5
"""Standard errors between a score and the pass mark for "likely"."""


@dataclass(frozen=True, eq=False)
class Holdout:
    files: dict[str, bytes]
    scorer: Scorer
    manifest: Manifest

    def forecast(self, predictions: np.ndarray) -> Problem:
        count, metric = len(self.scorer.truth), self.scorer.metric
        estimate = self.scorer.estimate(predictions[:count])
        lead, error = metric.sign * (estimate.score - self.manifest.pass_mark), estimate.standard_error or 0
        fact = (
            f"On {count:,} training rows held back, your code reaches {metric.name} {estimate.score:.4g}"
            f"{f' ± {error:.2g}' if error else ''}; the pass mark is {self.manifest.pass_mark:.6g}."
        )
        hint = "This is an estimate: the code learnt from fewer rows, but you may have tuned it on these."
        if lead > SURE * error:
            return Problem("note", f"{fact} You are likely to pass.", hint)
        if lead < -SURE * error:
            return Problem("warning", f"{fact} You are unlikely to pass.", hint)
        return Problem("warning", f"{fact} It is too close to call.", hint)


def hold_out(files: dict[str, bytes], manifest: Manifest) -> Holdout | None:
    """None without training labels or a built-in metric.

    The held-back rows are repeated to the test file's length and take its ids: code often counts on both.
    """
    layout, schema = manifest.layout, manifest.schema
    if not layout.train or not manifest.builtin_metric or schema.kind == "groups":
        return None
    train, test = (read_rows(name, files[name]) for name in (layout.train, layout.test))
    if layout.labels:
        targets, labels = [], read_rows(layout.labels, files[layout.labels])
    else:
        numbered = [f"{schema.target}_{n + 1}" for n in range(schema.width)]
        targets = [schema.target] if schema.target in train[0] else numbered
        labels = train[1:, np.isin(train[0], targets)]
    truth = _encode(labels, manifest)
    # Every so-manyth row of each class, so that a rare one is on both sides.
    shuffled = np.random.default_rng(0).permutation(len(truth))
    ranked = shuffled[np.argsort(truth[shuffled], kind="stable")] if schema.classes else shuffled
    step = max(SHARE, -(-len(truth) // schema.rows))
    held = shuffled[np.isin(shuffled, ranked[step - 1 :: step])]
    if len(held) < 2:
        return None
    kept = np.setdiff1d(shuffled, held)
    asked = take_rows(layout.train, train, np.resize(held, schema.rows))
    if not layout.test.endswith(".npy"):
        source = {name: position for position, name in enumerate(train[0])}
        for position, name in enumerate(test[0]):
            if name not in (schema.id_column, *targets):
                test[:, position] = asked[:, source[name]]
        asked = test
    changed = {layout.train: take_rows(layout.train, train, kept), layout.test: asked}
    if layout.labels:
        changed[layout.labels] = labels[kept]
    scorer = Scorer(metrics.BUILT_IN[manifest.metric.name], replace(schema, rows=len(held)), truth[held])
    return Holdout(files | {name: write_rows(name, rows) for name, rows in changed.items()}, scorer, manifest)


def _encode(labels: np.ndarray, manifest: Manifest) -> np.ndarray:
    if not (classes := manifest.schema.classes):
        return labels.astype(float)[:, 0] if labels.shape[1] == 1 else labels.astype(float)
    # A class 1 is written as 1.0 in a column of floats.
    place: dict[object, int] = {str(label): position for position, label in enumerate(classes)}
    place |= {label: position for position, label in enumerate(classes)}
    return np.array([place[cell] if cell in place else place[float(cell)] for cell in labels[:, 0]])
