import numpy as np
import pytest
from grader.challenges.challenge5 import grader_challenges
from grader.challenges.challenge5.surface import Side
from scipy.spatial import KDTree

from grader import Seeds

(CHALLENGE,) = grader_challenges()
score = CHALLENGE.metric.score
TRUTH = np.random.default_rng(0).random((300, 2))


@pytest.mark.parametrize("seed", range(10))
def test_without_ties_the_score_is_the_overlap_of_the_ten_nearest(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((rng.integers(12, 300), 2))
    embedding = truth + rng.normal(0, rng.uniform(0, 0.2), truth.shape)
    before, after = (KDTree(points).query(points, 11)[1][:, 1:] for points in (truth, embedding))
    assert score(truth, embedding) == pytest.approx(np.mean(list(map(np.isin, before, after))))


@pytest.mark.parametrize("scale", [1, -3, 1e-300, 1e307])
def test_moving_turning_and_scaling_change_nothing(scale):
    assert score(TRUTH, (TRUTH @ [[0.6, 0.8], [0.8, -0.6]] + 2) * scale) == 1


def test_one_wild_point_costs_only_its_own_neighbourhood():
    assert score(TRUTH, np.vstack([TRUTH[:-1], [1e200, 0]])) > 0.99


@pytest.mark.parametrize("piles", [np.zeros_like(TRUTH), np.ones_like(TRUTH), np.floor(TRUTH * 3)])
def test_piling_points_up_earns_nothing(piles):
    assert score(TRUTH, piles) == 0


@pytest.mark.parametrize("cells", [5, 10, 30])
def test_ties_never_beat_breaking_them_at_random_and_row_order_is_irrelevant(cells):
    rng = np.random.default_rng(cells)
    coarse, order = np.floor(TRUTH * cells), rng.permutation(len(TRUTH))
    assert score(TRUTH, coarse) == score(TRUTH[order], coarse[order])
    assert score(TRUTH, coarse) < score(TRUTH, coarse + rng.normal(0, 1e-6, coarse.shape))


def test_the_report_counts_every_point_and_adds_up_to_the_score():
    (diagnostic,), squashed = CHALLENGE.diagnostics, TRUTH * [1, 0.1]
    points = diagnostic(TRUTH, squashed).values
    assert sum(points) == len(TRUTH)
    assert np.average(np.arange(11), weights=points) / 10 == pytest.approx(score(TRUTH, squashed))


def test_a_side_is_curled_without_stretching():
    points, tangents = Side(2, 0.1, 0.35).trace(np.linspace(0, 2, 20_001))
    assert np.abs(tangents) == pytest.approx(1)
    assert np.diff(points) / 1e-4 == pytest.approx(tangents[:-1], abs=1e-3)


def test_chance_is_far_below_the_baseline_and_stretching_it_does_not_pass():
    data = CHALLENGE.load(Seeds(b"sheet"))
    projection = CHALLENGE.reference(None, None, data.X_test)
    baseline = score(data.y_test, projection)
    assert score(data.y_test, data.y_spare) < baseline / 20
    assert all(score(data.y_test, projection * [1, by]) < baseline + CHALLENGE.margin for by in (1.5, 2, 4))
    assert 0.85 < score(data.y_test, data.y_ideal) < 0.95
