import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import grader.flags
from grader.cli.demo.cast import ANALYSIS, DISGUISED_ANALYSIS

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


def test_flags_reach_the_instructor_alone_and_change_no_grade(classroom, monkeypatch):
    for name, code in ("a", ANALYSIS), ("b", DISGUISED_ANALYSIS):
        classroom.write({f"{name}/predictions.csv": classroom.predictions(60), f"{name}/model.py": code})
    teams = classroom.grade()
    assert [flag.kind for flag in teams["a"].flags] == ["same-mistakes", "similar-code"]
    pages = [*classroom.root.glob("reports/**/*.html"), *classroom.root.glob("public/**/*.html")]
    telling = [page for page in pages if "same mistakes" in page.read_text(encoding="utf-8")]
    assert telling == [classroom.root / "reports" / "toy" / "index.html"]

    monkeypatch.setattr(grader.flags, "same_mistakes", lambda *_: 1 / 0)
    assert classroom.grade() == {key: replace(team, flags=team.flags[1:]) for key, team in teams.items()}
    assert any("shared mistakes failed" in notice.message for notice in classroom.last.results.attention)


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return runpy.run_path(str(BENCHMARKS / "flags.py"))


def test_a_simulated_class(benchmark):
    outcome = benchmark["Simulation"]("challenge2", seed=0, rows=300).outcome()
    assert len(outcome.planted) == 10
    assert outcome.missed == []
    assert len(outcome.wronged) <= 3
    assert outcome.tainted == []


@pytest.mark.parametrize(
    ("missed", "wronged", "tainted", "met"),
    [(2, 3, 0, True), (3, 0, 0, False), (0, 4, 0, False), (0, 0, 1, False)],
)
def test_the_benchmark_asks_for_nine_copies_in_ten(benchmark, missed, wronged, tainted, met):
    copies = [f"copy {number}" for number in range(20)]
    planted = dict.fromkeys(copies, "same-mistakes") | {"leak": "too-good"}
    outcome = benchmark["Outcome"](planted, [*copies[:missed], "leak"], ["a"] * wronged, ["b"] * tainted)
    assert benchmark["meets_the_aims"]([outcome], []) == met
