"""Lecture 4 and Atzberger's slides: growth functions, the VC dimension and their bounds."""

import math

import grader.reference as ref
from grader import Choice, Formula, Number, Select, Whole, generator

from ._writing import Rng, between, by_truth, distinct, num, pick, some_delta, table, vector


def _some_class(rng: Rng, kind: int) -> tuple[str, int]:
    """Its description and its VC dimension."""
    n = between(rng, 2, 4 if kind == 0 else 8)
    text, family = [
        (rf"axis-parallel boxes in $\mathbb{{R}}^{n}$", ref.Rectangles(n)),
        (
            rf"half-spaces $\mathrm{{sign}}(\langle w, x \rangle + b)$ in $\mathbb{{R}}^{n}$",
            ref.HalfSpaces(n),
        ),
        (f"signs of polynomials of degree at most {n} on the line", ref.PolynomialSigns(n)),
        ("intervals on the line", ref.Intervals()),
        (r"thresholds $\mathrm{sign}(x - a)$ on the line", ref.Thresholds()),
    ][kind]
    return text, family.vc_dimension


@generator("vc", "Which classes shatter?")
def vc_dimensions(rng: Rng) -> Select:
    while True:
        size, classes = between(rng, 2, 8), dict(_some_class(rng, kind) for kind in (0, 1, 1, 2, 3, 4))
        right, wrong = by_truth({text: dimension >= size for text, dimension in classes.items()})
        if right and wrong:
            break
    return Select(
        f"Which of these classes shatter some set of {size} points?",
        right,
        wrong,
        solution=f"Just those of VC dimension at least {size}. It is "
        + "; ".join(f"{dimension} for {text}" for text, dimension in classes.items())
        + ".",
    )


@generator("vc", "The VC dimension of a finite class")
def finite_vc_dimension(rng: Rng) -> Choice:
    aim = between(rng, 1, 3)
    while True:
        count = between(rng, *{1: (4, 5), 2: (5, 10), 3: (9, 10)}[aim])
        rows = 2 * (distinct(rng, count, 0, 15)[:, None] >> [0, 1, 2, 3] & 1) - 1
        if (dimension := ref.vc_dimension(rows)) == aim:
            break
    values = {f"$x_{i + 1}$": ["+" if sign > 0 else "−" for sign in rows[:, i]] for i in range(4)}
    return Choice(
        "The input space has four points. Each column is one hypothesis of a class."
        + table({"": [f"$h_{{{j + 1}}}$" for j in range(count)], **values})
        + "What is the VC dimension of the class, the size of the largest set that it shatters?",
        str(dimension),
        [str(other) for other in range(5) if other != dimension],
        solution=f"Some set of size {dimension} shows all ${2**dimension}$ patterns, but no set of size "
        f"{dimension + 1} shows more than ${ref.growth_function(rows, dimension + 1)}$ of its "
        f"${2 ** (dimension + 1)}$.",
    )


@generator("vc", "A growth function")
def growth_function(rng: Rng) -> Whole:
    m, degree = between(rng, 6, 25), between(rng, 2, 4)
    terms = [math.comb(m - 1, i) for i in range(degree + 1)]
    return Whole(
        f"In exactly how many ways can the signs of polynomials of degree at most {degree} label {m} "
        r"different points of the line with $\pm 1$? No point is a root.",
        ref.PolynomialSigns(degree).growth(m),
        {
            "Forgot that the first sign is free": sum(terms),
            "Gave Sauer's bound": ref.sauer_sum(degree + 1, m),
        },
        solution=f"A labelling is its first sign and at most {degree} changes of sign among the {m - 1} "
        rf"gaps: $2 \cdot ({' + '.join(map(str, terms))})$.",
    )


@generator("vc", "Sauer's lemma")
def sauer_sum(rng: Rng) -> Whole:
    (text, d), m = _some_class(rng, pick(rng, 0, 1, 2)), between(rng, 11, 18)
    return Whole(
        f"Consider the {text}. Which bound on their number of labellings of {m} points does Sauer's lemma "
        "give, in its form with binomial coefficients?",
        ref.sauer_sum(d, m),
        {
            "Began the sum at 1": ref.sauer_sum(d, m) - 1,
            "Took a VC dimension one too small": ref.sauer_sum(d - 1, m),
        },
        solution=rf"The VC dimension is ${d}$, and $\sum_{{i=0}}^{{{d}}} \binom{{{m}}}{{i}}$ adds up "
        f"${vector(math.comb(m, i) for i in range(d + 1))}$.",
    )


_GROWTH_BOUND = (
    r"With probability $1 - \delta$, every hypothesis of a class with growth function $\Pi$ satisfies "
    r"$$R(h) - \hat{R}(h) \le \sqrt{\frac{2 \ln \Pi(m)}{m}} + \sqrt{\frac{\ln(1/\delta)}{2m}}.$$ "
)


@generator("vc", "The VC bound as a formula")
def vc_bound_formula(rng: Rng) -> Formula:
    k = between(rng, 2, 9)
    space = rf"$\mathbb{{R}}^{{{k}d}}$"
    text, family, dimension, slip = pick(
        rng,
        (f"axis-parallel boxes in {space}", ref.Rectangles, f"{2 * k}d", f"{k}d"),
        (f"affine half-spaces in {space}", ref.HalfSpaces, f"{k}d + 1", f"{k}d"),
        (
            f"signs of polynomials of degree at most ${k}d$ on the line",
            ref.PolynomialSigns,
            f"{k}d + 1",
            f"{k}d",
        ),
    )
    bound = "sqrt(2({0}) ln(e m/({0})) / m) + sqrt(ln(1/delta) / (2m))"
    return Formula(
        rf"{_GROWTH_BOUND}For VC dimension $V \le m$, Sauer's lemma gives $\Pi(m) \le (em/V)^V$. What does "
        f"the right-hand side then become for the {text}?",
        bound.format(dimension),
        {"m": (500, 5000), "d": (1, 9), "δ": (0.01, 0.2)},
        {"Took the wrong VC dimension": bound.format(slip)},
        lambda m, d, delta: ref.vc_bound(family(k * d).vc_dimension, m, delta),
        solution=rf"The VC dimension is $V = {dimension}$, and $\ln \Pi(m) \le V \ln(em/V)$ goes into the "
        "first root.",
    )


@generator("vc", "A bound from the growth function")
def growth_bound(rng: Rng) -> Number:
    m, delta, error = 100 * between(rng, 3, 40), some_delta(rng), between(rng, 2, 15) / 100
    count = ref.Intervals().growth(m)
    return Number(
        f"{_GROWTH_BOUND}A classifier that is $+1$ on an interval of the line and $-1$ outside has training "
        f"error ${error}$ on ${m}$ points. Which bound on its risk does the exact growth function give, for "
        rf"$\delta = {delta}$?",
        error + ref.growth_bound(count, m, delta),
        mistakes={
            "Counted thresholds": error + ref.growth_bound(m + 1, m, delta),
            "Left out the training error": ref.growth_bound(count, m, delta),
        },
        solution="An interval picks two of the $m + 1$ gaps, or holds no point: "
        rf"$\Pi(m) = m(m + 1)/2 + 1 = {count}$. The two roots add up to "
        f"${num(ref.growth_bound(count, m, delta))}$, on top of the training error.",
    )
