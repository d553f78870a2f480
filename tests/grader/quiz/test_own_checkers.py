import json
import math

import pytest

from grader import Construction, GraderError, Seeds, checker
from grader.quiz import check_keys, freeze_quiz
from grader.quiz.fairness import check_fairness
from grader.quiz.marking import mark
from grader.registry import Registry


@checker("numbers")
def factors(answer: list[float], product: int, seen: list[float] = ()) -> str | None:
    import math

    if seen:
        seen.clear()
    return None if math.prod(each for each in answer) == product and 1 not in answer else "Not a factoring"


@checker("numbers")
def quotient(answer, product):
    return None if product / answer[0] == answer[1] else "Not a factoring"


@checker("numbers")
def yes_or_no(answer, product):
    return answer[0] * answer[1] == product


@checker("numbers")
def leaning(answer, product):
    return None if any(math.prod(answer) == each for each in [product]) else "Not a factoring"


def frozen(check, **data):
    question = Construction("Factor 35.", check, {"product": 35, **data}, 2, "5; 7", ["5; 6"])
    return freeze_quiz([question], Seeds(b"own"), Registry())


def marked(text, quiz):
    return mark("q1", text, quiz.public["questions"][0]["variants"][0], quiz.keys["questions"]["q1"][0])


def test_any_answer_that_it_verifies_counts():
    quiz = frozen(factors)
    assert check_keys(quiz) == []
    assert marked("-7; -5", quiz).state == "right"
    assert marked("1; 35", quiz).mistake == "Not a factoring"


def test_the_handout_holds_nothing_of_it():
    assert "factors" not in json.dumps(frozen(factors).public)


def test_it_cannot_change_the_key_for_the_next_team():
    quiz = frozen(factors, seen=[1])
    marked("5; 7", quiz)
    assert quiz.keys["questions"]["q1"][0]["data"]["seen"] == [1]


def test_a_crash_is_no_mark():
    with pytest.raises(GraderError, match=r"quotient failed on .* ZeroDivisionError"):
        marked("0; 7", frozen(quotient))


def test_a_key_that_has_lost_its_checker_gives_no_mark():
    quiz = frozen(factors)
    del quiz.keys["questions"]["q1"][0]["source"]
    with pytest.raises(GraderError, match="needs the checker factors"):
        marked("5; 7", quiz)


def test_random_answers_find_a_crash_before_the_release():
    def factoring(rng):
        n = int(rng.integers(99, 999))
        return Construction(f"Factor {2 * n}.", quotient, {"product": 2 * n}, 2, f"2; {n}")

    (problem,) = check_fairness(freeze_quiz([factoring], Seeds(b"own"), Registry()))
    assert problem.severity == "error"
    assert "ZeroDivisionError" in problem.message


def test_true_is_no_verdict():
    (problem,) = check_keys(frozen(yes_or_no))
    assert "returned True" in problem.message


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (leaning, "uses math from outside"),
        (checker("numbers")(lambda answer, product: None), "written with `def`"),
        (factors.check, "Put @checker"),
    ],
)
def test_what_a_release_cannot_store_is_refused(check, cause):
    with pytest.raises(GraderError, match=cause):
        frozen(check)


def test_a_closure_is_refused():
    limit = 3

    @checker("numbers")
    def small(answer, product):
        return None if answer[0] < limit else "Too large"

    with pytest.raises(GraderError, match="uses limit from outside"):
        frozen(small)


def test_a_misspelt_shape_is_named():
    with pytest.raises(GraderError, match="Did you mean 'numbers'"):
        checker("number")
