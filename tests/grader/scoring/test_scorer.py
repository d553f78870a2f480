import numpy as np
import pytest

from grader import Metric, Schema, metrics
from grader.scoring.pass_mark import beats, is_copy, pass_mark
from grader.scoring.scorer import Scorer


def scorer(metric, truth, classes=(0, 1), rows=None):
    classes = classes if metric.takes == "labels" else ()
    return Scorer(metric, Schema(metric.takes, len(truth), classes=classes), truth, rows)


def test_accuracy_has_wilsons_interval():
    estimate = scorer(metrics.accuracy, np.ones(100, int)).estimate((np.arange(100) < 90).astype(int))
    assert estimate.interval == pytest.approx((0.82563, 0.94477), abs=1e-5)
    assert estimate.standard_error == pytest.approx(0.03015, abs=1e-5)


@pytest.mark.parametrize(
    ("metric", "true_score", "trials"), [(metrics.rmse, 0.5, 400), (metrics.r2, 0.75, 60)]
)
def test_intervals_cover_the_true_score(metric, true_score, trials):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(trials):
        truth = rng.normal(size=300)
        low, high = scorer(metric, truth).estimate(truth + rng.normal(scale=0.5, size=300)).interval
        covered += low <= true_score <= high
    assert 0.88 <= covered / trials < 1


@pytest.mark.parametrize("metric", [metrics.accuracy, metrics.balanced_accuracy])
def test_pairing_sees_a_difference_that_the_intervals_hide(metric):
    truth = np.arange(1000) % 2
    judge = scorer(metric, truth)
    better, worse, other = (
        judge.estimate(np.where((start <= np.arange(1000)) & (np.arange(1000) < end), 1 - truth, truth))
        for start, end in [(0, 200), (0, 215), (500, 715)]
    )
    assert better.interval[0] < worse.interval[1]
    assert judge.compare(better, worse).verdict == "better"
    assert judge.compare(worse, better).verdict == "worse"
    assert judge.compare(better, other).verdict == judge.compare(better, better).verdict == "noise"


def test_a_lower_error_is_better():
    judge = scorer(metrics.rmse, np.zeros(50))
    noise = np.random.default_rng(0).normal(size=50)
    assert judge.compare(judge.estimate(noise), judge.estimate(2 * noise)).verdict == "better"


def test_a_metric_that_cannot_be_resampled_has_no_interval():
    groups = np.arange(20) % 3
    assert scorer(metrics.adjusted_rand, groups).estimate(groups).interval is None


def test_a_plugins_metric_gets_written_labels_of_the_scored_rows_read_only():
    def spam_found(truth, predictions):
        assert not truth.flags.writeable
        return np.sum((truth == "spam") & (predictions == "spam"))

    metric = Metric("found", spam_found, higher_is_better=True, takes="labels", resample=False)
    judge = scorer(metric, np.array([1, 1, 0, 1]), ("ham", "spam"), np.array([True, True, True, False]))
    assert judge.score(np.ones(4, int)) == 2


def test_the_pass_mark_is_short_and_must_be_beaten():
    assert pass_mark(0.8646, 0.00342, metrics.accuracy) == 0.868
    assert pass_mark(1.88, 0.0312345, metrics.rmse) == 1.8488
    assert pass_mark(3e-6, 1.2e-7, metrics.rmse) == 2.88e-6
    assert not beats(0.1 + 0.2, 0.3, metrics.accuracy)
    assert beats(0.8681, 0.868, metrics.accuracy)
    assert beats(1.8, 1.8488, metrics.rmse)


@pytest.mark.parametrize("scale", [1e-3, 20, 1e6])
def test_the_baseline_saved_with_fewer_digits_is_a_copy(scale):
    baseline = np.random.default_rng(0).normal(size=500) * scale
    for form in "%.6f", "%.4f", "%g", "%.18e", "%.3g":
        assert is_copy(np.array([float(form % value) for value in baseline]), baseline)
    assert is_copy(baseline.astype(np.float32).astype(float), baseline)
    assert not is_copy(baseline * 1.001, baseline)


def test_better_predictions_of_a_large_quantity_are_no_copy():
    truth = 1.7e9 + np.random.default_rng(0).normal(size=500).round(2) * 1000
    assert not is_copy(truth, truth + np.random.default_rng(1).normal(size=500) * 10)


def test_residual_bins_do_not_depend_on_a_teams_predictions():
    truth = np.random.default_rng(0).normal(size=200)
    probe = np.zeros(200)
    probe[7] = 1e6
    (plain,), (probing,) = (
        scorer(metrics.rmse, truth).kind.diagnose(truth, p, truth * 0.5) for p in (truth, probe)
    )
    assert plain.labels == probing.labels
    assert sum(probing.values) == 200
