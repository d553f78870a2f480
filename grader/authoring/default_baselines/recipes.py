"""The recipe of a default baseline, for each kind of prediction."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ... import metrics
from ...model.dataset import Dataset
from ...model.schema import Schema
from ...predictions import kinds
from .column_types import input_names
from .features import Features
from .models import classifier, regressor
from .recipe import Recipe, Step
from .shown import learning

if TYPE_CHECKING:
    from . import DefaultBaseline

EVERY_CLASS_COUNTS = ("balanced_accuracy", "f1", "f1_macro", "mcc", "quadratic_kappa")
ON_LOGARITHMS = ("rmsle",)
LIST_LENGTH = 10
"""Where the metric's name does not give one, as map@5 does."""
TEXTS_TRIED = 20_000
LEARN = ("model", "features", "y_train")


def recipe_for(baseline: DefaultBaseline, dataset: Dataset) -> Recipe:
    """Choose the steps by the kind of prediction and by the inputs. `dataset` has no hidden labels."""
    kind = kinds.kind_for(baseline.metric, bool(dataset.targets))
    if dataset.X_train is None:
        return _without_training(baseline, dataset, kind)
    if issubclass(kind, kinds.Rankings):
        length = baseline.metric.name.rpartition("@")[2]
        count = int(length) if length.isdecimal() else LIST_LENGTH
        return Recipe([Step("predictions", learning.most_popular, "y_train", "X_test", count=count)])
    if issubclass(kind, kinds.Text):
        return _text(baseline, dataset)
    features = Features(dataset)
    steps = (
        _values(baseline, features) if issubclass(kind, kinds.Values) else _classes(baseline, features, kind)
    )
    reads_ids = dataset.id_column in features.inputs.dates
    return Recipe([*features.date_steps, *steps], bool(features.parts), features.obstacle, reads_ids)


def _values(baseline: DefaultBaseline, features: Features) -> list[Step]:
    y_train, (low, high) = features.dataset.y_train, baseline.metric.limits
    in_logs = baseline.metric.name in ON_LOGARITHMS
    labels, values = ("log_y", learning.logarithms(y_train)) if in_logs else ("y_train", y_train)
    steps = [
        *features.forecast_steps(labels, values, baseline.time),
        *features.steps(labels),
        regressor(baseline.model, features, y_train[0].size),
        Step("predictions", learning.fit_and_predict, "model", "features", labels),
    ]
    if in_logs:
        steps = [
            Step(labels, learning.logarithms, "y_train"),
            *steps,
            Step("predictions", np.expm1, "predictions"),
        ]
    if (low, high) != (None, None):
        steps.append(Step("predictions", learning.keep_within, "predictions", low=low, high=high))
    return steps


def _classes(baseline: DefaultBaseline, features: Features, kind: type[kinds.Kind]) -> list[Step]:
    y_train = features.dataset.y_train
    balanced = baseline.metric.name in EVERY_CLASS_COUNTS
    model = classifier(baseline.model, features, len(pd.unique(y_train.ravel())), balanced=balanced)
    if issubclass(kind, kinds.YesNoProbabilities):
        answer = [Step("predictions", learning.yes_chances, *LEARN)]
    elif issubclass(kind, kinds.YesNoLabels):
        answer = [
            Step("chances", learning.yes_chances, *LEARN),
            Step("predictions", learning.yes_or_no, "chances"),
        ]
    elif issubclass(kind, kinds.Probabilities):
        answer = [Step("predictions", learning.class_chances, *LEARN, classes=list(baseline.classes or ()))]
    else:
        answer = [Step("predictions", learning.fit_and_predict, *LEARN)]
    return [*features.steps("y_train"), model, *answer]


def _text(baseline: DefaultBaseline, dataset: Dataset) -> Recipe:
    """Look answers up in the way that does best on some of the training rows."""
    X_train, y_train = dataset.X_train, dataset.y_train
    tried, known = np.array_split(np.random.RandomState(0).permutation(len(X_train))[:TEXTS_TRIED], 2)
    commonest = pd.Series(y_train).mode()[0]
    metric = metrics.exact_match if baseline.metric is metrics.exact_match else metrics.levenshtein

    def merit(way: dict[str, Any]) -> float:
        answers = learning.usual_answer(X_train.iloc[known], y_train[known], X_train.iloc[tried], **way)
        return metric.sign * metric.score(y_train[tried], answers)

    ways = [{"column": name} | new for new in ({}, {"otherwise": commonest}) for name in input_names(dataset)]
    if ways:
        way = max(ways, key=merit)
        step = Step("predictions", learning.usual_answer, "X_train", "y_train", "X_test", **way)
        if dataset.X_test[way["column"]].isin(X_train[way["column"]]).any() or "otherwise" not in way:
            return Recipe([step])
    obstacle = "The baseline looks up answers by the inputs in the table, and no test row repeats one."
    return Recipe([Step("predictions", learning.same_for_all, "X_test", answer=commonest)], False, obstacle)


def _without_training(baseline: DefaultBaseline, dataset: Dataset, kind: type[kinds.Kind]) -> Recipe:
    low, high = baseline.metric.limits
    classes, width = tuple(baseline.classes or ()), len(dataset.targets) or 1
    schema = Schema(kind.name, len(dataset.X_test), classes=classes, width=width, low=low, high=high)
    answer = kind(schema).sample(None)
    guess = Step("predictions", learning.same_for_all, "X_test", answer=answer if answer[1:] else answer[0])
    return Recipe([guess], False, "There is no training table.")
