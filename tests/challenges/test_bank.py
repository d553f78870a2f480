import html
import importlib
import re
from itertools import combinations

import numpy as np
import pytest

import grader.reference as ref
from grader import Construction, Number, Seeds
from grader.quiz import check_keys, freeze_quiz
from grader.quiz.fairness import check_fairness
from grader.quiz.marking import mark
from grader.quiz.terminal import as_text
from grader.quiz.typed import fault_of, read_answer
from grader.registry import Registry
from grader.render import markdown

REGISTRY = Registry()
BANK = REGISTRY.questions()
QUIZZES = [importlib.import_module(f"grader.challenges.challenge{n}.quiz").QUIZ for n in range(6)]
COUNTEREXAMPLES = {"unshattered-set", "weak-learning"}


def drawn(name, count=20):
    return [BANK[name].draw(np.random.default_rng(seed)) for seed in range(count)]


def numbers_in(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def as_printed(text):
    """As in the source, in the terminal, and copied from the page."""
    return text, as_text(text), html.unescape(re.sub(r"<[^>]*>", " ", markdown(text)))


def assert_what_is_printed_can_be_typed_back(variant, key):
    if variant["kind"] in ("choice", "select"):
        for place, option in enumerate(variant["options"]):
            for text in as_printed(option):
                assert read_answer(text, variant) == [place]
                assert read_answer(f"{'ABCDEF'[place]}) {text}", variant) == [place]
    for formula in re.findall(r"\$(.+?)\$", key["solution"]):
        is_arithmetic = not re.search("[A-Za-z,|<>]", re.sub(r"\\(?:cdot|sqrt|ln|frac|binom)", "", formula))
        if is_arithmetic and variant["kind"] in ("number", "whole"):
            assert fault_of(formula, {"kind": "number"}) is None, formula
            assert fault_of(as_text(f"${formula}$"), {"kind": "number"}) is None, formula


@pytest.mark.parametrize("name", BANK)
def test_keys_get_full_marks_and_mistakes_do_not(name):
    quiz = freeze_quiz([name], Seeds(b"bank"), REGISTRY)
    variants, keys = quiz.public["questions"][0]["variants"], quiz.keys["questions"]["q1"]
    assert check_keys(quiz) == []
    assert list(check_fairness(quiz)) == []
    assert_what_is_printed_can_be_typed_back(variants[0], keys[0])
    assert len(variants) >= 10 and len({key["answer"] for key in keys}) >= 4
    for variant, key in zip(variants, keys, strict=True):
        assert key["wrong"] and key["solution"]
        # Rounding noise must not stand for an answer of 0, nor reach the text.
        assert not (variant.get("relative") and 0 < abs(key["value"]) < 1e-12)
        text = re.sub(r"<[^>]*>", "", (key["prompt_html"] + key["solution_html"]).replace("</m", " </m"))
        assert not re.search(r"[$\\]|np\.|\.\d{12}|\de-\d", text)
    assert not re.search(r"[$\\]", as_text(variants[0]["prompt"] + " " + keys[0]["solution"]))


def test_the_bank_is_large_and_the_quizzes_cover_its_topics():
    assert len(BANK) >= 40
    assert sum(isinstance(drawn(name, 1)[0], Construction) for name in BANK) >= 8
    assert [len(set(quiz)) for quiz in QUIZZES] == [8] * 6
    assert {BANK[name].topic for quiz in QUIZZES for name in quiz} == {each.topic for each in BANK.values()}


def test_every_quiz_asks_twice_about_assumptions_or_proofs():
    reasoning = {name for name in BANK if name.endswith(("-assumptions", "-argument", "-proof"))}
    assert len(reasoning | COUNTEREXAMPLES) >= 15
    assert min(len(reasoning & set(quiz)) for quiz in QUIZZES) >= 2


def test_the_main_bounds_are_graded():
    assert {"sauer-sum", "rademacher-bound", "margin-bound-formula"} <= set().union(*QUIZZES)


@pytest.mark.parametrize("name", ["finite-class-formula", "curse-formula"])
def test_a_formula_in_a_solution_is_right_when_typed_back(name):
    quiz = freeze_quiz([name], Seeds(b"bank"), REGISTRY)
    variant, key = quiz.public["questions"][0]["variants"][0], quiz.keys["questions"]["q1"][0]
    formula = re.findall(r"\$[^$]*=[^$]*\$", key["solution"])[-1]
    assert mark("", formula, variant, key).state == "right"
    assert mark("", as_text(formula), variant, key).state == "right"


def test_the_kernel_svm_meets_the_kkt_conditions():
    for question in drawn("kernel-decision"):
        rows = [line.split(" | ", 1)[1] for line in question.prompt.splitlines() if line.startswith("| $")]
        points, signs, alpha = (np.array(numbers_in(row)) for row in rows)
        points, query = points.reshape(3, 2), [numbers_in(question.prompt)[-2:]]
        sigma = (float(re.search(r"\^2/(\d)", question.prompt)[1]) / 2) ** 0.5
        margins = ref.gaussian_kernel(points, points, sigma) @ (alpha * signs)
        b = signs[0] - margins[0]
        assert alpha.min() > 0
        assert alpha @ signs == pytest.approx(0, abs=1e-3)
        assert margins + b == pytest.approx(signs, abs=1e-3)
        at_query = ref.gaussian_kernel(query, points, sigma)[0] @ (alpha * signs) + b
        assert question.right == pytest.approx(at_query, abs=1e-3)


def test_the_jl_dimension_is_below_both_trivial_ones():
    for question in drawn("jl-dimension", 200):
        n, d = re.search(r"have \$(\d+)\$ points in \S+?(\d+)", question.prompt).groups()
        assert question.right < min(int(n) - 1, int(d))


def test_the_sweep_misses_the_least_ncut():
    for question in drawn("sweep-cut", 10):
        assert question.right > 1.01 * question.mistakes["Gave the least Ncut of all sets"]


def test_the_slip_of_both_directions_is_the_risk_of_the_best_stump():
    for question in drawn("erm-threshold"):
        rows = [line for line in question.prompt.splitlines() if re.match(r"\| [$t]", line)]
        points, labels, copies = (np.array(numbers_in(row)) for row in rows)
        best = 0.5 - ref.stump_edge(points, labels, copies / copies.sum())
        assert question.mistakes["Allowed both directions"] == pytest.approx(best)


def test_the_checker_of_weak_learning_agrees_with_the_library():
    rng, verdicts = np.random.default_rng(0), set()
    for question in drawn("weak-learning", 60):
        labels, claimed = question.data["labels"], question.data["error"]
        weights = np.array(numbers_in(question.right)) + rng.uniform(0, 0.15, len(labels))
        refutes = 0.5 - ref.stump_edge(range(len(labels)), labels, weights / weights.sum()) >= claimed
        assert (question.checker.check(weights.tolist(), **question.data) is None) == refutes
        verdicts.add(refutes)
    assert verdicts == {True, False}


def test_the_checker_of_unshattered_sets_agrees_with_the_library():
    check, given = drawn("unshattered-set", 1)[0].checker.check, [[1, 1], [4, 2]]
    for point in [7, 3], [2, 4 / 3], [-2, 0], [2, 1], [2.5, 1.6]:
        assert (check([point], given) is None) != ref.HalfSpaces().shatters([*given, point])


def test_support_vectors_are_the_same_under_either_definition():
    # Four points on the margin have many sets of multipliers, some with a 0.
    assert {len(question.data["subset"]) for question in drawn("support-vectors", 150)} == {2, 3}


def fourth_merges(clusters, distance):
    """The distance at the fourth merge of six points, under every way of breaking ties."""
    gaps = {pair: distance(np.abs(np.subtract.outer(*pair))) for pair in combinations(clusters, 2)}
    least = min(gaps.values())
    if len(clusters) == 3:
        return {round(least, 6)}
    merged = (
        [a + b, *(c for c in clusters if c not in (a, b))]
        for (a, b), gap in gaps.items()
        if gap < least + 1e-9
    )
    return set().union(*(fourth_merges(each, distance) for each in merged))


def test_linkage_questions_do_not_turn_on_ties():
    for seed in range(200):
        question = BANK["linkage-height"].draw(np.random.default_rng(seed))
        assert isinstance(question, Number)
        points, linkage = re.search(r"\$(.*?)\$ of the line by (\w+)", question.prompt).groups()
        distance = {"single": np.min, "average": np.mean, "maximum": np.max}[linkage]
        (height,) = fourth_merges([(int(x),) for x in points.split(",")], distance)
        assert question.right == pytest.approx(height, abs=1e-5)
