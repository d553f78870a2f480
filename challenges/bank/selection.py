"""Lecture 8: choosing a hypothesis, and choosing a class."""

import numpy as np

import grader.reference as ref
from grader import Choice, Formula, Number, generator

from ._writing import Rng, between, both_signs, distinct, num, table, vector


@generator("model-selection", "Empirical risk minimisation")
def erm_threshold(rng: Rng) -> Number:
    points, labels = distinct(rng, 8, 1, 20), both_signs(rng, 8)
    risk = ref.ThresholdClassifier().fit(points[:, None], labels).empirical_risk_
    ordered = labels[np.argsort(points)]
    errors = [(ordered[:cut] > 0).sum() + (ordered[cut:] < 0).sum() for cut in range(9)]
    return Number(
        r"A class holds the classifiers that are $+1$ for $x > a$ and $-1$ otherwise, for all real $a$."
        + table({"$x$": points, "$y$": labels})
        + "What is the empirical risk of an empirical risk minimiser on this sample?",
        risk,
        mistakes={
            "Allowed both directions": 1 - max(errors) / 8,
            "Counted errors, not their share": 8 * risk,
        },
        solution=f"Sorted by $x$, the labels are ${vector(ordered)}$. The nine places for the threshold make "
        f"${vector(errors)}$ errors. Divide the least by 8.",
    )


@generator("model-selection", "Estimation and approximation error")
def error_decomposition(rng: Rng) -> Number:
    thresholds = [[1] * 3, [0, 1, 1], [0, 0, 1], [0] * 3]
    while True:
        mass, ones = (1 + rng.multinomial(7, [1 / 3] * 3)) / 10, rng.choice([1, 2, 3, 7, 8, 9], 3) / 10
        joint = np.column_stack([mass * (1 - ones), mass * ones])
        if (error := ref.approximation_error(joint, thresholds)) > 0.01:
            break
    risks, bayes = [ref.risk(joint, hypothesis) for hypothesis in thresholds], ref.bayes_error(joint)
    return Number(
        "A class holds the classifiers that are 1 for $x > a$ and 0 otherwise, for all real $a$."
        + table({"$x$": range(1, 4), "$P(x)$": mass, r"$P(y = 1 \mid x)$": ones})
        + "The excess of a learnt hypothesis over the Bayes error splits into estimation and approximation "
        "error. What is the approximation error of this class?",
        error,
        mistakes={"Gave the best risk in the class": min(risks), "Gave the Bayes error": bayes},
        solution=f"The four classifiers have the risks ${vector(risks)}$, and the Bayes error is "
        f"${num(bayes)}$. The approximation error is the least risk less the Bayes error. No amount of data "
        "reduces it.",
    )


@generator("model-selection", "Structural risk minimisation")
def srm_choice(rng: Rng) -> Choice:
    aim = between(rng, 0, 3)
    while True:
        m = 100 * between(rng, 2, 20)
        errors, complexities = (
            np.sort(distinct(rng, 4, 1, 35))[::-1] / 100,
            np.sort(distinct(rng, 4, 1, 22)) / 100,
        )
        scores = errors + [ref.srm_penalty(each, k, m) for k, each in enumerate(complexities, 1)]
        if scores.argmin() == aim and np.diff(np.sort(scores))[0] > 0.003:
            break
    return Choice(
        r"Structural risk minimisation adds $\mathfrak{R}_m(H_k) + \sqrt{\ln(k)/m}$ to the empirical risk of "
        f"a hypothesis from the $k$-th class. The sample has $m = {m}$ points."
        + table({"$k$": range(1, 5), "least empirical risk": errors, r"$\mathfrak{R}_m(H_k)$": complexities})
        + "From which class does it choose?",
        f"$H_{aim + 1}$",
        [f"$H_{k + 1}$" for k in range(4) if k != aim],
        solution=f"The penalised risks are ${vector(scores.round(4))}$, and the least wins.",
    )


@generator("model-selection", "Leave-one-out cross-validation")
def leave_one_out(rng: Rng) -> Number:
    while True:
        points, labels = np.cumsum(distinct(rng, 8, 1, 9)), both_signs(rng, 8)
        nearest = ref.nearest_neighbours(points, points, 2)[:, 1]
        if error := ref.empirical_risk(labels[nearest], labels):
            break
    return Number(
        "A sample has eight points on the line."
        + table({"$x$": points, "$y$": labels})
        + "Cross-validation with eight folds predicts each point from the seven others. Which error rate "
        "does it report for the 1-nearest-neighbour classifier?",
        error,
        mistakes={"Gave the training error": 0, "Gave the accuracy": 1 - error},
        solution=f"The nearest other points have the labels ${vector(labels[nearest])}$, of which "
        f"{num(8 * error)} differ from the truth. The training error of this classifier is 0 and says "
        "nothing.",
    )


@generator("model-selection", "The price of cross-validation")
def validation_formula(rng: Rng) -> Formula:
    percent = between(rng, 10, 45)
    bound = "sqrt(ln(k) / ({0}m)) + sqrt(ln(4/delta) / (2 * {0}m))"
    return Formula(
        r"With probability $1 - \delta$, the risk of the $k$-th candidate differs from its error on $n$ "
        r"validation points by at most $\sqrt{\ln(k)/n} + \sqrt{\ln(4/\delta)/(2n)}$. You have $m$ points, "
        f"train on {100 - percent}% of them and validate on the rest. What is the bound then? Ignore "
        "rounding to whole points.",
        bound.format(percent / 100),
        {"k": (2, 30), "m": (500, 5000), "δ": (0.01, 0.2)},
        {"Took the training share": bound.format((100 - percent) / 100), "Took all points": bound.format(1)},
        lambda k, m, delta: ref.validation_bound(k, percent / 100, m, delta),
        solution=f"Only held-out points are independent of the candidates, so $n = {percent / 100} m$.",
    )


@generator("model-selection", "The guarantee of ERM")
def erm_guarantee(rng: Rng) -> Number:
    bits, m, best = between(rng, 8, 40), 1000 * between(rng, 2, 12), between(rng, 3, 20) / 100
    gap = ref.finite_class_bound(2**bits, m, 0.05)
    return Number(
        r"With probability $1 - \delta$, every $h$ in a finite class has "
        rf"$|R(h) - \hat{{R}}(h)| \le \sqrt{{(\ln |H| + \ln(2/\delta))/(2m)}}$. A class has $2^{{{bits}}}$ "
        f"hypotheses, the best of them with risk ${best}$. Which bound follows for the risk of an empirical "
        rf"risk minimiser on ${m}$ points, for $\delta = 0.05$?",
        best + ref.erm_bound(2**bits, m, 0.05),
        mistakes={"Paid the gap once": best + gap, "Gave the estimation error only": 2 * gap},
        solution=f"The gap, ${num(gap)}$, is paid twice: from the minimiser's risk to its empirical risk, "
        "which is at most that of the best hypothesis, and from there to that hypothesis's risk.",
    )
