import numpy as np
import pytest
from sklearn import metrics as theirs

from grader import metrics

SEEDS = range(15)


def labels(seed, classes):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), rng.integers(classes, size=rng.integers(1, 60))]
    return rng, truth


@pytest.mark.parametrize(
    ("metric", "classes", "expected"),
    [
        (metrics.accuracy, 4, theirs.accuracy_score),
        (metrics.balanced_accuracy, 4, theirs.balanced_accuracy_score),
        (metrics.f1, 2, lambda *pair: theirs.f1_score(*pair, zero_division=0)),
        (metrics.f1_macro, 4, lambda *pair: theirs.f1_score(*pair, average="macro", zero_division=0)),
        (metrics.adjusted_rand, 5, theirs.adjusted_rand_score),
    ],
)
def test_label_metrics_equal_scikit_learn(metric, classes, expected):
    for seed in SEEDS:
        rng, truth = labels(seed, classes)
        for guess in rng.integers(classes, size=len(truth)), truth, np.zeros_like(truth):
            assert metric.score(truth, guess) == pytest.approx(expected(truth, guess), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_probability_metrics_equal_scikit_learn_with_ties_and_zeros(classes):
    for seed in SEEDS:
        rng, truth = labels(seed, classes)
        chances = rng.multinomial(4, [1 / classes] * classes, size=len(truth)) / 4
        chances = chances[:, 1] if classes == 2 else chances
        area = theirs.roc_auc_score(truth, chances, multi_class="ovr")
        assert metrics.roc_auc.score(truth, chances) == pytest.approx(area)
        assert metrics.log_loss.score(truth, chances) == pytest.approx(theirs.log_loss(truth, chances))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (metrics.rmse, theirs.root_mean_squared_error),
        (metrics.mae, theirs.mean_absolute_error),
        (metrics.r2, theirs.r2_score),
    ],
)
def test_value_metrics_equal_scikit_learn(metric, expected):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        truth, guess = rng.normal(size=(2, rng.integers(2, 60))) * 10.0 ** rng.integers(-5, 6)
        for pair in (truth, guess), (truth, truth), (np.ones(len(truth)), guess):
            assert metric.score(*pair) == pytest.approx(expected(*pair), rel=1e-9)
