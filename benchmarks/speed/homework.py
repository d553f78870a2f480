"""Homework of ten built-in exercises, and a class that hands in the same notebooks here and to nbgrader."""

import inspect
import json
import runpy
import shutil
import sys
from pathlib import Path

import nbformat
import numpy as np
from peers import Nbgrader
from timing import call, require, seconds

from grader import Exercise

PLUGIN = """\
from grader import Challenge, hookimpl
from grader.challenges.challenge0.exercises import EXERCISES as E0
from grader.challenges.challenge1.exercises import EXERCISES as E1
from grader.challenges.challenge2.exercises import EXERCISES as E2
from grader.challenges.challenge3.exercises import EXERCISES as E3
from grader.challenges.challenge4.exercises import EXERCISES as E4
from grader.challenges.challenge5.exercises import EXERCISES as E5

# Functions with one right number or array, which nbgrader can test with a plain assert.
NAMES = '''standardise_curves fourier_power empirical_rademacher finite_vc_dimension fit_polynomial
cross_validated_error inverse_distance_mean gaussian_gram symmetric_laplacian squared_diffusion_distances'''
EXERCISES = [each for each in E0 + E1 + E2 + E3 + E4 + E5 if each.name in NAMES.split()]

@hookimpl
def grader_challenges():
    return [Challenge("task", exercises=EXERCISES)]
"""
ANSWERS = Path(__file__).parents[2] / "tests/challenges/answers"
IMPORTS = "import cmath, itertools, math, statistics\nimport numpy as np"
ASSERTED_SIZES = 2, 4, 6, 8, 10


class Homework:
    def __init__(self, root: Path, teams: int) -> None:
        self.root = root
        root.mkdir()
        self.command("init")
        (plugin := root / "challenges/task.py").parent.mkdir(exist_ok=True)
        plugin.write_text(PLUGIN, encoding="utf-8")
        with (root / "course.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n[challenges.task]\nexercise_points = 10\n")
        self.command("release", "task")
        self.exercises = runpy.run_path(str(plugin))["EXERCISES"]
        self.styles = [runpy.run_path(str(ANSWERS / f"{name}.py")) for name in ("plain", "other_methods")]
        self.cells: dict[str, list[str]] = {}
        self.right: dict[str, list[bool]] = {}
        for number in range(teams):
            self._hand_in(number)

    def command(self, *arguments: str) -> None:
        call([Path(sys.executable).with_name("grade"), *arguments], self.root)

    def _hand_in(self, number: int) -> None:
        """Each function is in one of two styles, and one in ten is wrong. No two notebooks are the same."""
        rng, team = np.random.default_rng(number), f"team{number}"
        self.right[team], self.cells[team] = (rng.random(len(self.exercises)) > 0.1).tolist(), []
        for exercise, is_right in zip(self.exercises, self.right[team], strict=True):
            source = inspect.getsource(self.styles[rng.integers(2) if is_right else 0][exercise.name])
            source = source.replace(":\n", f':\n    """By {team}."""\n', 1)
            self.cells[team].append(source if is_right else source.replace("return ", "return 1 + "))
        (folder := self.root / "submissions" / team).mkdir(parents=True)
        members = f'[{{ name = "Student S{number}", id = "0{1000000 + number}" }}]'
        (folder / "team.toml").write_text(f'name = "{team}"\nmembers = {members}\n', encoding="utf-8")
        cells = map(nbformat.v4.new_code_cell, [IMPORTS, *self.cells[team]])
        nbformat.write(nbformat.v4.new_notebook(cells=list(cells)), folder / "task.ipynb")

    def grade_here(self) -> float:
        """From an empty store, with no reports and no cached runs."""
        (self.root / "private/course.sqlite").unlink(missing_ok=True)
        for folder in "private/runs", "reports", "public":
            shutil.rmtree(self.root / folder, ignore_errors=True)
        taken = seconds(self.command, "task", "submissions", "--run")
        teams = json.loads((self.root / "reports/task/results.json").read_bytes())["teams"]
        right = {team["team"]: [each["state"] == "right" for each in team["exercises"]] for team in teams}
        require(right == self.right, "The grader")
        return taken

    def grade_by(self, nbgrader: Nbgrader) -> float:
        """With five asserts per function, where we try every hidden case."""
        tests = [self._asserts(exercise) for exercise in self.exercises]
        solutions = {team: [f"{IMPORTS}\n{cell}" for cell in cells] for team, cells in self.cells.items()}
        taken, passed = nbgrader.autograde(tests, solutions)
        require(passed == self.right, "nbgrader")
        return taken

    @staticmethod
    def _asserts(exercise: Exercise) -> str:
        lines = ["from numpy import array", "from numpy.testing import assert_allclose"]
        for size in ASSERTED_SIZES:
            inputs = exercise.cases(np.random.default_rng(size), size)
            expected = np.asarray(exercise.solution(*inputs)).tolist()
            lines.append(f"assert_allclose({exercise.name}(*{inputs!r}), {expected!r}, 1e-5, 1e-6)")
        return "\n".join(lines)
