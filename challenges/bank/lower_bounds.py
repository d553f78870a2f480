"""Lecture 6: what no learner can do."""

import math

import grader.reference as ref
from grader import Formula, Number, Whole, generator

from ._writing import Rng, between, num, pick, rounded_up


@generator("lower-bounds", "Samples that every learner needs")
def realisable_lower_bound(rng: Rng) -> Whole:
    n, epsilon = between(rng, 5, 60), pick(rng, 0.003, 0.007, 0.009, 0.011, 0.013)
    d = ref.PolynomialSigns(n).vc_dimension
    # The bound is a constant over m.
    exact = ref.realisable_lower_bound(d, d) * d / epsilon
    return rounded_up(
        r"For a class of VC dimension $d > 1$, any learner and $m \ge (d - 1)/2$, some distribution and "
        "concept give a risk above $(d - 1)/(32m)$ with probability at least $1/100$. For the signs of "
        f"polynomials of degree at most ${n}$, what is the least $m$ at which this unavoidable risk is at "
        f"most ${epsilon}$?",
        exact,
        rf"This class has $d = {d}$, so we need $m \ge {d - 1}/(32 \cdot {epsilon})$.",
        {"Took the degree for the VC dimension": exact * (n - 1) / (d - 1)},
    )


@generator("lower-bounds", "The agnostic lower bound")
def agnostic_lower_bound(rng: Rng) -> Number:
    n, m = between(rng, 3, 20), 100 * between(rng, 2, 30)
    d = ref.HalfSpaces(n).vc_dimension
    return Number(
        "With noisy labels, any learner for a class of VC dimension $d$ exceeds the best risk in the class "
        r"by $\sqrt{d/(320m)}$, for some distribution and with probability at least $1/64$. How large is "
        rf"this excess for affine half-spaces in $\mathbb{{R}}^{{{n}}}$ and ${m}$ points?",
        ref.agnostic_lower_bound(d, m),
        mistakes={"Forgot the bias in the VC dimension": ref.agnostic_lower_bound(n, m)},
        solution=rf"Half-spaces have $d = {d}$, which gives $\sqrt{{{d}/{320 * m}}}$. Halving it takes four "
        "times the points, where the realisable bound takes twice as many.",
    )


@generator("lower-bounds", "Chernoff's bound")
def chernoff_tail(rng: Rng) -> Number:
    m, mu, gamma = 200 * between(rng, 2, 6), between(rng, 1, 5) / 20, between(rng, 1, 5) / 10
    return Number(
        r"For the mean $\bar{X}$ of $m$ independent variables in $[0, 1]$ with expectation $\mu$, and "
        r"$0 \le \gamma \le 1$, Chernoff's bound is $P(\bar{X} \ge (1 + \gamma)\mu) \le "
        rf"e^{{-m\mu\gamma^2/3}}$. A classifier has risk ${mu}$. Which bound follows for the probability of "
        f"${num(m * mu * (1 + gamma))}$ or more errors on ${m}$ fresh points?",
        ref.chernoff_upper_tail(m, mu, gamma),
        mistakes={
            "Took the absolute excess for γ": math.exp(-m * mu * (mu * gamma) ** 2 / 3),
            "Took Hoeffding's inequality": math.exp(-2 * m * (mu * gamma) ** 2),
        },
        solution=rf"We expect ${num(m * mu)}$ errors, so $\gamma = {gamma}$, and the exponent is "
        f"$-{num(m * mu * gamma**2 / 3)}$.",
    )


@generator("lower-bounds", "Chernoff's lower tail")
def chernoff_formula(rng: Rng) -> Formula:
    k = between(rng, 3, 20)
    return Formula(
        r"For the mean $\bar{X}$ of $m$ independent variables in $[0, 1]$ with expectation $\mu$, Chernoff's "
        r"bound is $P(\bar{X} \le (1 - \gamma)\mu) \le e^{-m\mu\gamma^2/2}$. A region has probability $p$. "
        f"Which bound follows for the probability that at most $mp/{k}$ of $m$ independent points fall into "
        "it?",
        f"exp(-m p ({k - 1}/{k})^2 / 2)",
        {"m": (20, 100), "p": (0.05, 0.4)},
        {"Took the remaining share for γ": f"exp(-m p (1/{k})^2 / 2)"},
        lambda m, p: ref.chernoff_lower_tail(m, p, 1 - 1 / k),
        solution=r"Each variable says whether a point falls into the region, so $\mu = p$ and "
        rf"$\gamma = {k - 1}/{k}$.",
    )
