"""Unseeded code is judged by its runs with other seeds."""

import numpy as np
import pytest

from grader import Schema, metrics
from grader.model.results import RunResult
from grader.runs import cached
from grader.runs.job import SandboxError
from grader.runs.outputs import Output, differing_rows
from grader.runs.runner import Runner
from grader.runs.spread import SEEDS, is_within_noise, is_within_spread, next_seeds
from grader.runs.summary import RunSummary
from grader.runs.verdict import judge, judge_seeds
from grader.scoring.scorer import Estimate, Scorer

LUCK = "import random\nweight = {}\nnp.savetxt('predictions.csv', X[:, 0] + weight * X[:, 1] > 0)\n"
SOMETIMES_GOOD = LUCK.format("0.8 if random.random() < 0.3 else -1")
"""Its weight is good with seed 1, and not with seeds 0 and 2."""


@pytest.fixture
def seeds(monkeypatch, bubblewrap):
    """The seeds of the jobs that are really run."""
    jobs, run = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda self, job: jobs.append(job.seed) or run(self, job))
    return jobs


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("law", ["normal", "exponential", "standard_cauchy"])
def test_few_honest_scores_are_doubted_even_without_noise(law, sign):
    draws = getattr(np.random.default_rng(0), law)(size=(4000, SEEDS + 1)).tolist()
    doubted = np.mean([not is_within_spread(runs, Estimate(own, 0), sign) for own, *runs in draws])
    # One in 51 beats all runs. With these long tails, up to one in 100 more is far below them.
    assert 0.01 < doubted < {"standard_cauchy": 0.035}.get(law, 0.027)


def test_scattered_runs_buy_no_better_score():
    claimed = Estimate(0.9, 0.01)
    assert is_within_spread([0.1, None, 0.895], claimed, 1)
    assert not is_within_spread([-1e9, 0.1, None, 0.88], claimed, 1)
    assert not is_within_spread([None], claimed, 1)


def test_a_worse_score_may_lie_as_far_out_as_the_runs_are_apart():
    assert is_within_spread([2, 3], Estimate(3.9, 0.01), -1)
    assert not is_within_spread([2, 3], Estimate(4.1, 0.01), -1)


def test_one_absurd_prediction_is_no_noise():
    truth, errors = np.random.default_rng(0).normal(size=(2, 500))
    scorer = Scorer(metrics.rmse, Schema("values", 500), truth)
    absurd = truth + errors + 1e9 * (np.arange(500) == 0)
    assert not is_within_noise(scorer.estimate(absurd), scorer.estimate(truth + 0.1 * errors), scorer)


def test_rows_of_every_kind_are_compared():
    assert differing_rows(np.array([[1.0, 2], [3, 4]]), np.array([[1.0, 2], [0, 0]])) == 1
    truth = np.array([f"word {n}" for n in range(200)], dtype=object)
    scorer = Scorer(metrics.exact_match, Schema("text", 200), truth)
    half = np.where(np.arange(200) < 100, truth, "")
    first = judge(RunSummary("reproduced", output=Output("p", half)), RunResult("reproduced"), truth, scorer)
    assert judge_seeds(first, [0.4, 1.0], {1, 2}, truth, scorer).result.outcome == "reproduced"
    assert (
        "in 100 of 200 rows" in judge_seeds(first, [0.5, 0.5], {0}, truth, scorer).result.problems[0].message
    )


def test_the_rounds_end():
    assert [len(next_seeds(tried)) for tried in (1, 3, 24, SEEDS)] == [2, 3, 26, 0]


def test_a_lucky_hand_in_is_reproduced_and_the_score_stays_the_first_runs(team, seeds):
    work = team.work("a", team.READ + SOMETIMES_GOOD)
    found = team.rerun(work, fresh=True)["a"]
    assert found.result.outcome == "reproduced"
    assert found.predictions.tolist() == (team.X[:, 0] - team.X[:, 1] > 0).tolist()
    assert found.result.score == np.mean(found.predictions == team.release.truth)
    assert found.flags == ()
    assert sorted(seeds) == [0, 1, 1, 2]
    assert team.rerun(work, fresh=True)["a"].result == found.result
    assert len(seeds) == 4


@pytest.mark.parametrize(
    ("weight", "runs"),
    [("-1", 3), ("random.seed(0) or -1 - random.random()", 3), ("-1 + 0 * random.random()", 6)],
)
def test_only_code_that_draws_on_its_seed_gets_all_rounds(team, seeds, monkeypatch, weight, runs):
    monkeypatch.setattr("grader.runs.spread.ROUNDS", (3, 6))
    assert team.rerun(team.work("a", team.READ + LUCK.format(weight)))["a"].result.outcome == "differs"
    assert sorted(seeds) == list(range(runs))


def test_nobody_is_doubted_before_all_seeds_have_run(team, seeds, monkeypatch):
    def fail_later(self, job):
        if job.seed == 1:
            raise SandboxError("Out of namespaces.")
        return run(self, job)

    run, work = Runner.run, team.work("a", team.READ + SOMETIMES_GOOD)
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "run", fail_later)
        assert team.rerun(work)["a"].undecided
    assert cached(team.course, team.release, [work]) == {}
    assert team.rerun(work)["a"].result.outcome == "reproduced"
    assert seeds.count(0) == 1
