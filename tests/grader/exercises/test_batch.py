from dataclasses import replace

import pytest

from grader import release_challenge
from grader.runs.job import Folder, SandboxError
from grader.runs.runner import Runner

pytestmark = pytest.mark.usefixtures("bubblewrap")
CODE = """
import numpy as np
def variance(x): return ((x - x.mean()) ** 2).mean()
def nearest(X, y, point): return y[np.linalg.norm(X - point, axis=1).argmin()]
"""


@pytest.fixture
def called(monkeypatch):
    """The names of the functions that reach the sandbox."""
    names, run = [], Runner.run

    def noting(runner, job):
        names.extend(call["name"] for call in job.steps[0].arguments["calls"])
        return run(runner, job)

    monkeypatch.setattr(Runner, "run", noting)
    return names


def test_only_changed_code_and_corrected_exercises_run_again(homework, called):
    assert homework.cached({"a": CODE, "idle": "x = 1"}).keys() == {"idle"}
    first = homework.run({"a": CODE})
    called.clear()
    assert homework.run({"a": CODE}) == first
    assert homework.cached({"a": CODE, "edited": CODE + "#"}) == first
    assert called == []

    before = homework.release.id
    homework.edit("(len(x) - 1)", "len(x)")
    homework.edit('mistakes={"Divides by n": np.var}, ', "")
    assert "differs from its release in: the exercise variance." in str(
        release_challenge(homework.course, "hw").problems[0]
    )
    assert homework.cached({"a": CODE}) == first
    release_challenge(homework.course, "hw", replace=True)
    assert homework.release.id != before
    assert homework.cached({"a": CODE}) == {}
    assert homework.grade({"a": CODE})["a"]["variance"].state == "right"
    assert called == ["variance"]


def test_grading_needs_no_plugin(homework):
    homework.plugin.unlink()
    code = "def orthogonal(v): return [v[1] / (v @ v) ** 0.5, -v[0] / (v @ v) ** 0.5]"
    assert homework.grade({"a": code})["a"]["orthogonal"].state == "right"


def test_a_failure_of_the_sandbox_is_no_grade_and_is_not_kept(homework, monkeypatch):
    def broken(runner, job):
        raise SandboxError("The disk is gone.")

    monkeypatch.setattr(Runner, "run", broken)
    found = homework.run({"a": CODE, "idle": "x = 1"})
    assert found["a"].undecided
    assert found["a"].results == ()
    assert "The disk is gone." in found["a"].attention[0].message
    assert not found["idle"].undecided
    assert homework.cached({"a": CODE}) == {}


def test_a_failure_before_the_teams_code_starts_is_no_grade(homework, monkeypatch):
    run = Runner.run
    monkeypatch.setattr(Runner, "run", lambda runner, job: run(replace(runner, data=Folder()), job))
    found = homework.run({"a": CODE})["a"]
    assert found.undecided
    assert "FileNotFoundError" in found.attention[0].message


def test_a_redraw_gives_other_hidden_cases(homework):
    before = homework.release.read("exercises/1.json")
    release_challenge(homework.course, "hw", replace=True, redraw=True)
    assert homework.release.read("exercises/1.json") != before
