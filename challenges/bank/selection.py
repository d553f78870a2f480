"""Lecture 8: choosing a hypothesis, and choosing a class."""

import numpy as np

import grader.reference as ref
from grader import Choice, Formula, Number, Whole, generator

from ._writing import (
    Rng,
    between,
    both_signs,
    distinct,
    num,
    one_of,
    pick,
    rounded_up,
    some_delta,
    table,
    vector,
)


@generator("model-selection", "Empirical risk minimisation")
def erm_threshold(rng: Rng) -> Number:
    while True:
        points, labels, copies = distinct(rng, 8, 1, 20), both_signs(rng, 8), rng.integers(1, 6, 8)
        signed, m = (labels * copies)[np.argsort(points)], copies.sum()
        errors = [signed[:cut].clip(0).sum() - signed[cut:].clip(None, 0).sum() for cut in range(9)]
        # Where a threshold makes e errors, its mirror image makes m − e.
        either_way = min(*errors, m - max(errors))
        if either_way < min(errors) < min(errors[0], errors[-1]):
            break
    risk = (
        ref.ThresholdClassifier().fit(points.repeat(copies)[:, None], labels.repeat(copies)).empirical_risk_
    )
    return Number(
        r"A class holds the classifiers that are $+1$ for $x > a$ and $-1$ otherwise, for all real $a$. In "
        "this sample, each example occurs as often as the last row says."
        + table({"$x$": points, "$y$": labels, "times": copies})
        + "What is the empirical risk of an empirical risk minimiser on it?",
        risk,
        mistakes={
            "Allowed both directions": either_way / m,
            "Predicted the majority": min(errors[0], errors[-1]) / m,
            "Counted errors, not their share": m * risk,
        },
        solution=f"From left to right, the nine places for the threshold make ${vector(errors)}$ errors. "
        f"Divide the least by the ${m}$ examples.",
    )


@generator("model-selection", "Estimation and approximation error")
def error_decomposition(rng: Rng) -> Number:
    thresholds = [[1] * 3, [0, 1, 1], [0, 0, 1], [0] * 3]
    while True:
        mass, ones = (
            (1 + rng.multinomial(7, [1 / 3] * 3)) / 10,
            rng.choice([*range(1, 8), *range(13, 20)], 3) / 20,
        )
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
    # The penalty for k must change the choice, which it can only lower: so the last class never wins.
    aim, count = between(rng, 0, 4), 6
    while True:
        m = pick(rng, 50, 100, 200)
        errors = np.cumsum(rng.integers(1, m // 10, (500, count)), axis=1)[:, ::-1] / m
        complexities = np.cumsum(rng.integers(5, 50, (500, count)), axis=1) / 1000
        for_k = np.array([ref.srm_penalty(0, k, m) for k in range(1, count + 1)])
        scores = errors + complexities + for_k
        fits = (scores.argmin(axis=1) == aim) & (np.diff(np.sort(scores))[:, 0] > 0.001)
        for partial in errors + complexities, errors + for_k:
            fits &= partial[:, aim] > partial.min(axis=1) + 0.001
        if fits.any():
            break
    errors, complexities, scores = (each[fits.argmax()] for each in (errors, complexities, scores))
    classes = [f"$H_{k}$" for k in range(1, count + 1)]
    return Choice(
        r"Structural risk minimisation adds $\mathfrak{R}_m(H_k) + \sqrt{\ln(k)/m}$ to the empirical risk of "
        f"a hypothesis from the $k$-th class. The sample has $m = {m}$ points."
        + table(
            {
                "$k$": range(1, count + 1),
                "least empirical risk": errors,
                r"$\mathfrak{R}_m(H_k)$": complexities,
            }
        )
        + "From which class does it choose?",
        *one_of(classes, aim),
        {
            "Left out the penalty for k": classes[(errors + complexities).argmin()],
            "Left out the complexity": classes[(errors + for_k).argmin()],
        },
        solution="The root pays for the union bound over the classes, and here it changes the choice. "
        f"The sums are ${vector(scores.round(4))}$, and the least wins.",
    )


@generator("model-selection", "Leave-one-out cross-validation")
def leave_one_out(rng: Rng) -> Number:
    m = between(rng, 7, 11)
    while True:
        points, labels = np.cumsum(distinct(rng, m, 1, 12)), both_signs(rng, m)
        nearest = ref.nearest_neighbours(points, points, 2)[:, 1]
        if error := ref.empirical_risk(labels[nearest], labels):
            break
    return Number(
        f"A sample has {m} points on the line."
        + table({"$x$": points, "$y$": labels})
        + f"Cross-validation with {m} folds predicts each point from all the others. Which error rate "
        "does it report for the 1-nearest-neighbour classifier?",
        error,
        mistakes={"Gave the training error": 0, "Gave the accuracy": 1 - error},
        solution=f"The nearest other points have the labels ${vector(labels[nearest])}$, of which "
        f"{round(m * error)} differ from the truth. The training error of this classifier is 0 and says "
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
def erm_guarantee(rng: Rng) -> Whole:
    bits, epsilon, delta = between(rng, 8, 40), between(rng, 2, 10) / 100, some_delta(rng)
    return rounded_up(
        f"A class has $2^{{{bits}}}$ hypotheses. Bound $|R(h) - \\hat{{R}}(h)|$ for all of them at once, by "
        "Hoeffding's two-sided inequality and the union bound. What is the least $m$ for which this shows "
        f"that, with probability ${num(1 - delta)}$, the risk of an empirical risk minimiser exceeds the "
        f"least risk in the class by at most ${epsilon}$?",
        ref.finite_class_sample_size(2**bits, epsilon / 2, delta),
        "The gap is paid twice: from the minimiser's risk to its empirical risk, which is at most that of "
        "the best hypothesis, and from there to that hypothesis's risk. So we need "
        rf"$2 \sqrt{{(\ln |H| + \ln(2/\delta))/(2m)}} \le {epsilon}$, or "
        rf"$m \ge 2 (\ln |H| + \ln(2/\delta))/{epsilon}^2$.",
        {
            "Paid the gap once": ref.finite_class_sample_size(2**bits, epsilon, delta),
            "Took ln(1/δ) for ln(2/δ)": ref.finite_class_sample_size(2**bits, epsilon / 2, 2 * delta),
        },
    )


@generator("model-selection", "Training, validation and test data")
def data_roles(rng: Rng) -> Choice:
    names = ["P", "Q", "R"]
    train, validate, test = rng.permutation(names).tolist()
    count, spoilt = between(rng, 10, 90), between(rng, 0, 3) == 0
    choosing = pick(
        rng,
        f"fits {count} networks of different widths to {train}, and keeps the one that errs least on "
        f"{validate}",
        f"trains a network on {train} for {count} epochs, and keeps it as it was when it erred least on "
        f"{validate}",
    )
    harmless = (
        f"It measures the error on {test}, is disappointed, and keeps the network all the same.",
        f"It measures the error on {test} before and after its lunch break, and changes nothing.",
    )
    harmful = (
        f"It repeats all this from new random starts, and ends with the result that errs least on {test}.",
        f"It then moves the network's threshold to where the error on {test} is least.",
    )
    return Choice(
        f"A team has three independent samples P, Q and R from one distribution. It {choosing}. "
        f"{pick(rng, *(harmful if spoilt else harmless))} On which sample is the error of the final "
        "classifier an unbiased estimate of its risk?",
        *one_of(
            [*(f"On {name} only" for name in names), "On none of them"], 3 if spoilt else names.index(test)
        ),
        solution=f"The classifier was fitted to {train} and chosen on {validate}, so both errors are "
        "optimistic. "
        + (
            f"It was then tuned on {test}, which made that a second validation sample."
            if spoilt
            else f"Nothing about it depends on {test}, which is therefore a test sample."
        ),
    )
