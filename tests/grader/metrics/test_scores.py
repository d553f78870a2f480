from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as theirs

from grader import Metric, metrics

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = range(8)
F1 = partial(theirs.f1_score, zero_division=0)
KAPPA = partial(theirs.cohen_kappa_score, weights="quadratic")


def labels(seed, classes):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), rng.integers(classes, size=rng.integers(1, 60))]
    return rng, truth


def yes_or_no(seed):
    rng = np.random.default_rng(seed)
    return rng, np.r_[[[0, 1, 1], [1, 0, 0]], rng.integers(2, size=(rng.integers(1, 40), 3))]


def each_column(score):
    return lambda *pair: np.mean(
        [score(*each) for each in zip(*np.atleast_3d(np.array(pair)).mT, strict=True)]
    )


@pytest.mark.parametrize(
    ("metric", "classes", "expected"),
    [
        (metrics.accuracy, 4, theirs.accuracy_score),
        (metrics.balanced_accuracy, 4, theirs.balanced_accuracy_score),
        (metrics.f1, 2, F1),
        (metrics.f1_macro, 4, partial(F1, average="macro")),
        (metrics.f1_micro, 4, partial(F1, average="micro")),
        (metrics.mcc, 2, theirs.matthews_corrcoef),
        (metrics.mcc, 7, theirs.matthews_corrcoef),
        (metrics.quadratic_kappa, 5, KAPPA),
        (metrics.adjusted_rand, 5, theirs.adjusted_rand_score),
    ],
)
def test_label_metrics_equal_scikit_learn(metric, classes, expected):
    for seed in SEEDS:
        rng, truth = labels(seed, classes)
        for guess in rng.integers(classes, size=len(truth)), truth, np.zeros_like(truth):
            assert metric.score(truth, guess) == pytest.approx(expected(truth, guess), abs=1e-12)


@pytest.mark.parametrize("classes", [[-1, 9, 10, 500], ["a", "b", "c", "d"], [0, 1, 3, 4]])
@pytest.mark.parametrize(
    ("metric", "expected"),
    [(metrics.quadratic_kappa, KAPPA), (metrics.f1_macro, partial(F1, average="macro"))],
)
def test_a_plugin_may_pass_labels_as_they_are_written(metric, expected, classes):
    truth, guess = np.random.default_rng(0).choice(classes, size=(2, 40))
    assert metric.score(truth, guess) == pytest.approx(expected(truth, guess))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (metrics.accuracy, lambda *pair: 1 - theirs.hamming_loss(*pair)),
        (metrics.balanced_accuracy, each_column(theirs.balanced_accuracy_score)),
        (metrics.f1, partial(F1, average="macro")),
        (metrics.f1_macro, partial(F1, average="macro")),
        (metrics.f1_micro, partial(F1, average="micro")),
        (metrics.mcc, each_column(theirs.matthews_corrcoef)),
        (metrics.quadratic_kappa, each_column(KAPPA)),
    ],
)
def test_several_yes_or_no_labels_equal_scikit_learn(metric, expected):
    for seed in SEEDS[:4]:
        rng, truth = yes_or_no(seed)
        for guess in rng.integers(2, size=truth.shape), truth, np.zeros_like(truth):
            assert metric.score(truth, guess) == pytest.approx(expected(truth, guess), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_probability_metrics_equal_scikit_learn_with_ties_and_zeros(classes):
    for seed in SEEDS:
        rng, truth = labels(seed, classes)
        chances = rng.multinomial(4, [1 / classes] * classes, size=len(truth)) / 4
        chances = chances[:, 1] if classes == 2 else chances
        area = theirs.roc_auc_score(truth, chances, multi_class="ovr")
        precision = theirs.average_precision_score(truth, chances)
        assert metrics.roc_auc.score(truth, chances) == pytest.approx(area)
        assert metrics.average_precision.score(truth, chances) == pytest.approx(precision)
        assert metrics.log_loss.score(truth, chances) == pytest.approx(theirs.log_loss(truth, chances))


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (metrics.roc_auc, theirs.roc_auc_score),
        (metrics.average_precision, theirs.average_precision_score),
        (metrics.log_loss, each_column(theirs.log_loss)),
    ],
)
def test_several_yes_or_no_probabilities_equal_scikit_learn(metric, expected):
    for seed in SEEDS:
        rng, truth = yes_or_no(seed)
        chances = rng.integers(5, size=truth.shape) / 4
        assert metric.score(truth, chances) == pytest.approx(expected(truth, chances))


@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (metrics.rmse, theirs.root_mean_squared_error),
        (metrics.rmsle, theirs.root_mean_squared_log_error),
        (metrics.mae, theirs.mean_absolute_error),
        (metrics.r2, theirs.r2_score),
    ],
)
def test_value_metrics_equal_scikit_learn(metric, expected, columns):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        truth, guess = rng.normal(size=(2, rng.integers(2, 60), *columns)) * 10.0 ** rng.integers(
            -5, 6, columns
        )
        if metric.limits[0] == 0:
            truth, guess = abs(truth), abs(guess)
        for pair in (truth, guess), (truth, truth), (np.ones_like(truth), guess):
            assert metric.score(*pair) == pytest.approx(expected(*pair), rel=1e-9)


@pytest.mark.parametrize("columns", [(), (3,)])
@pytest.mark.parametrize(
    ("metric", "expected"), [(metrics.pearson, stats.pearsonr), (metrics.spearman, stats.spearmanr)]
)
def test_correlations_equal_scipy_with_ties_and_huge_values(metric, expected, columns):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        truth, guess = rng.normal(size=(2, rng.integers(8, 60), *columns)).round(1)
        wanted = each_column(lambda *pair: expected(*pair).statistic)(truth, guess)
        assert metric.score(truth, guess) == pytest.approx(wanted, abs=1e-12)
        assert metric.score(truth, guess * 1e300) == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("metric", [metrics.pearson, metrics.spearman])
def test_constant_predictions_have_no_correlation(metric):
    assert metric.score(np.arange(7.0), np.full(7, 0.1)) == 0


def test_smape_is_a_share_and_forgives_two_zeros():
    truth, guess = np.array([100.0, 0, 0, -1]), np.array([150.0, 0, 3, 1])
    assert metrics.smape.score(truth, guess) == pytest.approx((0.4 + 0 + 2 + 2) / 4)


def test_a_plugins_metric_is_averaged_over_columns():
    worst = Metric("worst", theirs.max_error, higher_is_better=False, takes="values", resample=True)
    truth = np.array([[1.0, 10], [2, 0]])
    assert metrics.over_columns(worst).score(truth, 0 * truth) == 6
    assert metrics.over_columns(worst).score(truth[:, 0], 0 * truth[:, 0]) == 2


def cells(*texts):
    return np.array(texts, dtype=object)


SECOND, THIRD = 1 / np.log2(3), 1 / 2


@pytest.mark.parametrize(
    ("truth", "ranking", "precision", "gain"),
    [
        ("a", "a b c", 1, 1),
        ("a", "b c a", 1 / 3, THIRD),
        ("a", "b c d a", 0, 0),
        ("a b", "b x a", (1 + 2 / 3) / 2, (1 + THIRD) / (1 + SECOND)),
        ("a b", "a a b", (1 + 2 / 3) / 2, (1 + THIRD) / (1 + SECOND)),
        ("a b", "a a a", 1 / 2, 1 / (1 + SECOND)),
        ("a a", "a", 1, 1),
        ("a b c", "b", 1 / 3, 1 / (1 + SECOND + THIRD)),
        ("a b c d e", "e d c b a", 1, 1),
        ("1", "11 1", 1 / 2, SECOND),
        ("a", "", 0, 0),
        ("", "a", 0, 0),
        ("", "", 0, 0),
    ],
)
def test_ranked_lists_by_worked_examples(truth, ranking, precision, gain):
    assert metrics.built_in("map@3").score(cells(truth), cells(ranking)) == pytest.approx(precision)
    assert metrics.built_in("ndcg@3").score(cells(truth), cells(ranking)) == pytest.approx(gain)


def test_ndcg_equals_scikit_learn():
    rng = np.random.default_rng(0)
    relevant, scores = rng.random((50, 8)) < 0.3, rng.random((50, 8))
    truth = cells(*(" ".join(map(str, np.flatnonzero(row))) for row in relevant))
    rankings = cells(*(" ".join(map(str, np.argsort(-row))) for row in scores))
    for k in 1, 3, 20:
        assert metrics.ndcg_at(k).score(truth, rankings) == pytest.approx(
            theirs.ndcg_score(relevant, scores, k=k)
        )


@pytest.mark.parametrize(
    ("truth", "text", "distance"),
    [
        ("kitten", "sitting", 3),
        ("", "abc", 3),
        ("abc", "", 3),
        ("ab", "ba", 2),
        ("Straße 😀", "strasse 😀", 3),
    ],
)
def test_edit_distance_by_worked_examples(truth, text, distance):
    assert metrics.levenshtein.score(cells(truth, "same"), cells(text, "same")) == distance / 2
    assert metrics.exact_match.score(cells(truth, "same"), cells(text, "same")) == 1 / 2


def test_what_lies_far_beyond_the_truths_length_counts_as_deleted():
    assert metrics.levenshtein.score(cells("ab"), cells("x" * 10_000 + "ab")) == 10_000
    assert metrics.levenshtein.score(cells("ab"), cells("ab" + "x" * 5_000_000)) == 5_000_000
    assert metrics.levenshtein.score(cells("ab"), cells("x" * 20_000 + "ab")) == 20_002


def test_a_name_finds_the_same_metric_each_time():
    assert metrics.built_in("map@12") is metrics.map_at(12)
    assert metrics.built_in("rmsle") is metrics.rmsle


@pytest.mark.parametrize("name", ["map", "map@0", "map@K", "map@03", "map@²", "rmse@3", "nothing"])
def test_other_names_find_nothing(name):
    assert metrics.built_in(name) is None
