import math

import numpy as np
import pytest

from grader import Metric, metrics
from grader.model.schema import Schema
from grader.scoring.ladder import Ladder
from grader.scoring.scorer import Scorer


def for_labels(truth, rows=None):
    return Ladder(Scorer(metrics.accuracy, Schema("labels", len(truth), classes=(0, 1)), truth, rows))


def for_values(truth, baseline):
    return Ladder.around(Scorer(metrics.rmse, Schema("values", len(truth)), truth), baseline)


def wrong(count, rows=1000, start=0):
    return ((np.arange(rows) >= start) & (np.arange(rows) < start + count)).astype(int)


def test_a_majority_vote_overfits_a_plain_board_and_not_the_ladder():
    plain, laddered = [], []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        truth, uploads = rng.integers(2, size=3000), rng.integers(2, size=(400, 3000))
        ladder, rung, shown = for_labels(truth), None, []
        for upload in uploads:
            rung = ladder.climb(rung, upload)
            shown.append(ladder.score(rung))
        # A plain board tells which uploads to invert; the Ladder only which of them moved it.
        above_chance = (uploads == truth).mean(axis=1, keepdims=True) > 0.5
        moved = np.diff(shown, prepend=0.5) > 0
        for scores, votes in (
            (plain, np.where(above_chance, uploads, 1 - uploads)),
            (laddered, uploads[moved]),
        ):
            scores.append(((votes.mean(axis=0) > 0.5) == truth).mean())
    assert np.mean(plain) == pytest.approx(0.61, abs=0.012)
    assert np.mean(laddered) == pytest.approx(0.52, abs=0.012)


def test_a_gain_must_exceed_one_standard_error_of_the_paired_differences():
    ladder = for_labels(np.zeros(1000, int))
    rung = ladder.climb(None, wrong(200))
    assert ladder.score(rung) == 0.8
    # Wrong on other rows: the gains of 19 and 20 rows stand against about 19.5.
    assert ladder.climb(rung, wrong(181, start=500)) is rung
    assert ladder.score(ladder.climb(rung, wrong(180, start=500))) == 0.82
    assert ladder.score(ladder.climb(rung, wrong(198))) == 0.802
    assert ladder.climb(rung, wrong(200)) is ladder.climb(rung, wrong(300)) is rung


def test_changing_one_row_never_tells_its_label():
    for rows in range(20, 400):
        ladder = for_labels(np.zeros(rows, int))
        rung = ladder.climb(None, wrong(rows // 3, rows))
        assert ladder.climb(rung, wrong(rows // 3 - 1, rows)) is rung


def test_only_the_public_rows_are_looked_at():
    ladder = for_labels(np.zeros(1000, int), np.arange(1000) < 300)
    rung = ladder.climb(None, wrong(730, start=270))
    assert ladder.score(rung) == 0.9
    assert ladder.climb(rung, wrong(30, start=270)) is rung


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_loss_falls_and_is_rounded_in_its_own_unit(scale):
    truth = np.zeros(100)
    ladder = for_values(truth, truth + 0.9 * scale)
    rung = ladder.climb(None, truth + 0.7777 * scale)
    assert ladder.score(rung) == pytest.approx(math.sqrt(0.60) * scale)
    assert ladder.climb(rung, truth + 0.8 * scale) is rung
    assert ladder.score(ladder.climb(rung, truth + 0.5012 * scale)) == pytest.approx(0.5 * scale)


def test_wild_predictions_neither_score_nor_block_later_ones():
    truth = np.zeros(100)
    ladder = for_values(truth, truth + 1)
    assert ladder.climb(None, truth + 1e200) is None
    assert ladder.score(ladder.climb(ladder.climb(None, truth + 1e100), truth + 0.5)) == 0.5


def resampled(metric, truth):
    return Ladder(Scorer(metric, Schema(metric.takes, len(truth), classes=(0, 1)), truth))


WITHOUT_LOSSES = [metrics.f1, metrics.roc_auc, metrics.adjusted_rand]


@pytest.mark.parametrize("metric", WITHOUT_LOSSES, ids=lambda metric: metric.name)
def test_without_per_row_losses_a_gain_must_exceed_the_resamples_noise(metric):
    truth = np.arange(1000) % 2
    ladder = resampled(metric, truth)
    rung = ladder.climb(None, truth ^ wrong(200))
    assert ladder.score(rung) == pytest.approx(metric.score(truth, truth ^ wrong(200)), abs=0.0005)
    assert ladder.climb(rung, truth ^ wrong(190, start=500)) is rung
    assert ladder.score(ladder.climb(rung, truth ^ wrong(190))) > ladder.score(rung)
    assert ladder.score(ladder.climb(rung, truth ^ wrong(150, start=500))) > ladder.score(rung)


@pytest.mark.parametrize("metric", WITHOUT_LOSSES, ids=lambda metric: metric.name)
def test_without_per_row_losses_one_row_does_not_tell_its_label_either(metric):
    truth = np.arange(120) % 2
    ladder = resampled(metric, truth)
    rung = ladder.climb(None, truth ^ wrong(30, 120))
    for row in range(30):
        assert ladder.climb(rung, truth ^ wrong(30, 120) ^ wrong(1, 120, row)) is rung


def test_a_metric_that_may_not_be_resampled_never_sees_a_row_twice():
    repeats = []

    def score(truth, predictions):
        repeats.append(len(truth) - len(set(truth)))
        return float(np.abs(truth - predictions).max())

    truth = np.arange(50.0)
    metric = Metric("worst", score, higher_is_better=False, takes="values", resample=False)
    ladder = Ladder.around(Scorer(metric, Schema("values", 50), truth), truth + 5)
    assert ladder.score(ladder.climb(ladder.climb(None, truth + 5), truth + 2)) == 2
    assert set(repeats) == {0}
