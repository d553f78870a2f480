"""The same class in ramp-workflow and nbgrader. Neither reads a bare prediction file, so a stub loads it."""

import shutil
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import nbformat
import numpy as np
from ours import SCRIPT, OurCourse, strength
from timing import call, require, seconds

RAMP_PROBLEM = """\
import numpy as np
import pandas as pd
import rampwf as rw

problem_title = "challenge1"
Predictions = rw.prediction_types.make_multiclass(label_names=[0, 1])
workflow = rw.workflows.Classifier()
score_types = [rw.score_types.Accuracy(name="acc", precision=4)]

def get_cv(X, y):
    return [(np.arange(len(y)), np.arange(10))]  # One fit per team, as in the others.

def get_train_data(path="."):
    table = pd.read_csv("data_train_db.csv")
    return table.drop(columns="Running").to_numpy(), table["Running"].to_numpy()

def get_test_data(path="."):
    return pd.read_csv("data_test_db.csv").drop(columns="Running").to_numpy(), np.load("truth.npy")
"""
RAMP_MODEL = """\
from sklearn.linear_model import LogisticRegression

def Classifier():
    return LogisticRegression(C={strength}, max_iter=200)
"""
RAMP_STUB = """\
import numpy as np

class Classifier:
    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return np.eye(2)[np.loadtxt({path!r}).astype(int)][: len(X)]
"""
NBGRADER_TEST = """\
import numpy as np
assert np.mean(np.loadtxt("predictions.csv") == np.load("truth.npy")) > 0.5
"""


def install(environments: Path, package: str, release: str) -> Path:
    """With our own versions of the libraries that the teams use. Returns the folder of its commands."""
    folder = environments / package
    if not (folder / "installed").exists():
        call([sys.executable, "-m", "venv", "--clear", folder], Path.cwd())
        shared = [f"{name}=={version(name)}" for name in ("numpy", "pandas", "scikit-learn")]
        call([folder / "bin/pip", "install", f"{package}=={release}", *shared], folder)
        (folder / "installed").touch()
    return folder / "bin"


def copy_data(course: OurCourse, folder: Path) -> None:
    folder.mkdir(parents=True)
    for name in "data_train_db.csv", "data_test_db.csv":
        shutil.copy(course.release.handout.folder / name, folder)
    np.save(folder / "truth.npy", course.release.truth)


class Ramp:
    def __init__(self, scratch: Path, environments: Path, course: OurCourse) -> None:
        self.bin, self.kit, self.course = (
            install(environments, "ramp-workflow", "0.7.0"),
            scratch / "kit",
            course,
        )
        copy_data(course, self.kit)
        (self.kit / "problem.py").write_text(RAMP_PROBLEM, encoding="utf-8")

    def timer(self, *, code: bool) -> Callable[[], float]:
        """Sets the class up and tries it. Returns what times a grading."""
        shutil.rmtree(self.kit / "submissions", ignore_errors=True)
        for number, team in enumerate(self.course.teams):
            (folder := self.kit / "submissions" / team.name).mkdir(parents=True)
            source = RAMP_MODEL if code else RAMP_STUB
            text = source.format(strength=strength(number), path=str(team / "predictions.csv"))
            (folder / "classifier.py").write_text(text, encoding="utf-8")
        command = [self.bin / "ramp-test", "--submission", "ALL"]
        require(call(command, self.kit)[0].count("Bagged scores") == len(self.course.teams), "RAMP")
        return lambda: seconds(call, command, self.kit)


class Nbgrader:
    """Only `autograde` is timed; its feedback pages would take longer still."""

    def __init__(self, scratch: Path, environments: Path) -> None:
        self.command = install(environments, "nbgrader", "0.9.6") / "nbgrader"
        self.root = scratch / "nbgrader-course"

    def grade(self, course: OurCourse, *, code: bool) -> float:
        """Scores the class's predictions, which its `code` makes first if it is given."""
        shutil.rmtree(self.root, ignore_errors=True)
        copy_data(course, self.root / "source/task")
        solutions = {}
        for number, team in enumerate(course.teams):
            (folder := self.root / "submitted" / team.name / "task").mkdir(parents=True)
            solutions[team.name] = [SCRIPT.format(strength=strength(number)) if code else "pass"]
            if not code:
                shutil.copy(team / "predictions.csv", folder)
        taken, passed = self.autograde([NBGRADER_TEST], solutions)
        require(passed == {team: [True] for team in solutions}, "nbgrader")
        return taken

    def autograde(
        self, tests: list[str], solutions: dict[str, list[str]]
    ) -> tuple[float, dict[str, list[bool]]]:
        """Takes each team's cell for each test. Returns the seconds, and which tests each team passes."""
        course_id = "--CourseDirectory.course_id=ml"
        self._write(self.root / "source/task", ["pass"] * len(tests), tests)
        call([self.command, "generate_assignment", "task", course_id], self.root)
        for team, cells in solutions.items():
            self._write(self.root / "submitted" / team / "task", cells, tests)
        taken = seconds(call, [self.command, "autograde", "task", "--force", course_id], self.root)
        books = {
            team: nbformat.read(self.root / f"autograded/{team}/task/task.ipynb", 4) for team in solutions
        }
        return taken, {
            team: [bool(test.execution_count and not test.outputs) for test in book.cells[1::2]]
            for team, book in books.items()
        }

    def _write(self, folder: Path, solutions: list[str], tests: list[str]) -> None:
        def cell(source: str, name: str, is_test: bool) -> nbformat.NotebookNode:
            marks = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
            marks |= {"grade_id": name, "schema_version": 3} | ({"points": 1} if is_test else {})
            return nbformat.v4.new_code_cell(source, metadata={"nbgrader": marks})

        cells = []
        for number, (solution, test) in enumerate(zip(solutions, tests, strict=True)):
            cells += [cell(solution, f"work{number}", False), cell(test, f"score{number}", True)]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        folder.mkdir(parents=True, exist_ok=True)
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "task.ipynb"
        )
