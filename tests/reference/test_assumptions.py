"""Arguments outside a theorem's or an algorithm's assumptions are refused."""

import inspect
import math

import numpy as np
import pytest

from grader import reference as ref

# For each scalar argument: a value that every theorem accepts, then values that none does.
ARGUMENTS = {
    "m": (1000, 0.5, -3, 10.5),
    "n": (100, 4, 7.5),
    "d": (3, -1, 2.5),
    "k": (2, 0, 1.5),
    "p": (50, 0),
    "delta": (0.05, 0, 1, 5),
    "epsilon": (0.1, 0, -0.1),
    "alpha": (0.2, 0, 1),
    "gamma": (0.1, -0.1, 50),
    "mu": (0.2, 0, 1.5),
    "rho": (0.5, 0, -1),
    "lam": (0.1, 0),
    "lambda2": (0.3, -0.1, 2.1),
    "support_vectors": (5, -1, 1001),
    **dict.fromkeys(["hypotheses", "count", "growth", "cells", "rounds", "neurons"], (10, 0, 2.5)),
    **dict.fromkeys(["r", "norm", "bias", "complexity", "width", "radius", "c", "c1", "c2"], (1, -1)),
}


def scalar_parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.annotation in (int, float, float | None)]


THEOREMS = [
    function
    for function in vars(ref).values()
    if inspect.isfunction(function)
    and scalar_parameters(function)
    and set(inspect.signature(function).parameters) <= {*ARGUMENTS, "empirical", "two_sided"}
]


@pytest.mark.parametrize("theorem", THEOREMS)
def test_every_argument_is_checked(theorem):
    good = {name: ARGUMENTS[name][0] for name in scalar_parameters(theorem)}
    assert np.all(np.isfinite(theorem(**good)))
    for name in good:
        for bad in (*ARGUMENTS[name][1:], math.nan, math.inf):
            with pytest.raises(ValueError, match=name.replace("_", " ")):
                theorem(**{**good, name: bad})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ref.vc_bound(d=11, m=10, delta=0.05), "m ≥ d"),
        (lambda: ref.sauer_bound(d=11, m=10), "m ≥ d"),
        (lambda: ref.realisable_lower_bound(d=1, m=10), "at least 2"),
        (lambda: ref.agnostic_lower_bound(d=640, m=1), "No risk exceeds"),
        (lambda: ref.jl_dimension(100, 0.5), "epsilon"),
        (lambda: ref.adaboost_vc_bound(2, rounds=2), "at least 3"),
        (lambda: ref.hard_margin_bound(r=1, rho=2, m=100, delta=0.05), "cannot have margin"),
        (lambda: ref.kernel_rademacher_bound([[1, 2], [2, 1]], 1), "semidefinite"),
        (lambda: ref.mcdiarmid_tail(0.1, [1, 0]), "positive difference"),
        (lambda: ref.hinge_loss([0.5], [0]), "-1 or"),
        (lambda: ref.empirical_risk([[1], [0]], [1, 0]), "one prediction per label"),
        (lambda: ref.bayes_error([[0.5, 0.6]]), "sum to 1"),
        (lambda: ref.ncut([[0, 1], [1, 0]], []), "either side"),
        (lambda: ref.cut([[0, 1], [1, 0]], [2]), "numbered"),
        (lambda: ref.laplacian([[0, 1], [2, 0]]), "symmetric"),
        (lambda: ref.fiedler(np.zeros((3, 3))), "needs an edge"),
        (lambda: ref.least_ncut(np.ones((21, 21))), "At most 20"),
        (lambda: ref.rademacher_complexity(np.ones((2, 21))), "sampled_rademacher"),
        (lambda: ref.growth_function(np.eye(60), 30), "too many"),
        (lambda: ref.radon_partition(np.eye(3)), "needs 5 points"),
        (lambda: ref.Rectangles().shatters([1, 2]), "dimension 2"),
        (lambda: ref.LinearSVM(math.inf).fit([[0], [1], [2]], [0, 1, 0]), "soft margin"),
        (lambda: ref.KernelSVM("rbf").fit([[0], [1]], [0, 1]), "gaussian, polynomial"),
        (lambda: ref.KNNClassifier(3).fit([[0], [1]], [0, 1]).predict([[0]]), "3 neighbours"),
        (lambda: ref.InverseDistanceRegressor(weights=[1]).fit([[0, 1]], [0]), "2 weights"),
    ],
)
def test_refusal_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_class_may_be_larger_than_any_float():
    assert ref.consistent_bound(2**2000, 10_000, 0.5) == pytest.approx(2001 * math.log(2) / 10_000)
