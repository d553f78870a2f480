"""Clustering (Lecture 19)."""

from pathlib import Path
from typing import Any

import numpy as np

from grader import Challenge, Layout, hookimpl, metrics

from .exercises import EXERCISES
from .pictures import pictures
from .quiz import QUIZ
from .stronger import medium, strong
from .tangles import GROUPS, load


def k_means(X_train: None, y_train: None, X_test: Any) -> np.ndarray:
    from grader.reference import KMeans

    return KMeans(n_clusters=GROUPS).fit_predict(X_test)


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge4",
            load,
            k_means,
            metrics.adjusted_rand,
            QUIZ,
            title="Clustering",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout(train=None, test="points.csv"),
            # More than k-means gains from a lucky start or another k.
            margin=0.2,
            pictures=pictures,
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
