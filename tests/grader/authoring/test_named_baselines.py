"""Named baselines, a pass mark from course.toml, and the figures on the public rows."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from grader import Course, GraderError, Seeds, metrics, release_challenge
from grader.authoring.draft import prepare
from grader.course.release import Release
from grader.model.settings import Rules
from grader.registry import Registry

STRONG = """
def nearly_both(X_train, y_train, X_test):
    return (X_test[:, 0] + 0.7 * X_test[:, 1] > 0).astype(int)
"""


def name_baselines(course, baselines):
    path = course.root / "challenges/toy.py"
    text = path.read_text(encoding="utf-8").replace("quiz)]", f"quiz, baselines={baselines})]")
    path.write_text(text + STRONG, encoding="utf-8")


def toy_challenge(course, **fields):
    return replace(Registry(course.root).challenge("toy"), **fields)


def test_each_is_scored_on_both_sets_of_rows_and_stays_private(toy):
    name_baselines(toy, '{"strong": nearly_both}')
    release = release_challenge(toy, "toy", replace=True, live=True).release
    manifest, test = release.handout.manifest, pd.read_csv(toy.handout("toy") / "test.csv")
    right = (test.x1 + 0.7 * test.x2 > 0) == release.truth
    assert manifest.baselines == {"strong": pytest.approx(right[release.scored_rows].mean())}
    assert manifest.public_baselines == {"strong": pytest.approx(right[release.public_rows].mean())}
    public = ((test.x1 > 0) == release.truth)[release.public_rows].mean()
    assert manifest.public_baseline == pytest.approx(public)
    assert manifest.public_pass_mark == pytest.approx(public + release.record.margin, abs=5e-5)
    with zipfile.ZipFile(toy.root / "handouts/toy.zip") as archive:
        assert len(archive.namelist()) == 9
        assert not any(b"nearly_both" in archive.read(name) for name in archive.namelist())


def test_without_a_live_board_there_are_no_public_figures(toy):
    release = Release.open(toy, "toy")
    assert release.handout.manifest.public_baseline is None
    assert release.public_figures(Registry(toy.root)) is None


def test_an_older_live_release_gets_its_public_figures_from_the_stored_baseline(toy):
    release = release_challenge(toy, "toy", replace=True, live=True).release
    older = Release.open(toy, "toy")
    manifest = replace(release.handout.manifest, public_baseline=None, public_pass_mark=None)
    vars(older)["handout"] = replace(release.handout, manifest=manifest)
    figures = older.public_figures(Registry(toy.root))
    assert figures == release.public_figures(Registry(toy.root))
    assert older.public_figures(Registry(toy.root)) is figures


def test_an_estimator_is_seeded(toy):
    challenge = toy_challenge(toy, notebook="pass", baselines={"trees": ExtraTreesClassifier(2)})
    first, second = (prepare(challenge, Seeds(b"a"), Registry()).named_predictions for _ in range(2))
    assert np.array_equal(first["trees"], second["trees"])


@pytest.mark.parametrize(
    "name", ["pass_mark", "Pass mark", "BEST", "baseline", "0.7", "0,7", "70%", "1e-3", "", 3]
)
def test_names_that_a_scale_would_misread(toy, name):
    with pytest.raises(GraderError, match="cannot be named"):
        toy_challenge(toy, baselines={name: len})


def test_a_name_may_begin_with_a_digit(toy):
    assert list(toy_challenge(toy, baselines={"3-NN": len}).baselines) == ["3-NN"]


def test_check_shows_the_scores_and_warns_of_useless_ones(toy, grade):
    perfect = "lambda X, y, T: 1 * (T[:, 0] + T[:, 1] > 0)"
    name_baselines(toy, f'{{"strong": nearly_both, "same": first_column, "oracle": {perfect}}}')
    lines = grade("check", "toy", "--no-notebook").output.splitlines()
    assert any(line.startswith("The baseline 'strong' has 0.9") for line in lines)
    assert any("'same' scores" in line and "does not beat the pass mark" in line for line in lines)
    assert any("'oracle' scores 1, which nobody can beat" in line for line in lines)
    assert not any("'strong' scores" in line for line in lines)


def test_a_file_for_one_table_must_predict_the_handouts_rows(course, grade):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=400).round(4)})
    table.assign(y=(table.x**2 + rng.normal(0, 0.3, 400) + 2 * table.x).round(4)).to_csv(
        "all.csv", index=False
    )
    grade("new", "bowl", "--data", "all.csv", "--target", "y", "--metric", "rmse")
    release_challenge(course, "bowl")
    toml = Path("challenges/bowl.toml")
    named = 'baselines = { strong = "../strong.csv", weak = "stump" }\n'
    toml.write_text(named + toml.read_text(encoding="utf-8"), encoding="utf-8")
    (table.x**2).to_csv("strong.csv", index=False, header=["y"])
    assert "predict the handout's test.csv" in grade("release", "bowl", "--replace").output
    test = pd.read_csv("handouts/bowl/test.csv")
    predicted = test.x**2 + 2 * test.x
    predicted.to_csv("strong.csv", header=["y"], sep=";", decimal=",")
    release = release_challenge(course, "bowl", replace=True).release
    scores = json.loads(Path("handouts/bowl/manifest.json").read_bytes())["baselines"]
    assert scores["strong"] == pytest.approx(np.sqrt(np.mean((predicted - release.truth) ** 2)))
    assert scores["weak"] > scores["strong"]


def test_a_given_pass_mark_needs_no_margin(toy):
    challenge = toy_challenge(toy, metric=replace(metrics.accuracy, resample=False))
    manifest = prepare(challenge, Seeds(b"a"), Registry(), rules=Rules(pass_mark=0.9), live=True).manifest
    assert manifest.pass_mark == 0.9
    assert manifest.public_pass_mark == 0.9


@pytest.mark.parametrize(("mark", "words"), [(1, "Nobody can pass"), (0.2, "The same answer for every row")])
def test_the_checks_judge_a_given_pass_mark(classroom, mark, words):
    classroom.configure(f"pass_mark = {mark}")
    with pytest.raises(GraderError, match=f"{words}.*Change `pass_mark`"):
        release_challenge(Course(classroom.root), "toy", replace=True)
