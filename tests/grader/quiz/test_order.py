from itertools import permutations

import pytest

from grader import File, GraderError, Order, Seeds, generator
from grader.quiz import answers_text, check_keys, freeze_quiz, mark_quiz, question_from, read_answers
from grader.quiz.marking import mark
from grader.quiz.page import quiz_page
from grader.quiz.practice import draw_questions
from grader.registry import Registry

DRESSING = Order("Get dressed.", ["socks", "trousers", "shoes", "leave"], [[], [], [0, 1], [2]])


def frozen(item):
    return freeze_quiz([item], Seeds(b"order"), Registry())


def marks(question):
    """The mark of every order, on one variant."""
    quiz = frozen(question)
    variant, key = quiz.public["questions"][0]["variants"][3], quiz.keys["questions"]["q1"][3]
    letter = dict(zip(variant["options"], "ABCD", strict=True))
    return {
        " ".join(order): mark("q1", ", ".join(map(letter.get, order)), variant, key)
        for order in permutations(question.steps)
    }


def test_every_order_that_respects_the_needs_counts_and_no_other():
    earning = {order: each.points for order, each in marks(DRESSING).items() if each.points}
    assert earning == {"socks trousers shoes leave": 1, "trousers socks shoes leave": 1}


def test_without_needs_there_is_one_order():
    chain = question_from({"prompt": "?", "steps": ["a1", "b1", "c1", "d1"]})
    assert [order for order, each in marks(chain).items() if each.points] == ["a1 b1 c1 d1"]


def test_the_first_step_that_comes_too_early_is_named():
    assert marks(DRESSING)["socks shoes trousers leave"].mistake == "Too early: shoes"


def test_from_the_sheet_to_the_mark():
    quiz = frozen(DRESSING)
    page = quiz_page("T", 7, quiz.public)
    steps = sorted(DRESSING.steps, key=page.index)
    typed = " -> ".join("ABCD"[steps.index(step)] for step in DRESSING.steps)
    answers = read_answers(File.of("a", answers_text(7, quiz.public, {"q1": typed}).encode()), quiz.public)
    assert "from first to last" in page
    assert check_keys(quiz) == []
    assert mark_quiz(answers, quiz.public, quiz.keys).points == 1


@pytest.mark.parametrize("lines", ["q1:\nB\nA\nD\nC", "q1: B,\nA, D,\nC"])
def test_steps_may_stand_on_lines_of_their_own(lines):
    answers = read_answers(File.of("a", f"sheet: 7\n{lines}".encode()), frozen(DRESSING).public)
    assert answers.problems == ()
    assert [letter for letter in answers.given["q1"] if letter.isalpha()] == list("BADC")


def test_practice_lists_the_steps_and_marks_an_order():
    (question,) = draw_questions({"dress": generator("ours")(lambda rng: DRESSING)}, [], 1, seed=0)
    assert "  D. " in question.text
    assert question.mark(question.key["answer"]).state == "right"
    assert question.solution.startswith("One right answer")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"steps": ["a"]}, "2 to 26 steps"),
        ({"steps": ["a", "b"], "needs": [[1], []]}, "earlier steps"),
        ({"steps": ["a", "b"], "needs": [[], [1]]}, "counted from 0"),
        ({"steps": ["a", "b"], "needs": [[0]]}, "for each step"),
        ({"steps": ["a", "b"], "needs": [0, 0]}, "for each step"),
        ({"steps": ["a", "b"], "needs": [[], []]}, "every order"),
        ({"steps": ["a", "b"], "right": "a"}, "has no 'right'"),
        ({"needs": [[], [0]]}, "needs 'steps'"),
    ],
)
def test_an_authors_slip_is_named(table, cause):
    with pytest.raises(GraderError, match=cause):
        frozen(question_from({"prompt": "?", **table}))
