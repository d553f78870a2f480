"""Intervals, comparisons and the Ladder for every metric, and for more rows than are worth bootstrapping."""

import math
from dataclasses import replace

import numpy as np
import pytest

from grader import Metric, Schema, metrics
from grader.scoring import scorer as scoring
from grader.scoring.ladder import Ladder
from grader.scoring.scorer import Scorer, spread_of

WITH_INTERVALS = [
    *(metric for metric in metrics.BUILT_IN.values() if metric.resample),
    *(metrics.map_at(3), metrics.ndcg_at(3)),
]
FORMS = {"labels": [2, 4, (3,)], "probabilities": [2, 4, (3,)], "values": [(), (3,)]}
CASES = [
    pytest.param(metric, form, id=f"{metric.name}-{form}")
    for metric in WITH_INTERVALS
    for form in FORMS.get(metric.takes, [4])
    if (metric.name, form) != ("f1", 4)
]


def task(metric, form, rows, seed=0):
    """Return a scorer, a weak team's predictions and a strong one's. `form` is classes, or targets."""
    rng = np.random.default_rng(seed)
    classes, shape = (2, (rows, *form)) if isinstance(form, tuple) else (form, (rows,))
    if metric.takes == "values":
        truth = rng.uniform(2, 5, shape)
        weak, strong = (truth + rng.uniform(-size, size, shape) for size in (2, 1))
        return Scorer(metric, Schema("values", rows), truth), weak, strong
    truth = rng.binomial(classes - 1, 0.35, shape)
    odds = [np.exp(skill * np.eye(classes)[truth] + rng.normal(size=(*shape, classes))) for skill in (0.5, 2)]
    if metric.takes == "probabilities":
        chances = [(each / each.sum(axis=-1, keepdims=True)).round(2) for each in odds]
        weak, strong = (each[..., 1] if classes == 2 else each for each in chances)
    else:
        weak, strong = (each.argmax(axis=-1) for each in odds)
    if metric.takes not in FORMS:
        truth, weak, strong = (each.astype(str).astype(object) for each in (truth, weak, strong))
    # The schema only spells the labels out, which no built-in metric asks for.
    return Scorer(metric, Schema("values", rows), truth), weak, strong


@pytest.mark.parametrize(("metric", "form"), [case for case in CASES if case.values[0].takes in FORMS])
def test_a_rows_influence_is_what_another_copy_of_it_does_to_the_score(metric, form):
    scorer, weak, _ = task(metric, form, 30)
    pulls, copies = metric.influence(scorer.truth, weak), np.tile(np.arange(30), 100)
    scores = [metric.score(scorer.truth[rows], weak[rows]) for rows in (np.r_[copies, n] for n in range(30))]
    moves = (np.array(scores) - np.mean(scores)) * (len(copies) + 1)
    assert pulls - pulls.mean() == pytest.approx(moves, abs=0.02 * moves.std())


@pytest.mark.parametrize(("metric", "form"), CASES)
def test_every_metric_has_intervals_comparisons_and_a_ladder(metric, form):
    scorer, weak, strong = task(metric, form, 2500)
    worse, better = scorer.estimate(weak), scorer.estimate(strong)
    assert worse.interval[0] < worse.score < worse.interval[1]
    assert scorer.compare(better, worse).verdict == "better"
    assert scorer.compare(worse, worse).verdict == "noise"
    ladder = Ladder.around(scorer, weak)
    rung = ladder.climb(ladder.climb(None, weak), strong)
    assert ladder.score(rung) == pytest.approx(better.score, abs=0.005)
    assert ladder.climb(rung, weak) is rung


@pytest.mark.parametrize("metric", [metrics.roc_auc, metrics.mcc, metrics.r2], ids=lambda each: each.name)
def test_the_quick_methods_agree_with_the_bootstrap(metric):
    scorer, weak, strong = task(metric, () if metric.takes == "values" else 2, 3000)

    def errors(**changes):
        judge = replace(scorer, metric=replace(metric, **changes))
        one, other = judge.estimate(weak), judge.estimate(strong)
        return one.standard_error, spread_of(one.noise - other.noise)

    bootstrapped = errors(influence=None)
    assert errors() == pytest.approx(bootstrapped, rel=0.1)
    assert errors(influence=None, resample="parts") == pytest.approx(bootstrapped, rel=0.2)


def test_parts_give_the_noise_of_a_sum_too_and_repeat_no_row():
    def total(truth, predictions):
        assert len(set(truth)) == len(truth)
        return np.abs(truth - predictions).sum()

    scorer, weak, _ = task(
        Metric("sum", total, higher_is_better=False, takes="values", resample="parts"), (), 6000
    )
    expected = np.abs(scorer.truth - weak).std() * math.sqrt(6000)
    assert scorer.estimate(weak).standard_error == pytest.approx(expected, rel=0.2)


def test_an_estimate_of_very_many_rows_keeps_few_numbers_and_compares_alike(monkeypatch):
    scorer, weak, strong = task(metrics.rmse, (), 50_000)
    exact = scorer.compare(scorer.estimate(weak), scorer.estimate(strong))
    monkeypatch.setattr(scoring, "MAX_NOISE", 4096)
    short = scorer.compare(scorer.estimate(weak), scorer.estimate(strong))
    assert len(scorer.estimate(weak).noise) == 4096
    assert np.ptp(short.interval) == pytest.approx(np.ptp(exact.interval), rel=0.04)


def test_an_interval_stays_among_possible_scores():
    truth = np.arange(4000) // 2000
    nearly = np.r_[0.9, np.linspace(0, 1, 3999)]
    assert Scorer(metrics.roc_auc, Schema("values", 4000), truth).estimate(nearly).interval[1] == 1


@pytest.mark.parametrize(("metric", "form"), [case for case in CASES if not case.values[0].per_row])
def test_one_row_put_right_does_not_move_a_board_of_many_rows(metric, form):
    scorer, weak, _ = task(metric, form, 2100)
    ladder = Ladder(scorer, unit=1e-6)  # So that the rounding hides nothing.
    rung = ladder.climb(None, weak)
    perfect = np.eye(4)[scorer.truth] if weak.shape != scorer.truth.shape else scorer.truth
    for row in range(15):
        probe = weak.copy()
        probe[row] = perfect[row]
        assert ladder.climb(rung, probe) is rung


def squares(truth, predictions):
    return (truth - predictions) ** 2


PSNR = Metric.mean(
    "psnr", squares, finish=lambda mean: -10 * math.log10(mean), higher_is_better=True, takes="values"
)
LOST = Metric.mean("lost", lambda *pair: -squares(*pair), finish=abs, higher_is_better=False, takes="values")


@pytest.mark.parametrize("metric", [PSNR, LOST, metrics.over_columns(PSNR)], ids=["psnr", "lost", "columns"])
def test_a_decreasing_last_step_keeps_intervals_and_the_ladder_the_right_way_round(metric):
    scorer, weak, strong = task(metric, (2,) if metric.by_column else (), 2500)
    worse, better = scorer.estimate(weak), scorer.estimate(strong)
    assert worse.interval[0] < worse.score < worse.interval[1]
    assert worse.standard_error == pytest.approx(np.ptp(worse.interval) / 3.92, rel=0.01)
    assert scorer.compare(better, worse).verdict == "better"
    ladder = Ladder.around(scorer, weak)
    rung = ladder.climb(ladder.climb(None, weak), strong)
    assert ladder.score(rung) == pytest.approx(better.score, abs=0.05)
    assert ladder.climb(rung, weak) is rung


def test_a_last_step_that_is_undefined_at_zero_still_scores_a_nearly_perfect_team():
    scorer, nearly = Scorer(PSNR, Schema("values", 100), np.zeros(100)), np.r_[0.01, np.zeros(99)]
    low, high = scorer.estimate(nearly).interval
    assert low < 60 < high
    assert Ladder(scorer).score(Ladder(scorer).climb(None, nearly)) == 20
