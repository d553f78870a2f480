"""The course's checked values, and the places where its sources slip."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from grader import reference as ref

DELTA = 0.05
EIGHT = range(8)


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (lambda: ref.rectangle_sample_size(0.1, DELTA), "175.281"),
        (lambda: ref.consistent_sample_size(1000, 0.1, DELTA), "99.035"),
        (lambda: ref.finite_class_bound(1000, 2000, DELTA), "0.051470"),
        (lambda: ref.vc_bound(3, 1000, DELTA), "0.240828"),
        (lambda: ref.sauer_sum(3, 10), "176"),
        (lambda: ref.constants_rademacher(10), "0.24609375"),
        (lambda: ref.rademacher_complexity(np.outer([-1, 0.3, 1], np.ones(10))), "0.24609375"),
        (lambda: len(ref.Thresholds().labellings(EIGHT)), "9"),
        (lambda: ref.rademacher_complexity(ref.Thresholds().labellings(EIGHT)), "0.4560546875"),
        (lambda: len(ref.Intervals().labellings(EIGHT)), "37"),
        (lambda: ref.rademacher_complexity(ref.Intervals().labellings(EIGHT)), "0.66796875"),
        (lambda: ref.massart_bound(37, 8), "0.950121"),
        (lambda: ref.hard_margin_bound(1, 0.25, 10_000, DELTA), "0.172239"),
        (lambda: ref.nearest_neighbour_bound(2, 1000), "0.319631"),
        (lambda: ref.adaboost_alpha(0.3), "0.423649"),
        (lambda: ref.adaboost_training_bound(0.1, 100), "0.135335"),
        (lambda: ref.jl_dimension(1000, 0.25), "2210.48"),
        (lambda: ref.border_graph()[1].sum() / 2, "32"),
        (lambda: ref.fiedler(ref.border_graph()[1])[0], "0.230820"),
    ],
)
def test_checked_value(value, printed):
    assert f"{value():.{len(printed.partition('.')[2])}f}" == printed


def test_least_ncut_of_the_border_graph():
    names, W = ref.border_graph()
    part, value = ref.least_ncut(W)
    assert {names[node] for node in part} == {"DEU", "FRA", "DNK", "NLD", "BEL", "LUX"}
    assert value == pytest.approx(0.4)


def test_chernoff_beyond_one_holds_where_the_printed_form_fails():
    m, mu, gamma = 100, 0.01, 9
    exact = binom.sf(9, m, mu)
    assert math.exp(-m * mu * gamma**2 / 3) < exact <= ref.chernoff_upper_tail(m, mu, gamma)
    assert ref.chernoff_upper_tail(m, mu, gamma) == pytest.approx(math.exp(-81 / 11))


def test_hinge_loss_has_a_floor():
    assert ref.hinge_loss([5], [1]) == 0


def test_tikhonov_confidence_depends_on_rho():
    assert ref.tikhonov_confidence(3, 2, 10**6, 0.1) == pytest.approx(1 - 6 * math.sqrt(8 / 10**4))


def test_w_is_the_positive_combination():
    points, labels = np.array([[0, 0], [2, 1], [4, 4]]), np.array([-1, 1, 1])
    plane = ref.max_margin(points, labels)
    assert plane.w == pytest.approx((plane.alpha * labels) @ points)
    assert not ref.satisfies_kkt(points, labels, -plane.w, -plane.b, plane.alpha)


def test_lloyd_stops_even_at_a_poor_optimum():
    corners = [[0, 0], [0, 1], [10, 0], [10, 1]]
    labels, _, steps = ref.lloyd(corners, [[5, 0], [5, 1]])
    assert (steps, ref.kmeans_cost(corners, labels)) == (1, 100)
    assert ref.KMeans(2).fit(corners).inertia_ == 1


def test_vc_dimension_needs_only_some_set_shattered():
    assert ref.HalfSpaces().shatters([[0, 0], [1, 0], [0, 1]])
    assert not ref.HalfSpaces().shatters([[0, 0], [1, 1], [2, 2]])


def test_two_classifiers_have_dimension_one_which_is_the_binary_logarithm():
    assert ref.vc_dimension([[-1, -1, 1], [-1, -1, -1]]) == ref.finite_class_vc_bound(2) == 1


def test_constants_have_complexity_at_most_c_over_root_m():
    assert all(ref.constants_rademacher(m, c=3) <= 3 / math.sqrt(m) for m in range(1, 200))


def test_lower_bound_is_capped():
    assert ref.realisable_lower_bound(d=201, m=100) == 1 / 16
    with pytest.raises(ValueError, match="needs m ≥"):
        ref.realisable_lower_bound(d=202, m=100)
