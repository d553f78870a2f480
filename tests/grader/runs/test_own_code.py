import io
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

from grader import File, GraderError, Layout, Schema
from grader.course.data_files import npy
from grader.model.handout import Handout
from grader.model.results import MetricInfo
from grader.runs import run_own_code
from grader.runs.holdout import hold_out


@pytest.fixture
def handout(toy, tmp_path, monkeypatch):
    """On a team's computer, far from the course."""
    folder = shutil.copytree(toy.handout("toy"), tmp_path / "laptop")
    monkeypatch.chdir(folder)
    return Handout.open(folder)


def said(handout, code, sandbox=False):
    return "\n".join(map(str, run_own_code([File.of("model.py", code.encode())], handout, sandbox)))


def test_a_forecast_needs_no_sandbox(handout, team, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "You are likely to pass" in said(handout, team.HONEST)
    assert "unlikely to pass" in said(handout, team.HONEST.replace("> 0", "< 0"))
    with pytest.raises(GraderError, match="only in a sandbox"):
        said(handout, team.HONEST, sandbox=True)


def test_the_sandbox_gives_the_same_forecast(bubblewrap, handout, team, monkeypatch):
    protected = said(handout, team.HONEST, sandbox=True)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert protected == said(handout, team.HONEST)


def test_the_teams_own_files_are_neither_read_nor_overwritten(handout, team, grade):
    np.savetxt("predictions.csv", team.honest)
    code = team.HONEST + "import os\nos.remove('predictions.csv')\n" + team.HONEST
    for name in "test.csv", "predictions.csv":
        code = code.replace(repr(name), repr(str(handout.folder / name)))
    (handout.folder / "model.py").write_text(code, encoding="utf-8")
    before = {path: path.read_bytes() for path in handout.folder.iterdir()}
    result = grade("validate", "--run")
    assert (result.exit_code, "You are likely to pass" in result.output) == (0, True), result.output
    assert {path: path.read_bytes() for path in handout.folder.iterdir()} == before


def test_a_close_case_is_measured_against_the_baseline_of(handout, team):
    copy = said(handout, team.HONEST.replace("0.8", "0"))
    assert "the baseline reaches" in copy
    assert "You are unlikely to pass" in copy


def test_errors_are_told(handout, team):
    assert "model.py:2: The code stopped with NameError" in said(handout, "\nundefined")
    assert "Install it here" in said(handout, "import no_such_boost")
    counting = "assert len(open('train.csv').readlines()) == 201\n" + team.HONEST
    assert "With some training rows held back, the code fails" in said(handout, counting)
    assert "no program in Python or R" in run_own_code([], handout, False)[0].message
    (handout.folder / "train.csv").write_bytes(b"x1;x2")
    with pytest.raises(GraderError, match="Take it from the handout again"):
        said(handout, team.HONEST)


def test_arrays_with_a_file_of_labels(handout):
    labels = (np.arange(100) < 8).astype(int)
    manifest = replace(
        handout.manifest,
        layout=Layout("train.npy", "test.npy", "labels.csv"),
        schema=Schema("labels", 60, classes=("none", "planet")),
    )
    written = "".join(("none\n", "planet\n")[label] for label in labels).encode()
    files = {"train.npy": npy(np.arange(100)), "test.npy": npy(np.zeros(60)), "labels.csv": written}
    holdout = hold_out(files, manifest)
    train, test = (np.load(io.BytesIO(holdout.files[name])) for name in ("train.npy", "test.npy"))
    assert (len(train), len(test), set(train) & set(test)) == (75, 60, set())
    assert holdout.files["labels.csv"].count(b"planet") == 6
    assert np.array_equal(holdout.scorer.truth, labels[test[:25]])


def test_a_table_keeps_its_ids_and_placeholder(handout):
    manifest = replace(
        handout.manifest,
        metric=MetricInfo("rmse", False),
        pass_mark=1,
        schema=Schema("values", 3, "y", id_column="id"),
    )
    train = "y,id,x\n" + "".join(f"{2 * n}.5,{n},{n}\n" for n in range(8))
    files = {"train.csv": train.encode(), "test.csv": b"y,id,x\n-20,a,0\n-20,b,0\n-20,c,0\n"}
    holdout = hold_out(files, manifest)
    rows = [line.split(",") for line in holdout.files["test.csv"].decode().splitlines()[1:]]
    assert [row[:2] for row in rows] == [["-20", name] for name in "abc"]
    perfect = np.array([2 * int(row[2]) + 0.5 for row in rows])
    assert "are likely" in holdout.forecast(perfect, lambda: None).message
    assert "unlikely" in holdout.forecast(perfect + 2, lambda: None).message
    assert hold_out(files, replace(manifest, builtin_metric=False)) is None


def test_training_rows_without_labels_give_no_forecast(handout):
    files = dict.fromkeys(("train.csv", "test.csv"), b"x1\n" + b"0.5\n" * 40)
    assert hold_out(files, handout.manifest) is None


@pytest.mark.parametrize("form", ["2030-01-{:02}", "{}.1.2030", "1/{}/2030 06:00", "{}"])
def test_a_forecast_holds_back_its_latest_rows(handout, form):
    def table(days):
        return ("day,shop,y\n" + "".join(f"{form.format(n)},{s},{n}\n" for s in "ab" for n in days)).encode()

    files = {
        "train.csv": table(np.random.default_rng(0).permutation(20) + 1),
        "test.csv": table(range(21, 30)),
    }
    manifest = replace(handout.manifest, metric=MetricInfo("rmse", False), schema=Schema("values", 18, "y"))
    assert sorted(hold_out(files, manifest).scorer.truth) == sorted(2 * [16, 17, 18, 19, 20])


def test_a_forecast_whose_times_are_its_ids_gets_no_estimate(handout):
    train = "day,y\n" + "".join(f"2030-01-{n:02},{n}\n" for n in range(1, 21))
    files = {"train.csv": train.encode(), "test.csv": b"day\n2030-02-01\n2030-02-02\n2030-02-03\n"}
    schema = Schema("values", 3, "y", id_column="day")
    assert hold_out(files, replace(handout.manifest, metric=MetricInfo("rmse", False), schema=schema)) is None
