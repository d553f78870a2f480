"""The Mysterious Machine (Lecture 5)."""

from pathlib import Path

from grader import Challenge, Layout, hookimpl, metrics

from .exercises import EXERCISES
from .machine import load
from .pictures import pictures
from .quiz import QUIZ
from .solution import bound, solve
from .stronger import medium, strong


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge1",
            load,
            solve,
            metrics.accuracy,
            QUIZ,
            title="The Mysterious Machine",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout("data_train_db.csv", "data_test_db.csv", target_first=True, placeholder=2),
            classes={0: "stopped", 1: "running"},
            pictures=pictures,
            bound=bound,
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
