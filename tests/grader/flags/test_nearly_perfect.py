import numpy as np
import pytest

from grader import metrics

TRUTH = np.arange(600) % 2
MOST = "Most teams score nearly perfectly. Either the table is easy, or its labels have leaked."


def wrong(count, seed=0):
    return TRUTH ^ (np.random.default_rng(seed).permutation(len(TRUTH)) < count)


@pytest.fixture
def on_a_table(flags_of):
    def flagged(mistakes, baseline=120, **options):
        teams = {f"t{seed}": (wrong(count, seed), None) for seed, count in enumerate(mistakes)}
        return set(flags_of(teams, TRUTH, wrong(baseline, 99), **{"generated": False} | options))

    return flagged


@pytest.mark.parametrize(
    ("mistakes", "flagged"),
    [
        ([0], {"t0"}),
        ([20, 30], {"t0"}),
        ([0, 10, 90, 100, 110, 600], {"t0", "t1"}),
        ([12, 28, 30, 30, 32], set()),
    ],
)
def test_far_closer_to_perfect_than_the_baseline_and_the_class(on_a_table, mistakes, flagged):
    assert on_a_table(mistakes) == flagged


def test_generated_data_may_be_learnt_perfectly(on_a_table):
    assert on_a_table([0], generated=True) == set()


def test_a_named_baseline_shows_what_can_be_learnt(on_a_table):
    assert on_a_table([0, 10], named={"strong": 0.98}) == {"t0"}


@pytest.mark.parametrize(("baseline", "flagged"), [(0, set()), (5, set()), (7, {"t0"})])
def test_luck_can_avoid_a_few_mistakes(on_a_table, baseline, flagged):
    assert on_a_table([0], baseline) == flagged


def test_a_nearly_perfect_class_gets_one_warning(on_a_table):
    assert on_a_table([0, 1, 2, 3, 3, 100], warnings=[MOST]) == set()


@pytest.mark.parametrize(
    ("metric", "right", "schema"),
    [
        (metrics.rmse, TRUTH, {}),
        (metrics.r2, TRUTH, {}),
        (metrics.roc_auc, TRUTH, {"classes": (0, 1)}),
        (metrics.log_loss, np.eye(3)[TRUTH], {"classes": (0, 1, 2)}),
    ],
)
def test_numbers_and_probabilities(flags_of, metric, right, schema):
    rng = np.random.default_rng(0)
    leak, honest, baseline = (np.abs(right - size * rng.random(right.shape)) for size in (0.02, 0.7, 0.8))
    teams = {"leak": (leak, None), "honest": (honest, None)}
    flags = flags_of(teams, TRUTH, baseline, metric, generated=False, **schema)
    assert {key: flag.kind for key, (flag,) in flags.items()} == {"leak": "too-good"}
