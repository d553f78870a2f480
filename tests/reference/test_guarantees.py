"""In seeded simulations with a known risk, the bounds hold as often as they promise."""

import math

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from grader import reference as ref

DELTA = 0.1
NOISE = 0.2
GRID = np.linspace(0, 1, 51)
# Inputs are uniform on [0, 1], the concept is x > ½, and a share NOISE of the labels is flipped.
THRESHOLD_RISKS = NOISE + (1 - 2 * NOISE) * np.abs(GRID - 0.5)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noisy_sample(random, shape):
    x = random.random(shape)
    return x, (x > 0.5) ^ (random.random(shape) < NOISE)


def empirical_risks(random, trials, m):
    """A row per sample and a column per threshold of the grid."""
    x, y = noisy_sample(random, (trials, m, 1))
    return ((x > GRID) != y).mean(axis=1)


def assert_holds(quantities, bound, slack):
    """The bound fails at most a share δ of the time, and one `slack` times smaller would fail more often."""
    quantities = np.asarray(quantities)
    assert np.mean(quantities > bound) <= DELTA < np.mean(quantities > bound / slack)


@pytest.mark.parametrize(("m", "mu"), [(20, 0.5), (200, 0.1), (1000, 0.01)])
def test_tails_bound_the_binomial(m, mu):
    mean = round(m * mu)
    for k in range(mean + 1, min(m, 8 * mean)):
        assert binom.sf(k - 1, m, mu) <= ref.chernoff_upper_tail(m, mu, k / mean - 1)
        assert binom.sf(k - 1, m, mu) <= ref.hoeffding_tail(m, k / m - mu)
    for k in range(mean):
        assert binom.cdf(k, m, mu) <= ref.chernoff_lower_tail(m, mu, 1 - k / mean)


def test_hoeffding_for_dice(random):
    m = math.ceil(ref.hoeffding_sample_size(0.5, DELTA, width=5))
    assert (
        ref.hoeffding_tail(m, 0.5, 5, two_sided=True)
        <= DELTA
        < ref.hoeffding_tail(m - 1, 0.5, 5, two_sided=True)
    )
    assert_holds(np.abs(random.integers(1, 7, (2000, m)).mean(axis=1) - 3.5), 0.5, slack=3)


def test_mcdiarmid_for_the_number_of_distinct_values(random):
    distinct = 1 + (np.diff(np.sort(random.integers(50, size=(5000, 50)))) > 0).sum(axis=1)
    for epsilon in (1, 3, 6):
        assert 0 < np.mean(distinct - 50 * (1 - 0.98**50) >= epsilon) <= ref.mcdiarmid_tail(epsilon, [1] * 50)


def test_tightest_rectangle(random):
    risks = []
    for X in random.random((200, math.ceil(ref.rectangle_sample_size(0.1, DELTA)), 2)):
        model = ref.TightestRectangle().fit(X, (np.abs(X - 0.5) <= 0.4).all(axis=1))
        risks.append(0.64 - np.prod(model.upper_ - model.lower_))
    assert min(risks) >= 0
    assert_holds(risks, 0.1, slack=3)


def test_worst_consistent_hypothesis(random):
    # Each of 100 hypotheses errs on one cell of its own, of probability a little over ε.
    m = math.ceil(ref.consistent_sample_size(100, 0.0099, DELTA))
    for size, holds in ((m, True), (m * 3 // 4, False)):
        some_cell_unseen = (random.multinomial(size, [0.01] * 100, 4000) == 0).any(axis=1)
        assert (some_cell_unseen.mean() <= DELTA) == holds


def test_uniform_bounds_for_thresholds(random):
    m = 200
    risks = empirical_risks(random, 500, m)
    gaps = (THRESHOLD_RISKS - risks).max(axis=1)
    complexity = ref.sampled_rademacher(np.where(np.arange(m) >= np.arange(m + 1)[:, None], 1, -1), 2000)
    assert_holds(np.abs(THRESHOLD_RISKS - risks).max(axis=1), ref.finite_class_bound(51, m, DELTA), slack=2)
    assert_holds(gaps, ref.rademacher_bound(complexity, m, DELTA), slack=4)
    assert_holds(gaps, ref.rademacher_bound(complexity, m, DELTA, empirical=True), slack=7)
    assert_holds(gaps, ref.growth_bound(ref.Thresholds().growth(m), m, DELTA), slack=6)
    assert_holds(gaps, ref.vc_bound(1, m, DELTA), slack=6)
    assert_holds(THRESHOLD_RISKS[risks.argmin(axis=1)] - NOISE, ref.erm_bound(51, m, DELTA), slack=30)


def test_validation_bound(random):
    bounds = np.array([ref.validation_bound(k, 0.2, 1000, DELTA) for k in range(1, 52)])
    assert_holds(
        (np.abs(empirical_risks(random, 500, 200) - THRESHOLD_RISKS) / bounds).max(axis=1), 1, slack=3
    )


def test_model_selection(random):
    m, learners = 300, [ref.ThresholdClassifier(), ref.DecisionStump()]
    complexities = [ref.massart_bound(m + 1, m), ref.massart_bound(2 * m, m)]
    test = np.linspace(0, 1, 1000)[:, None]

    def excess(model):
        return (1 - 2 * NOISE) * np.mean(model.predict(test) != (test[:, 0] < 0.5))

    srm, cv = [], []
    for x, y in zip(*noisy_sample(random, (40, 2 * m)), strict=True):
        # The labels fall with x, so only the second class holds the Bayes classifier.
        srm.append(excess(ref.StructuralRiskMinimisation(learners, complexities).fit(x[:m, None], ~y[:m])))
        cv.append(excess(ref.CrossValidation(learners, alpha=0.5).fit(x[:, None], ~y)))
    assert np.mean(np.array(srm) > ref.srm_bound(complexities[1], 2, m, DELTA)) <= DELTA
    assert np.mean(np.subtract(cv, srm) > ref.cross_validation_bound(2, 0.5, 2 * m, DELTA)) <= 2 * DELTA
    assert max(srm + cv) < 0.1  # the first class alone has an excess of 0.3


def test_lower_bounds_against_the_majority_vote(random):
    d, m, trials = 21, 100, 2000
    epsilon = ref.realisable_lower_bound(d, m)
    light = 8 * epsilon / (d - 1)
    unseen = random.multinomial(m, [light] * (d - 1) + [1 - 8 * epsilon], trials)[:, :-1] == 0
    assert np.mean(light * (unseen & (random.random(unseen.shape) < 0.5)).sum(axis=1) > epsilon) >= 1 / 100
    # Each of d equally likely points has a slightly biased coin as its label.
    counts, bias = random.multinomial(m, [1 / d] * d, trials), 0.1
    misled = 2 * random.binomial(counts, (1 + bias) / 2) < counts
    assert np.mean(bias * misled.mean(axis=1) > ref.agnostic_lower_bound(d, m)) >= 1 / 64


def test_margin_bounds_for_all_directions(random):
    m, rho = 400, 0.2
    angles = np.linspace(0, np.pi, 30)  # x is uniform on the circle, y = sign(x₁), and w is at this angle
    gaps = []
    for t in random.uniform(0, 2 * np.pi, (100, m, 1)):
        losses = ref.margin_loss(np.cos(t - angles), np.sign(np.cos(t)), rho)
        gaps.append(np.max(angles / np.pi - losses.mean(axis=0)))
    assert_holds(gaps, ref.kernel_margin_bound(1, 1, rho, m, DELTA), slack=100)


def test_hard_margin_guarantees(random):
    def sample(m):
        y = np.resize([-1, 1], m)
        return np.column_stack([y * random.uniform(0.02, 0.7, m), random.uniform(-0.7, 0.7, m)]), y

    (test, truth), risks, bounds = sample(2000), [], []
    for _ in range(60):
        plane = ref.max_margin(*sample(20))
        risks.append(np.mean(np.sign(test @ plane.w + plane.b) != truth))
        bounds.append(ref.support_vector_bound(len(ref.max_margin(*sample(21)).support), 21))
    assert 0 < np.mean(risks) <= np.mean(bounds) < 0.5
    for _ in range(4):
        X, y = sample(15)
        error = ref.leave_one_out_error(ref.LinearSVM(math.inf), X, y)
        assert error <= ref.support_vector_bound(len(ref.max_margin(X, y).support), 15)


def test_tikhonov_stability(random):
    # The logistic loss with |x| ≤ 1 is convex and 1-Lipschitz. With x = 1, θ depends on the count of ones.
    m, p, B = 50, 0.7, 2
    lam, theta = ref.tikhonov_lambda(1, B, m), np.linspace(-B, B, 4001)

    def risk(share):
        return -share * np.log(expit(theta)) - (1 - share) * np.log(expit(-theta))

    empirical = risk(np.arange(m + 1)[:, None] / m)
    counts = random.binomial(m, p, 100_000)
    chosen = (empirical + lam * theta**2).argmin(axis=1)[counts]
    excess = risk(p)[chosen] - risk(p).min()
    assert 0 < np.mean(risk(p)[chosen] - empirical[counts, chosen]) <= ref.stability_rate(1, lam, m)
    assert excess.mean() <= ref.tikhonov_tuned_bound(1, B, m) == pytest.approx(B * math.sqrt(8 / m))


def test_replace_one_stability_is_the_expected_gap(random):
    # The mean of m values of variance 1 has E(R − R̂) = 2/m.
    X, mean = np.zeros((4, 1)), ref.BasisRegression(degree=0)
    values = [
        ref.replace_one_stability(mean, X, y, X, z, ref.square_loss)
        for y, z in random.choice((-1, 1), (150, 2, 4))
    ]
    assert np.mean(values) == pytest.approx(2 / 4, abs=0.1)


def test_nearest_neighbour_and_the_curse(random):
    risks = []
    for d in (1, 2, 5):
        X, test = random.random((2, 1000, d))
        predicted = ref.KNNRegressor().fit(X, X[:, 0]).predict(test)
        risks.append(np.abs(predicted - test[:, 0]).mean())
        assert risks[-1] <= ref.nearest_neighbour_bound(d, 1000)
        assert ref.nearest_neighbour_bound(d, math.ceil(ref.nearest_neighbour_sample_size(d, 0.2))) <= 0.2
    assert risks == sorted(risks)
    unseen = np.mean(random.multinomial(20, [0.05] * 20, 5000) == 0)
    assert 0.9 * ref.unseen_mass_bound(20, 20) < unseen <= ref.unseen_mass_bound(20, 20)


@pytest.mark.parametrize("rounds", [1, 10, 100])
def test_adaboost_training_error(random, rounds):
    X = random.normal(size=(200, 2))
    y = np.hypot(*X.T) < 1.2
    model = ref.AdaBoost(rounds).fit(X, y)
    product = ref.adaboost_product_bound(model.errors_)
    assert np.mean(np.exp(-(2 * y - 1) * model.decision_function(X))) == pytest.approx(product)
    assert 1 - model.score(X, y) <= product <= ref.adaboost_training_bound(0.5 - model.errors_.max(), rounds)


def test_johnson_lindenstrauss(random):
    points, p = random.normal(size=(10, 20)), math.ceil(ref.jl_dimension(10, 0.4))
    images = np.array([ref.JohnsonLindenstrauss(p, seed).fit_transform(points) for seed in range(200)])
    assert_holds([ref.distortion(points, each) for each in images], 0.4, slack=2)
    stretch = np.sum(images[:, 0] ** 2, axis=1) / np.sum(points[0] ** 2)
    assert 0 < np.mean(np.abs(stretch - 1) > 0.15) <= ref.jl_tail(p, 0.15)
