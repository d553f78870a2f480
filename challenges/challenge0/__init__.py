"""Exoplanets (Lecture 1)."""

from pathlib import Path

from grader import Challenge, Layout, hookimpl, metrics

from .exercises import EXERCISES
from .kepler import TEST, TRAIN, read
from .pictures import draw_curve, pictures, why_accuracy_misleads
from .quiz import QUIZ
from .solution import solve
from .stars import CLASSES, load
from .stronger import medium, strong


@hookimpl
def grader_challenges() -> list[Challenge]:
    return [
        Challenge(
            "challenge0",
            load,
            solve,
            metrics.balanced_accuracy,
            QUIZ,
            title="Exoplanets",
            task=Path(__file__).with_name("task.md"),
            notebook=Path(__file__).with_name("notebook.py"),
            layout=Layout(TRAIN, TEST, target_first=True, placeholder=0),
            classes=CLASSES,
            read=read,
            pictures=pictures,
            draw_row=draw_curve,
            diagnostics=[why_accuracy_misleads],
            baselines={"medium": medium, "strong": strong},
            exercises=EXERCISES,
        )
    ]
