"""Freezing Fritz (Lecture 10)."""

from pathlib import Path
from typing import Any

import numpy as np

from grader import Challenge, Layout, hookimpl, metrics

from .exercises import EXERCISES
from .flat import WEIGHTS, load
from .pictures import pictures
from .quiz import QUIZ
from .stronger import medium, strong


def interpolate(X_train: Any, y_train: np.ndarray, X_test: Any) -> np.ndarray:
    from grader.reference import InverseDistanceRegressor

    return InverseDistanceRegressor(power=4, weights=WEIGHTS).fit(X_train, y_train).predict(X_test)


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge2",
            load,
            interpolate,
            metrics.rmse,
            QUIZ,
            title="Freezing Fritz",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout("data_train_Temperature.csv", "data_test_Temperature.csv", placeholder=-20),
            pictures=pictures,
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
