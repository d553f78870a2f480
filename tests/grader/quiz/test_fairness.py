"""The check on shortcuts and blind strategies, against questions that have those faults."""

import math
from itertools import product

import numpy as np
import pytest

import grader.reference as ref
from grader import Choice, Construction, GraderError, Number, Order, Seeds, Select, Whole, generator
from grader.quiz import freeze_quiz
from grader.quiz.fairness import check_fairness
from grader.quiz.guessing import chance
from grader.quiz.marking import credit
from grader.registry import Registry
from grader.testing import question_tests


def frozen(item):
    return freeze_quiz([item], Seeds(b"fair"), Registry())


def by_truth(options):
    return [text for text in options if options[text]], [text for text in options if not options[text]]


def massart(rng):
    m = int(rng.integers(20, 200))
    slip = {"m thresholds": ref.massart_bound(m, m)}
    return Number(
        f"Massart's bound for thresholds on {m} points?", ref.massart_bound(m + 1, m), mistakes=slip
    )


def growth_bound(rng):
    m = 100 * int(rng.integers(3, 40))
    right, slip = (
        0.1 + ref.growth_bound(count, m, 0.05) for count in (ref.Intervals().growth(m), math.comb(m, 2))
    )
    return Number(f"The bound for intervals on {m} points?", right, mistakes={"Pairs of points": slip})


def erm_guarantee(rng):
    bits, m = int(rng.integers(30, 40)), 1000 * int(rng.integers(2, 12))
    right, slip = (0.2 + ref.erm_bound(2**bits, m, delta) for delta in (0.05, 0.1))
    return Number(f"The risk of ERM for {bits} bits and {m} points?", right, mistakes={"One side": slip})


def vc_dimensions(rng):
    while True:
        size, (boxes, first, second, degree) = rng.integers(2, 9), rng.integers(2, [5, 9, 9, 9])
        classes = {
            f"boxes in {boxes}": 2 * boxes,
            f"degree {degree}": degree + 1,
            "intervals": 2,
            "thresholds": 1,
        }
        classes |= {f"half-spaces in {n}": n + 1 for n in (first, second)}
        if all(options := by_truth({text: dimension >= size for text, dimension in classes.items()})):
            return Select(f"Which shatter {size} points?", *options)


def cheeger_range(rng):
    while True:
        h, values = rng.integers(10, 46) / 100, 0.004 * 1.5 ** rng.permutation(15)[:5]
        if all(options := by_truth({f"{value:.2g}": h**2 / 2 <= value <= 2 * h for value in values})):
            return Select(f"Which eigenvalues go with h = {h}?", *options)


def network_vc_bound(rng):
    while True:
        d, aim = int(rng.integers(100, 900)), rng.integers(4, 10) / 10
        sizes = [int(d * 1.7**k) for k in 2 + rng.permutation(9)[:5]]
        if all(options := by_truth({f"m = {m}": ref.vc_bound(d, m, 0.05) < aim for m in sizes})):
            return Select(f"Which m certify {aim} for V = {d}?", *options)


def lloyd_on_an_oblong(rng):
    corners = np.array([[0, 0], [7, 0], [0, 5], [7, 5]]) + rng.integers(1, 3, (4, 2))
    points = rng.permutation(corners)
    least = min(ref.kmeans_cost(points, code >> np.arange(4) & 1) for code in range(1, 8))
    low = ", ".join("ABCD"[place] for place in np.flatnonzero(points[:, 1] < 3))
    data = {"points": points, "least": least}
    return Construction(f"Get Lloyd stuck on {points.tolist()}.", "poor-lloyd-fixed-point", data, 4, low)


def finite_vc_dimension(rng):
    aim = rng.integers(1, 4)
    while True:
        count = rng.integers(*{1: (4, 6), 2: (5, 11), 3: (9, 11)}[aim])
        rows = rng.permutation(16)[:count, None] >> np.arange(4) & 1
        if ref.vc_dimension(rows) == aim:
            table = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows.T)
            return Choice(f"The VC dimension?\n\n{table}", str(aim), [str(d) for d in range(5) if d != aim])


def srm_with_an_idle_penalty(rng):
    errors = rng.permutation([0.1, 0.2, 0.3, 0.4])
    scores = errors + [ref.srm_penalty(0, k, 2000) for k in range(1, 5)]
    options = by_truth({f"H{k}": k == scores.argmin() for k in range(4)})
    return Choice(f"{errors}?", options[0][0], options[1], {"No penalty": f"H{errors.argmin()}"})


def wordy(rng):
    return Choice(f"Case {rng.integers(999)}?", "it " * rng.integers(9, 999), ["a", "bb", "ccc"])


def constant(rng):
    return Whole(f"What is {rng.integers(99, 999)} to the power 0?", 1)


def copied(rng):
    return Whole(f"What is the larger of {(n := rng.integers(99, 999))} and 9?", n)


def growing_steps(rng):
    return Order(f"Case {rng.integers(999)}.", ["a", "bb", "ccc", "dddd"])


@pytest.mark.parametrize(
    ("question", "severity", "cause"),
    [
        (massart, "error", "'m thresholds' gets full marks on"),
        (growth_bound, "error", "'Pairs of points' gets full marks on"),
        (erm_guarantee, "error", "'One side' gets full marks on"),
        (srm_with_an_idle_penalty, "error", "'No penalty' gets full marks on"),
        (vc_dimensions, "warning", "ticking"),
        (cheeger_range, "warning", "ticking"),
        (network_vc_bound, "warning", "largest options"),
        (lloyd_on_an_oblong, "warning", "a random answer"),
        (finite_vc_dimension, "warning", "the size of the table"),
        (wordy, "warning", "earns 100% of the points, where chance earns 25%"),
        (constant, "warning", "earns 100%"),
        (copied, "warning", "copying"),
        (growing_steps, "warning", "short steps first"),
    ],
)
def test_a_faulty_question_is_caught(question, severity, cause):
    problem = next(check_fairness(frozen(question)))
    assert problem.severity == severity
    assert cause in problem.message


def test_one_fixed_question_proves_nothing():
    assert list(check_fairness(frozen(Choice("?", "the longest of all", ["a", "b", "c", "d"])))) == []


def test_a_pool_of_claims_under_one_prompt_may_be_learnt():
    def claims(rng):
        chosen = rng.permutation(list("abcdefghijkl"))[:5]
        return Select(
            "Which are true?", *by_truth({"m": True, "n": False} | {c: c in "acegik" for c in chosen})
        )

    assert list(check_fairness(frozen(claims))) == []


def test_numbers_for_which_a_shortcut_works_are_drawn_again():
    def parity(rng):
        n = int(rng.integers(999))
        return Construction(
            f"{n}?", "same-subset", {"subset": [n % 2]}, 2, "AB"[n % 2], mistakes={"First": "A"}
        )

    assert {key["answer"] for key in frozen(parity).keys["questions"]["q1"]} == {"B"}


@pytest.mark.parametrize(
    "question",
    [
        Choice("?", "a", ["b"], {"Typo": "c"}),
        Select("?", ["a"], ["b"], {"Typo": ["a", "c"]}),
        Construction("?", "same-subset", {"subset": [0]}, 2, "A", mistakes={"Typo": "Z"}),
    ],
)
def test_a_shortcut_that_nobody_can_type_is_refused(question):
    with pytest.raises(GraderError, match="no possible answer"):
        frozen(question)


def test_chance_is_the_mean_over_all_sets_of_options():
    variant, key = {"kind": "select", "options": list("abcde")}, {"value": [1, 3]}
    sets = [np.flatnonzero(ticks).tolist() for ticks in product([0, 1], repeat=5) if any(ticks)]
    assert chance(variant, key) == pytest.approx(np.mean([credit(each, variant, key)[0] for each in sets]))


@pytest.mark.parametrize(("question", "cause"), [(massart, "full marks"), (network_vc_bound, "chance")])
def test_an_authors_test_fails_for_either_fault(question, cause):
    source = generator("ours")(question)
    with pytest.raises(pytest.fail.Exception, match=cause):
        question_tests(source, draws=40)(source)


def test_an_authors_test_names_a_typo():
    with pytest.raises(GraderError, match="Did you mean 'sauer-sum'"):
        question_tests("sauer-sun")("sauer-sun")


test_sound_questions_pass = question_tests("vc-dimensions", "network-vc-bound", "finite-class-budget")
