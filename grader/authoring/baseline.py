"""Running the baseline, and putting labels into the form that the reader returns."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from ..metrics.kaggle.metric_file import MetricFile
from ..model.challenge import Challenge
from ..model.dataset import Dataset, Rows
from ..model.schema import Label, Schema
from ..predictions.kinds import Estimates, Values, kind_for, kind_of, name_of
from ..util.problems import GraderError
from .default_baselines.recipe import Recipe

MAX_CLASSES = 1000


def inputs(rows: Rows, dataset: Dataset, baseline: Any = None) -> Rows:
    """A copy of what a model may see."""
    if rows is None or not (unseen := unseen_columns(baseline, dataset)):
        return deepcopy(rows)
    return rows.drop(columns=unseen, errors="ignore")


def unseen_columns(baseline: Any, dataset: Dataset) -> list[str]:
    """Return the columns that the baseline does not get. Either table may lack some."""
    reads_ids = isinstance(baseline, Recipe) and baseline.reads_ids
    return [name for name in dataset.not_inputs if not (reads_ids and name == dataset.id_column)]


def seeded_baseline(challenge: Challenge) -> Any:
    """Return the baseline with every random_state set, or it would vary and could pass unchanged by luck."""
    if challenge.notebook is not None or not hasattr(challenge.reference, "get_params"):
        return challenge.reference
    settings = challenge.reference.get_params()
    unseeded = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    seeds = dict.fromkeys(unseeded, 0)
    return deepcopy(challenge.reference).set_params(**seeds) if seeds else challenge.reference


def predict_baseline(challenge: Challenge, dataset: Dataset) -> np.ndarray:
    X_train, X_test = (
        inputs(rows, dataset, challenge.reference) for rows in (dataset.X_train, dataset.X_test)
    )
    y_train = deepcopy(dataset.y_train)
    if not hasattr(challenge.reference, "fit"):
        return _as_array(challenge.reference(X_train, y_train, X_test))
    model, kind = deepcopy(seeded_baseline(challenge)), kind_of(schema_of(challenge, dataset))
    if X_train is None:
        return np.asarray(model.fit_predict(X_test) if kind.is_discrete else model.fit_transform(X_test))
    model.fit(X_train, y_train)
    return _as_array(kind.predict(model, X_test))


def predict_named(challenge: Challenge, name: str, dataset: Dataset, schema: Schema) -> np.ndarray:
    """Return a named baseline's predictions as the reader would."""
    # Without a notebook to agree with, it is always seeded.
    alone = replace(challenge, reference=challenge.baselines[name], notebook=None)
    return encode(predict_baseline(alone, dataset), schema, f"the baseline '{name}'")


def classes_of(challenge: Challenge, dataset: Dataset) -> tuple[Label, ...]:
    if not kind_for(challenge.metric).has_classes:
        return ()
    if dataset.targets:
        return 0, 1
    if challenge.classes is not None:
        found = np.array(list(challenge.classes)).tolist()
    else:
        known = [labels for labels in (dataset.y_train, dataset.y_test) if labels is not None]
        seen = {label for labels in known for label in np.asarray(labels).tolist()}
        if any(label is None or label != label for label in seen):
            raise GraderError("Some labels are missing. Drop those rows.")
        found = sorted(seen)
    if not 2 <= len(found) <= MAX_CLASSES:
        raise GraderError(
            f"{challenge.metric.name} needs 2 to {MAX_CLASSES} classes, and the target has {len(found)} "
            "different values. For a quantity, use a metric such as rmse."
        )
    return tuple(int(label) if isinstance(label, float) and label.is_integer() else label for label in found)


def schema_of(
    challenge: Challenge, dataset: Dataset, baseline: Any = None, columns: tuple[str, ...] = ()
) -> Schema:
    """Return what a hand-in must be. Values without names are as many as the baseline gives."""
    kind = kind_for(challenge.metric, bool(dataset.targets))
    score = challenge.metric.score
    targets = (
        score.form.submission if kind is Estimates and isinstance(score, MetricFile) else dataset.targets
    )
    width = np.shape(baseline)[1] if issubclass(kind, Values) and np.ndim(baseline) == 2 else 1
    ids = tuple(map(str, dataset.X_test[dataset.id_column].tolist())) if dataset.id_column else None
    if ids and len(set(ids)) < len(ids):
        raise GraderError(f"The column {dataset.id_column} repeats an id. Every test row needs its own.")
    lows, highs = zip(challenge.limits, challenge.metric.limits, strict=True)
    schema = Schema(
        name_of(kind),
        len(dataset.X_test),
        dataset.target,
        classes_of(challenge, dataset),
        tuple(challenge.classes.values()) if isinstance(challenge.classes, Mapping) else (),
        len(targets) or width,
        max((low for low in lows if low is not None), default=None),
        min((high for high in highs if high is not None), default=None),
        challenge.layout.placeholder,
        dataset.id_column,
        ids,
        columns,
        targets,
    )
    low, high = kind(schema).limits
    return replace(schema, low=low, high=high)


def encode(values: Any, schema: Schema, whose: str, *, truth: bool = False) -> np.ndarray:
    """Return an author's predictions as the reader would, or the labels as the truth."""
    array, kind = _as_array(values), kind_of(schema)
    if array.ndim == 0 or len(array) != schema.rows:
        raise GraderError(f"The test set has {schema.rows} rows, and {whose} has the shape {array.shape}.")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    return (kind.encode_truth if truth else kind.encode)(array, whose)


def _as_array(values: Any) -> np.ndarray:
    """Return the values as an array. Texts and lists of unequal lengths stay objects."""
    if isinstance(values, list) and values and isinstance(values[0], str | list | tuple):
        return np.array(values, object)
    return np.asarray(values)
