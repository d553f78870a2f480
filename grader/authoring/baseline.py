"""Running the baseline, and putting labels into the form that the reader returns."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from ..model.challenge import Challenge
from ..model.dataset import Dataset, Rows
from ..model.schema import Label, Schema
from ..util.problems import GraderError

MAX_CLASSES = 1000


def inputs(rows: Rows, dataset: Dataset) -> Rows:
    """A copy of what a model may see."""
    if rows is None or not dataset.not_inputs:
        return deepcopy(rows)
    return rows.drop(columns=dataset.not_inputs, errors="ignore")


def seeded_baseline(challenge: Challenge) -> Any:
    """Return the baseline with every random_state set, or it would vary and could pass unchanged by luck."""
    if challenge.notebook is not None or not hasattr(challenge.reference, "get_params"):
        return challenge.reference
    settings = challenge.reference.get_params()
    unseeded = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    seeds = dict.fromkeys(unseeded, 0)
    return deepcopy(challenge.reference).set_params(**seeds) if seeds else challenge.reference


def predict_baseline(challenge: Challenge, dataset: Dataset) -> np.ndarray:
    X_train, X_test = inputs(dataset.X_train, dataset), inputs(dataset.X_test, dataset)
    y_train, kind = deepcopy(dataset.y_train), challenge.metric.takes
    if not hasattr(challenge.reference, "fit"):
        return np.asarray(challenge.reference(X_train, y_train, X_test))
    model = deepcopy(seeded_baseline(challenge))
    if X_train is None:
        return np.asarray(model.fit_transform(X_test) if kind == "values" else model.fit_predict(X_test))
    model.fit(X_train, y_train)
    if kind != "probabilities":
        return np.asarray(model.predict(X_test))
    classes = classes_of(challenge, dataset)
    probabilities = np.zeros((len(X_test), len(classes)))
    probabilities[:, positions(model.classes_, classes, "the baseline")] = model.predict_proba(X_test)
    return probabilities


def predict_named(challenge: Challenge, name: str, dataset: Dataset, schema: Schema) -> np.ndarray:
    """Return a named baseline's predictions as `Schema` describes them."""
    # Without a notebook to agree with, it is always seeded.
    alone = replace(challenge, reference=challenge.baselines[name], notebook=None)
    predicted = encode(predict_baseline(alone, dataset), schema, f"the baseline '{name}'")
    if schema.kind == "values" and predicted[0].size != schema.width:
        raise GraderError(
            f"The baseline '{name}' gives {predicted[0].size} values for each row, and not {schema.width}."
        )
    return predicted


def classes_of(challenge: Challenge, dataset: Dataset) -> tuple[Label, ...]:
    if challenge.metric.takes not in ("labels", "probabilities"):
        return ()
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
    if challenge.metric.name == "f1" and len(found) > 2:
        raise GraderError(f"f1 is for two classes, and there are {len(found)}. Use f1_macro.")
    return tuple(int(label) if isinstance(label, float) and label.is_integer() else label for label in found)


def schema_of(
    challenge: Challenge, dataset: Dataset, baseline: np.ndarray, columns: tuple[str, ...]
) -> Schema:
    kind = challenge.metric.takes
    ids = tuple(map(str, dataset.X_test[dataset.id_column])) if dataset.id_column else None
    if ids and len(set(ids)) < len(ids):
        raise GraderError(f"The column {dataset.id_column} repeats an id. Every test row needs its own.")
    low, high = (0, 1) if kind == "probabilities" else challenge.limits
    return Schema(
        kind,
        len(dataset.X_test),
        dataset.target,
        classes_of(challenge, dataset),
        tuple(challenge.classes.values()) if isinstance(challenge.classes, Mapping) else (),
        baseline.shape[1] if kind == "values" and baseline.ndim == 2 else 1,
        low,
        high,
        challenge.layout.placeholder,
        dataset.id_column,
        ids,
        columns,
        dataset.targets,
    )


def positions(labels: Any, classes: tuple[Label, ...], whose: str) -> np.ndarray:
    place = {label: position for position, label in enumerate(classes)}
    try:
        return np.array([place[label] for label in np.asarray(labels).tolist()], dtype=np.int64)
    except (KeyError, TypeError):
        raise GraderError(f"A label of {whose} is not among the challenge's classes.") from None


def encode(values: Any, schema: Schema, whose: str, *, truth: bool = False) -> np.ndarray:
    """Labels or predictions as `Schema` describes them."""
    array = np.asarray(values)
    if array.ndim == 0 or len(array) != schema.rows:
        raise GraderError(f"The test set has {schema.rows} rows, and {whose} has the shape {array.shape}.")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if schema.kind == "labels" or (schema.kind == "probabilities" and truth):
        return positions(array, schema.classes, whose)
    if schema.kind == "groups":
        return positions(array, tuple(dict.fromkeys(array.tolist())), whose)
    if array.dtype.kind not in "biufO" or not np.isfinite(numbers := array.astype(float)).all():
        raise GraderError(f"A value of {whose} is missing, infinite or not a number.")
    if schema.kind == "probabilities":
        count = len(schema.classes)
        if numbers.shape[1:] != (count,) and (count, numbers.ndim) != (2, 1):
            raise GraderError(f"The metric needs a probability per class from {whose}: {count} columns.")
        return numbers[:, 1].copy() if count == 2 and numbers.ndim == 2 else numbers
    return numbers
