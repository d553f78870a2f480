"""Lecture 16: shallow neural networks."""

import numpy as np

import grader.reference as ref
from grader import Choice, Construction, Number, Whole, generator

from ._writing import Rng, between, distinct, num, one_of, pick, table, typed, vector


@generator("networks", "A network through given points")
def relu_interpolation(rng: Rng) -> Construction:
    knots, slopes = (
        np.cumsum(rng.integers(1, 4, 4)),
        distinct(rng, 3, 1, 4) * pick(rng, [1, -1, 1], [-1, 1, -1]),
    )
    bends, constant = np.diff(slopes, prepend=0), between(rng, -3, 5)
    values = ref.Network(np.ones(3), -knots[:3], bends, constant)(knots)
    return Construction(
        r"Give $c, a_1, t_1, a_2, t_2, a_3, t_3$, in this order, such that the ReLU network "
        r"$\Phi(x) = c + \sum_{i=1}^3 a_i \max(0, x - t_i)$ takes these values, each within $0.01$."
        + table({"$x$": knots, r"$\Phi(x)$": values}),
        "relu-interpolates",
        {"points": np.column_stack([knots, values]), "tolerance": 0.01},
        7,
        typed([constant, *np.column_stack([bends, knots[:3]]).flat]),
        [typed([constant, *np.column_stack([slopes, knots[:3]]).flat])],
        names=("c", "a1", "t1", "a2", "t2", "a3", "t3"),
        solution=f"Start at $c = {constant}$ and put a kink at each of the first three inputs. The slopes "
        f"between the points are ${vector(slopes)}$, and each $a_i$ is the change of slope: "
        f"${vector(bends)}$.",
    )


@generator("networks", "Approximating with a network")
def approximation_error(rng: Rng) -> Number:
    neurons, length, scale = between(rng, 3, 12), between(rng, 1, 4), between(rng, 2, 9)
    knots = np.linspace(0, length, neurons + 1)
    slopes = np.diff(scale * knots**2) / np.diff(knots)
    network = ref.Network(np.ones(neurons), -knots[:-1], np.diff(slopes, prepend=0), 0)
    middles = (knots[:-1] + knots[1:]) / 2
    error = np.abs(network(middles) - scale * middles**2).max()
    return Number(
        f"A ReLU network with {neurons} neurons joins the values of $f(x) = {scale}x^2$ at {neurons + 1} "
        f"equally spaced points of $[0, {length}]$, both ends included, by straight lines. What is its "
        "largest error on that interval?",
        error,
        mistakes={"Took the whole step for half of it": 4 * error},
        solution=f"A chord over a step of width $h = {length}/{neurons}$ is furthest from the parabola in "
        f"the middle, by ${scale}h^2/4$. So twice the neurons leave a quarter of the error.",
    )


@generator("networks", "Counting parameters")
def network_parameters(rng: Rng) -> Whole:
    side, neurons = between(rng, 8, 35), between(rng, 5, 60)
    d = side * side
    return Whole(
        rf"A network $\Phi(x) = \sum_i c_i \, \varrho(\langle a_i, x \rangle + b_i) + e$ with {neurons} "
        f"neurons reads pictures of {side} × {side} grey pixels. How many real parameters does it have?",
        ref.network_parameters(neurons, d),
        {"Left out the biases": neurons * (d + 1), "Left out the last bias": neurons * (d + 2)},
        solution=f"Each neuron has ${d}$ input weights, a bias and an output weight: "
        rf"${neurons} \cdot {d + 2} + 1$.",
    )


@generator("networks", "When a network's VC bound says something")
def network_vc_bound(rng: Rng) -> Choice:
    neurons, d = between(rng, 3, 20), between(rng, 2, 4)
    dimension, place = ref.network_vc_bound(neurons, d), between(rng, 0, 4)
    while True:
        aim, first = between(rng, 10, 40) / 100, rng.uniform(10, 1000)
        sizes = [int(float(f"{dimension * first * 1.3**k:.2g}")) for k in range(5)]
        gaps = np.array([ref.vc_bound(dimension, m, 0.05) for m in sizes])
        if (gaps >= aim).sum() == place and np.abs(gaps / aim - 1).min() > 0.01:
            break
    options = [f"$m = {m}$" for m in sizes]
    return Choice(
        f"Take as given that the signs of ReLU networks with {neurons} neurons and {d} inputs have VC "
        rf"dimension at most $V = {dimension}$. The VC bound on $R(h) - \hat{{R}}(h)$ is "
        r"$\sqrt{2V \ln(em/V)/m} + \sqrt{\ln(1/\delta)/(2m)}$. One such network fits all $m$ training "
        f"points. Which is the least of these $m$ for which the bound certifies a risk below ${num(aim)}$ "
        "with probability $0.95$?",
        *one_of(options, place),
        solution="The bound is "
        + "; ".join(f"{gap:.4f} for {text}" for text, gap in zip(options, gaps, strict=True))
        + ".",
    )
