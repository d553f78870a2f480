import json
import os
import shutil
import sys
from textwrap import dedent

import pytest

from grader import Course, File, release_challenge
from grader.course.release import Release
from grader.exercises import cached_exercises, grade_exercises
from grader.handins.work import Work
from grader.registry import Registry

HOMEWORK = '''
import numpy as np
from grader import Accepts, Challenge, Exercise, hookimpl

def variance(x):
    """Return the unbiased sample variance."""
    return ((x - x.mean()) ** 2).sum() / (len(x) - 1)

def nearest(X, y, point):
    """Return the label of the nearest row."""
    return y[np.argmin(((X - point) ** 2).sum(axis=1))]

class Ridge:
    """Ridge regression without an intercept."""
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        self.w = np.linalg.solve(X.T @ X + self.lam * np.eye(X.shape[1]), X.T @ y)
    def predict(self, X):
        return X @ self.w

def orthogonal(v):
    """Return a unit vector that is orthogonal to v."""
    return np.array([-v[1], v[0]]) / np.hypot(v[0], v[1])

def is_orthogonal(got, expected, v):
    return abs(got @ v) < 1e-9 and abs(got @ got - 1) < 1e-9

def neighbours(rng, size):
    return rng.normal(size=(size + 1, 2)), rng.integers(3, size=size + 1), rng.normal(size=2)

def regression(rng, size):
    return 0.5, rng.normal(size=(size + 2, 2)), rng.normal(size=size + 2), rng.normal(size=(3, 2))

@hookimpl
def grader_challenges():
    forbid = ["sklearn", "numpy.var", "statistics", "scipy.spatial"]
    exercises = [
        Exercise(
            variance, lambda rng, size: rng.normal(size=size + 1),
            mistakes={"Divides by n": np.var}, forbid=forbid, seconds=0.3, weight=2,
        ),
        Exercise(nearest, neighbours, forbid=forbid),
        Exercise(Ridge, regression, forbid=forbid),
        Exercise(orthogonal, lambda rng, size: rng.normal(size=2), compare=Accepts(is_orthogonal)),
    ]
    return [Challenge("hw", exercises=exercises)]
'''


@pytest.fixture(scope="session")
def bubblewrap():
    if sys.platform != "linux" or not shutil.which("bwrap"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("bubblewrap is not installed")


class Homework:
    """A course with "hw" released: the exercises variance, nearest, Ridge and orthogonal."""

    def __init__(self, root):
        self.course = Course(root.resolve())
        self.plugin, self.handout = root / "challenges" / "hw.py", self.course.handout("hw")

    @property
    def release(self):
        return Release.open(self.course, "hw")

    def edit(self, old, new):
        text = self.plugin.read_text(encoding="utf-8")
        assert old in text
        self.plugin.write_text(text.replace(old, new), encoding="utf-8")

    def works(self, hand_ins):
        """A hand-in is the text of exercises.py, a notebook's cells as a list, or files by their paths."""
        for key, files in hand_ins.items():
            if not isinstance(files, dict):
                files = {"exercises.py" if isinstance(files, str) else "work.ipynb": files}
            yield Work(key, key, None, tuple(File.of(path, _content(each)) for path, each in files.items()))

    def run(self, hand_ins):
        works = list(self.works(hand_ins))
        return grade_exercises(self.course, self.release, works, Registry(self.course.root))

    def grade(self, hand_ins):
        """Each team's results, by exercise."""
        return {key: {each.name: each for each in team.results} for key, team in self.run(hand_ins).items()}

    def cached(self, hand_ins):
        return cached_exercises(self.course, self.release, list(self.works(hand_ins)))


def _content(code):
    if isinstance(code, list):
        cells = [{"cell_type": "code", "source": dedent(cell).lstrip("\n").splitlines(True)} for cell in code]
        return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Ours"}, *cells]}).encode()
    return code if isinstance(code, bytes) else dedent(code).lstrip("\n").encode()


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    course = Course.init(tmp_path_factory.mktemp("homework") / "course")
    (course.private / "secret").write_text("5e" * 32, encoding="ascii")
    (course.root / "challenges" / "hw.py").write_text(HOMEWORK, encoding="utf-8")
    release_challenge(course, "hw")
    return course.root


@pytest.fixture
def homework(original, tmp_path):
    return Homework(shutil.copytree(original, tmp_path / "course"))


@pytest.fixture(scope="module")
def shared_homework(original, tmp_path_factory, bubblewrap):
    return Homework(shutil.copytree(original, tmp_path_factory.mktemp("shared") / "course"))
