"""Unrolling (Lecture 20)."""

from pathlib import Path
from typing import Any

import numpy as np

from grader import Challenge, Layout, hookimpl

from .exercises import EXERCISES
from .neighbours import kept_neighbours, neighbours_per_point
from .pictures import pictures
from .quiz import QUIZ
from .stronger import medium, strong
from .surface import load


def project(X_train: None, y_train: None, X_test: Any) -> np.ndarray:
    from grader.reference import PCA

    return PCA(n_components=2).fit_transform(np.asarray(X_test))


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge5",
            load,
            project,
            kept_neighbours,
            QUIZ,
            title="Unrolling",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout(train=None, test="points.csv"),
            # More than stretching the projection gains.
            margin=0.1,
            pictures=pictures,
            diagnostics=[neighbours_per_point],
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
