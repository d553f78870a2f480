import os

# Before NumPy loads: the tests run side by side, and threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import shutil

import pytest
from click.testing import CliRunner

from grader import Course, release_challenge
from grader.cli import main

TOY = """
import numpy as np
from grader import Challenge, Choice, Dataset, Number, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(1000, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:600], y[200:600], X_spare=X[600:], y_spare=y[600:])

def first_column(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

@hookimpl
def grader_challenges():
    quiz = [Choice("Raising k lowers the …", right="variance", wrong=["bias"])]
    quiz += [Number("What is 1/4?", 0.25, 0.01)]
    return [Challenge("toy", load, first_column, metrics.accuracy, quiz)]
"""


def new_course(folder):
    course = Course.init(folder)
    (course.private / "secret").write_text("5e" * 32, encoding="ascii")
    return course


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An empty course with a fixed secret, as the working folder."""
    made = new_course(tmp_path / "course")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture(scope="session")
def toy_original(tmp_path_factory):
    made = new_course(tmp_path_factory.mktemp("toy") / "course")
    (made.root / "challenges" / "toy.py").write_text(TOY, encoding="utf-8")
    release_challenge(made, "toy")
    return made.root


@pytest.fixture
def toy(toy_original, tmp_path, monkeypatch):
    """A course with "toy" released: 400 test rows, labelled x1 + x2 > 0, and a quiz of two questions."""
    root = shutil.copytree(toy_original, tmp_path / "course", dirs_exist_ok=True)
    monkeypatch.chdir(root)
    return Course(root.resolve())


@pytest.fixture
def grade():
    return lambda *arguments, **options: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False, **options
    )
