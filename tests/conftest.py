import os

# Before NumPy loads: the tests run side by side, and threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import shutil

import pytest
from click.testing import CliRunner

import grader
from grader import Course, release_challenge
from grader.cli import main
from grader.course.release import Release
from grader.quiz import answers_text, sheet_of, solutions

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


class Classroom:
    """Writes hand-ins for the toy challenge, and grades them."""

    def __init__(self, course):
        self.root, self.release = course.root, Release.open(course, "toy")
        self.submissions = course.root / "submissions"
        self.submissions.mkdir()

    def predictions(self, wrong=0):
        """The text of a file whose first `wrong` rows are wrong: each costs 0.0025."""
        labels = self.release.truth.copy()
        labels[:wrong] = 1 - labels[:wrong]
        return "".join(f"{label}\n" for label in labels)

    def team(self, name, *ids):
        members = ", ".join(f'{{ name = "Student {id}", id = "{id}" }}' for id in ids)
        return f"name = '{name}'\nmembers = [{members}]\n"

    def answers(self, student_id):
        public = self.release.handout.quiz
        sheet = sheet_of(student_id, public)
        solved = solutions(sheet, public, self.release.quiz_keys)
        return answers_text(sheet, public, {question.name: question.answer for question in solved})

    def write(self, files):
        for name, content in files.items():
            path = self.submissions / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def configure(self, text):
        settings = f'time_zone = "Europe/Vienna"\n[challenges.toy]\n{text}\n'
        (self.root / "course.toml").write_text(settings, encoding="utf-8")

    def roster(self, text):
        (self.root / "roster.csv").write_text(text, encoding="utf-8")

    def grade(self, *paths, **options):
        """The teams by key. The whole run is kept as `last`."""
        self.last = grader.grade(Course(self.root), "toy", paths or [self.submissions], **options)
        return {team.key: team for team in self.last.results.teams}


@pytest.fixture
def classroom(toy):
    return Classroom(toy)
