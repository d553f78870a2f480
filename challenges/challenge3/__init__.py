"""Facial Expressions (Lecture 17)."""

from pathlib import Path

import numpy as np

from grader import Challenge, Layout, hookimpl, metrics

from .exercises import EXERCISES
from .faces import MOODS, load
from .pictures import draw_face, pictures
from .quiz import QUIZ
from .stronger import medium, strong


def nearest_face(X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    from grader.reference import KNNClassifier

    return KNNClassifier(k=1).fit(X_train, y_train).predict(X_test)


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge3",
            load,
            nearest_face,
            metrics.accuracy,
            QUIZ,
            title="Facial Expressions",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout("data_train_Facial.npy", "data_test_Facial.npy", "true_labels_Facial_train.csv"),
            classes=dict(enumerate(MOODS)),
            pictures=pictures,
            draw_row=draw_face,
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
