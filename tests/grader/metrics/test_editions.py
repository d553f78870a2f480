"""A stored release keeps one root for all columns of its RMSE.

The first edition wrote two-columns-format-1.zip. It holds a live challenge `pair` with RMSE, and `wrapped`,
whose own metric calls RMSE. Both have two columns of unlike size, and one graded team.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import root_mean_squared_error

from grader import Course
from grader.course.release import Release
from grader.registry import Registry
from grader.runs.holdout import hold_out
from grader.scoring.ladder import Ladder

NAMES = "pair", "wrapped"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures/two-columns-format-1.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)


def figures(name):
    results = json.loads(Path("reports", name, "results.json").read_bytes())
    (team,) = results["teams"]
    own = [team[key] for key in ("status", "score", "interval", "versus_baseline", "public_score")]
    return [results[key] for key in ("baseline", "baseline_interval", "pass_mark")], own


@pytest.mark.parametrize("name", NAMES)
def test_grading_gives_the_same_figures(stored, grade, name):
    then = figures(name)
    assert grade(name).exit_code == 0
    assert figures(name) == then


@pytest.mark.parametrize("name", NAMES)
def test_corrections_keep_the_formula_and_the_pass_mark(stored, grade, name):
    then = figures(name)
    assert "pass mark" not in grade("release", name).output
    for size in 2, 3:
        Path("course.toml").write_text(f"[challenges.{name}]\nmax_team_size = {size}\n", encoding="utf-8")
        assert "Changed:" in grade("release", name, "--replace").output
    assert grade(name).exit_code == 0
    assert figures(name) == then


def test_new_test_rows_bring_the_new_formula_for_the_pass_mark_and_the_scores(stored, grade):
    assert grade("release", "pair", "--replace", "--redraw").exit_code == 0
    release = Release.open(stored, "pair")
    truth, baseline = (each[release.scored_rows] for each in (release.truth, release.baseline_predictions))
    expected = pytest.approx(root_mean_squared_error(truth, baseline))
    assert release.handout.manifest.baseline == expected
    assert release.scorer(Registry(stored.root)).score(release.baseline_predictions) == expected


def test_the_board_and_the_forecast_of_validate_take_one_root(stored):
    release = Release.open(stored, "pair")
    ladder = Ladder.around(release.public_scorer(Registry(stored.root)), release.baseline_predictions)
    assert ladder.score(ladder.climb(None, release.truth + np.array([1, 7]))) == 5
    files = {name: release.read(f"handout/{name}") for name in ("train.csv", "test.csv")}
    held_back = hold_out(files, release.handout.manifest).scorer
    assert held_back.score(held_back.truth + np.array([1, 7])) == 5
