"""Closed forms and fast searches agree with trying everything."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linprog

from grader import reference as ref


def all_signs(m):
    return np.array(list(itertools.product((-1, 1), repeat=m)))


def as_set(rows):
    return set(map(tuple, np.asarray(rows).tolist()))


def linear_labellings(features):
    """The signs that a linear function of the features takes, by one linear programme each."""
    m, d = features.shape
    halves = all_signs(m)[: 2 ** (m - 1)]
    found = [
        y
        for y in halves
        if linprog(np.zeros(d), -y[:, None] * features, -np.ones(m), bounds=(None, None)).success
    ]
    return as_set(found) | as_set(np.negative(found))


def test_thresholds_and_intervals():
    x, cuts = np.arange(7), np.arange(8) - 0.5
    for family, table in [
        (ref.Thresholds(), [np.where(x > a, 1, -1) for a in cuts]),
        (ref.Intervals(), [np.where((a < x) & (x < b), 1, -1) for a in cuts for b in cuts]),
    ]:
        assert as_set(family.labellings(x)) == as_set(table)
        assert [family.growth(m) for m in range(1, 8)] == [ref.growth_function(table, m) for m in range(1, 8)]
        assert family.vc_dimension == ref.vc_dimension(table)


def test_rectangles():
    grid = np.array(list(itertools.product(range(4), repeat=2)))
    table = np.array(
        [np.where(((low <= grid) & (grid <= high)).all(axis=1), 1, -1) for low in grid for high in grid]
    )
    assert ref.vc_dimension(table) == ref.Rectangles().vc_dimension == 4
    assert ref.growth_function(table, 6) <= ref.sauer_sum(4, 6)
    random = np.random.default_rng(0)
    for chosen in [[1, 7, 8, 14], *random.integers(16, size=(40, 4))]:
        patterns = as_set(table[:, chosen])
        assert as_set(ref.Rectangles().labellings(grid[chosen])) == patterns
        assert ref.Rectangles().shatters(grid[chosen]) == (len(patterns) == 16)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_half_spaces_and_polynomial_signs(size):
    random = np.random.default_rng(size)
    points, x = random.normal(size=(7, size)), random.permutation(7) - 3.0
    for family, sample, features in [
        (ref.HalfSpaces(size), points, np.column_stack([points, np.ones(7)])),
        (ref.PolynomialSigns(size), x, np.vander(x, size + 1)),
    ]:
        table = family.labellings(sample)
        assert as_set(table) == linear_labellings(features)
        assert [family.growth(m) for m in range(1, 8)] == [ref.growth_function(table, m) for m in range(1, 8)]
        assert family.vc_dimension == ref.vc_dimension(table)
        assert family.shatters(sample[: size + 1]) and not family.shatters(sample)


@pytest.mark.parametrize("seed", range(12))
def test_half_planes_on_repeated_and_collinear_points_in_any_units(seed):
    points = np.random.default_rng(seed).integers(3, size=(5, 2))
    expected = linear_labellings(np.column_stack([points, np.ones(5)]))
    for moved in (points, points / 10 + 0.7, points * [1e-9, 1e9]):
        assert as_set(ref.HalfSpaces().labellings(moved)) == expected


@pytest.mark.parametrize(
    "family", [ref.Thresholds(), ref.Intervals(), ref.PolynomialSigns(3), ref.HalfSpaces(1)]
)
def test_a_point_has_one_label(family):
    assert as_set(family.labellings([2, 2])) == {(-1, -1), (1, 1)}


def test_radon_partitions_cannot_be_separated():
    random = np.random.default_rng(0)
    for d, extra in itertools.product((1, 2, 3, 4), (0, 0, 0, 2)):
        for points in (random.normal(size=(d + 2 + extra, d)), random.integers(2, size=(d + 2 + extra, d))):
            first, second = ref.radon_partition(points)
            y = np.array([1 if i in first else -1 for i in range(len(points))])
            lifted = y[:, None] * np.column_stack([points, np.ones(len(y))])
            assert (
                second
                and not linprog(np.zeros(d + 1), -lifted, -np.ones(len(y)), bounds=(None, None)).success
            )
            assert ref.is_radon_partition(points, second)


def test_sauer_and_massart_hold_for_random_classes():
    random = np.random.default_rng(0)
    for size in range(2, 60, 3):
        table = np.unique(random.choice((-1, 1), (size, 7)), axis=0)
        d = ref.vc_dimension(table)
        assert d <= ref.finite_class_vc_bound(len(table))
        assert all(
            ref.growth_function(table, m) <= ref.sauer_sum(d, m) <= ref.sauer_bound(d, m) for m in range(d, 8)
        )
        assert ref.sauer_sum(d, 7) == sum(math.comb(7, i) for i in range(d + 1))
        exact = ref.rademacher_complexity(table)
        assert exact == pytest.approx(np.mean([max(table @ sigma) for sigma in all_signs(7)]) / 7)
        assert exact <= ref.massart_bound(len(table), 7)
        assert ref.sampled_rademacher(table, seed=size) == pytest.approx(exact, abs=4 / math.sqrt(70_000))


def test_constants():
    for m in range(1, 12):
        assert ref.constants_rademacher(m, 2) == pytest.approx(ref.rademacher_complexity([[2] * m, [-2] * m]))


def test_kernel_complexity_is_below_its_bounds():
    points = np.random.default_rng(0).normal(size=(10, 3))
    gram, signs = ref.polynomial_kernel(points, points), all_signs(10)
    exact = np.mean(2 * np.sqrt(np.sum(signs @ gram * signs, axis=1)) + 3 * np.abs(signs.sum(axis=1))) / 10
    bound = ref.kernel_rademacher_bound(gram, norm=2, bias=3)
    assert 0.8 * bound < exact <= bound <= ref.affine_rademacher_bound(gram.max() ** 0.5, 2, 10, bias=3)


def test_no_hypothesis_beats_bayes_and_the_errors_add_up():
    joint = np.random.default_rng(0).dirichlet(np.ones(12)).reshape(4, 3)
    everything = list(itertools.product(range(3), repeat=4))
    best = ref.bayes_error(joint)
    assert best == pytest.approx(min(1 - joint[range(4), h].sum() for h in everything))
    assert best == pytest.approx(joint.sum(axis=1) @ ref.noise(joint))
    H = everything[:5]
    parts = ref.estimation_error(joint, H[3], H) + ref.approximation_error(joint, H)
    assert parts == pytest.approx(ref.risk(joint, H[3]) - best)


def test_stumps_and_thresholds_minimise_the_empirical_risk():
    random = np.random.default_rng(0)
    stumps = [ref.Stump(j, a - 0.5, sign) for j in range(3) for a in range(6) for sign in (1, -1)]
    for _ in range(40):
        X, y = random.integers(5, size=(12, 3)), np.r_[-1, 1, random.choice((-1, 1), 10)]
        weights = random.dirichlet(np.ones(12))
        assert weights @ (ref.best_stump(X, y, weights)(X) != y) == pytest.approx(
            min(weights @ (h(X) != y) for h in stumps)
        )
        assert np.sum(ref.DecisionStump().fit(X, y).predict(X) != y) == min(np.sum(h(X) != y) for h in stumps)
        model = ref.ThresholdClassifier(feature=1).fit(X, y)
        least = min(np.mean(h(X) != y) for h in stumps if (h.feature, h.sign) == (1, 1))
        assert np.mean(model.predict(X) != y) == model.empirical_risk_ == least


def test_a_threshold_fits_between_adjacent_floats():
    X = [[np.nextafter(1.0, 0)], [1.0]]
    assert ref.ThresholdClassifier().fit(X, [0, 1]).predict(X).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(20))
def test_cuts_spectra_and_cheeger(seed):
    random = np.random.default_rng(seed)
    upper = np.triu(random.random((6, 6)) * (random.random((6, 6)) < 0.4) + 0.1 * np.eye(6, k=1), 1)
    W, masks = upper + upper.T, all_signs(6)[1:-1] > 0
    for mask in masks[::7]:
        y = 2 * mask - 1
        assert ref.cut(W, np.flatnonzero(mask)) == pytest.approx(y @ ref.laplacian(W) @ y / 4)
    part, least = ref.least_ncut(W)
    assert least == pytest.approx(min(ref.ncut(W, mask) for mask in masks[:31])) == ref.ncut(W, part)
    lambda2, phi = ref.fiedler(W)
    swept_part, swept = ref.sweep_cut(W)
    assert (
        swept
        == pytest.approx(min(ref.ncut(W, phi <= tau) for tau in np.sort(phi)[:-1]))
        == ref.ncut(W, swept_part)
    )
    low, high = ref.ncut_bounds(lambda2)
    assert low <= least <= swept + 1e-12 <= high
    low, high = ref.cheeger_bounds(lambda2)
    assert low <= ref.cheeger_constant(W) <= high
    images = ref.diffusion_map(W, t=3)
    assert math.dist(images[1], images[4]) == pytest.approx(ref.diffusion_distance(W, 1, 4, t=3))


def test_a_disconnected_graph_is_cut_between_its_pieces():
    W = np.kron(np.ones((3, 3)) - np.eye(3), np.eye(2))
    assert ref.sweep_cut(W) == ref.least_ncut(W) == ({0, 2, 4}, 0)


def test_network_vc_bound_allows_what_networks_shatter():
    # N ReLUs interpolate any values at N + 1 points of the line.
    x = np.arange(6.0)
    for y in all_signs(6):
        assert ref.Network(np.ones(5), -x[:-1], np.diff(np.diff(y), prepend=0), y[0])(x) == pytest.approx(y)
    assert ref.network_vc_bound(5, 1) >= 6
    per_order = [ref.network_vc_bound(N, 2) / (N * math.log(N)) for N in (10, 100, 300)]
    assert per_order == sorted(per_order, reverse=True)


@pytest.mark.parametrize("neurons", [1, 7, 200])
def test_staircase_approximates_a_lipschitz_function(neurons):
    x = np.linspace(-2, 3, 2001)
    network = ref.staircase_network(lambda x: abs(np.sin(3 * x)), neurons, -2, 3)
    assert np.abs(network(x) - np.abs(np.sin(3 * x))).max() <= 3 * 5 / neurons


def test_polynomial_features_give_the_polynomial_kernel():
    X = np.random.default_rng(0).normal(size=(5, 3))
    for degree, offset in (1, 0), (2, 3), (4, 0.5):
        features = ref.polynomial_features(X, degree, offset)
        assert features @ features.T == pytest.approx(ref.polynomial_kernel(X, X, degree, offset))


def test_the_representer_keeps_the_predictions_with_a_smaller_norm():
    rng = np.random.default_rng(0)
    features, w = rng.normal(size=(3, 6))[[0, 1, 2, 2]], rng.normal(size=6)
    shorter = ref.representer_coefficients(features, w) @ features
    assert features @ shorter == pytest.approx(features @ w)
    assert shorter @ shorter < w @ w


def test_the_ncut_vector_meets_propositions_19_2_and_19_3():
    upper = np.triu(np.random.default_rng(0).uniform(size=(5, 5)), 1)
    W = upper + upper.T
    for code in range(1, 31):
        part = np.flatnonzero(code >> np.arange(5) & 1)
        y = ref.ncut_vector(W, part)
        assert y**2 @ ref.degrees(W) == pytest.approx(1)
        assert y @ ref.degrees(W) == pytest.approx(0)
        assert y @ ref.laplacian(W) @ y == pytest.approx(ref.ncut(W, part))


def test_strong_convexity_is_the_best_constant_in_its_definition():
    hessian, angles = np.array([[6, 2], [2, 3]]), np.linspace(0, np.pi, 2000)
    x = np.column_stack([np.cos(angles), np.sin(angles)])
    # Between x and −x, with α = ½, the definition says 0 ≤ f(x) − λ/2.
    allowed = 2 * (x @ hessian * x).sum(axis=1) / 2
    assert ref.strong_convexity(hessian) == pytest.approx(allowed.min(), rel=1e-5)


def test_shattered_sets_of_intervals_are_the_pairs():
    table = ref.Intervals().labellings([1, 2, 3])
    assert ref.shattered_sets(table, 2) == [(0, 1), (0, 2), (1, 2)]
    assert ref.shattered_sets(table, 3) == []
