import json
import subprocess
import sys
from collections import Counter

import pytest

from grader import Choice, Construction, File, Formula, GraderError, Number, Plot, Seeds, Select, Whole
from grader.quiz import (
    answers_text,
    check_keys,
    checkers,
    freeze_quiz,
    mark_quiz,
    question_from,
    questions,
    read_answers,
    sheet_of,
    solutions,
)
from grader.quiz.page import quiz_page
from grader.quiz.terminal import as_text
from grader.registry import Registry

SEEDS = Seeds(b"quiz")
CHOICE = Choice("Raising k lowers the …", right="variance", wrong=["bias"])
SHATTER = Construction("Two more?", "rectangles-shatter", {"given": [[0, 1], [1, 0]]}, 2, "(-1, 0), (0, -1)")
ITEMS = [
    Number("A quarter?", 0.25, mistakes={"Halved once": 0.5}, solution="Halve $1$ twice."),
    Whole("Samples?", 176, {"Rounded down": 175}, points=2),
    Formula("The gap?", "sqrt(2 ln(4)/m)", {"m": (10, 99)}, {"No root": "2 ln(4)/m"}),
    SHATTER,
]
RIGHT = "sheet: 7\nq1: 1/4\nq2: 176\nq3: 2 √(ln(2)/m)\nq4: (0.5, 5), (0.5, -5)\n"


def frozen(*items, seeds=SEEDS, overrides=None):
    return freeze_quiz(items, seeds, Registry(), overrides)


@pytest.fixture(scope="module")
def quiz():
    return frozen(*ITEMS)


def marked(content, quiz):
    content = content.encode() if isinstance(content, str) else content
    answers = read_answers(File.of("answers.txt", content), quiz.public)
    return answers, mark_quiz(answers, quiz.public, quiz.keys)


@pytest.mark.parametrize(
    "content",
    [
        RIGHT,
        RIGHT.replace("\n", "\r\n").encode("utf-16"),
        RIGHT.replace("\n", "\r").encode("utf-8-sig"),
        RIGHT.upper().replace(":", " :\t"),
        RIGHT.replace("\nq", "\n").replace(":", ")").replace("sheet)", "Sheet"),
        RIGHT.replace("\nq", "\nQuestion ").replace("\n", "  # a remark\n\n"),
        RIGHT.replace(": ", ":\n").replace("), (", ")\n("),
        "".join(reversed(RIGHT.splitlines(keepends=True))),
        "sheet: 007\nq1:\nq2: 176\n" + RIGHT.replace(" ", "\N{NO-BREAK SPACE}"),
    ],
)
def test_files_as_people_save_them(content, quiz):
    answers, result = marked(content, quiz)
    assert (answers.problems, result.sheet, result.points, result.max) == ((), 7, 5, 5)


def test_wrong_unreadable_and_blank_differ(quiz):
    answers, result = marked("sheet: 7\nq1: 50%\nq2: many\nq3: 2 ln(4)/m\nq4: ???\nq9: 1", quiz)
    assert [(mark.state, mark.mistake) for mark in result.marks] == [
        ("wrong", "Halved once"),
        ("unreadable", None),
        ("wrong", "No root"),
        ("blank", None),
    ]
    assert [problem.location for problem in answers.problems] == [
        "answers.txt:3",
        "answers.txt",
        "answers.txt:6",
    ]


def test_reading_never_hints(quiz):
    wrong = "sheet: 7\nq1: -9\nq2: 0\nq3: sqrt(-m)\nq4: (0, 0), (0, 0)\n"
    answers, result = marked(wrong, quiz)
    assert answers.problems == ()
    assert {mark.state for mark in result.marks} == {"wrong"}


@pytest.mark.parametrize("hedge", ["q1: 0.25\nq1: 0.5", "q1:\n0.25\n0.5", "q1:\n0.5\n2", "q1:\n1\n4"])
def test_two_answers_to_one_question_are_not_guessed_between(hedge, quiz):
    assert marked(f"sheet: 7\n{hedge}", quiz)[1].marks[0].state == "unreadable"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("q1: 0.25", "no sheet"),
        ("sheet: 7\nsheet: 8\nq1: 0.25", "several sheets"),
        ("sheet: 01234567\nq1: 0.25", "not the number"),
        ("sheet: " + "9" * 5000, "not the number"),
        ("{\\rtf1 " + RIGHT, "not plain text"),
        (RIGHT + "#" * 100_000, "100 kB"),
        (RIGHT + "1\n" * 2000, "2,000 lines"),
        (bytes(range(256)), "no sheet"),
    ],
    ids=range(8),
)
def test_without_a_sheet_nothing_is_marked(content, cause, quiz):
    answers, result = marked(content, quiz)
    assert cause in answers.problems[0].message
    assert (result.sheet, result.points, result.max) == (None, 0, 5)


def test_no_answers_and_no_quiz(quiz):
    result = mark_quiz(None, quiz.public, quiz.keys)
    assert (result.points, result.max, frozen()) == (0, 5, None)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (Number("?", 0.3, 0.01), ["0.29", "0.31"], ["0.289", "0.3101"]),
        (Number("?", -200, "1%"), ["-198", "-202"], ["200", "-197.9"]),
        (Number("?", 1e-20), ["1.005e-20"], ["0"]),
        (Number("?", 0), ["0", "0.3 - 0.1 - 0.2"], ["1e-6"]),
        (Formula("?", "exp(-m)", {"m": (50, 60)}), ["1/e^m"], ["0", "exp(-2m)"]),
    ],
)
def test_tolerances(question, right, wrong):
    quiz = frozen(question)
    points = [marked(f"sheet: 1\nq1: {text}", quiz)[1].points for text in right + wrong]
    assert points == [1] * len(right) + [0] * len(wrong)


@pytest.mark.parametrize(
    ("chosen", "points"), [("pq", 1), ("p", 0.5), ("pqx", 0.75), ("px", 0.25), ("pqwxyz", 0), ("x", 0)]
)
def test_partial_credit(chosen, points):
    quiz = frozen(Select("?", ["p", "q"], ["w", "x", "y", "z"]))
    quiz.public["questions"][0]["variants"][1:] = []
    options = quiz.public["questions"][0]["variants"][0]["options"]
    letters = ", ".join("ABCDEF"[options.index(option)] for option in chosen)
    assert marked(f"sheet: 1\nq1: {letters}", quiz)[1].points == points


def test_sheets_are_pinned_and_ignore_the_spelling_of_an_id():
    public = {"format": 1, "salt": "00", "sheets": 999_999}
    assert {sheet_of(text, public) for text in ("01234567", "1234567", " 0123 4567 ")} == {402700}


def test_teams_seldom_share_questions():
    quiz = frozen(*[lambda rng: Whole(f"{rng.integers(10**6)}?", 1)] * 4)
    sheets = [sheet_of(str(number), quiz.public) for number in range(200)]
    assert len({tuple(q.prompt for q in solutions(sheet, quiz.public, quiz.keys)) for sheet in sheets}) == 200


def test_the_public_part_does_not_depend_on_the_keys():
    def public(number, formula):
        return frozen(Number("?", number, solution=formula), Formula("?", formula, {"m": (1, 9)})).public

    assert public(1, "m") == public(2, "m^2")


def test_the_secret_decides_the_order_of_options():
    quizzes = [frozen(CHOICE, seeds=SEEDS.child(str(number))) for number in range(40)]
    firsts = Counter(quiz.public["questions"][0]["variants"][0]["options"][0] for quiz in quizzes)
    assert min(firsts["bias"], firsts["variance"]) >= 10
    assert frozen(CHOICE, *ITEMS) == frozen(CHOICE, *ITEMS)


def test_a_later_checker_changes_only_later_releases(quiz, monkeypatch):
    stricter = checkers.Checker("rectangles-shatter", 2, "points", lambda answer, given: "No")
    monkeypatch.setitem(checkers.CHECKERS, stricter.id, stricter)
    assert marked(RIGHT, quiz)[1].points == 5
    assert marked(RIGHT, frozen(*ITEMS))[1].points == 4


def test_a_newer_format_is_refused(quiz):
    with pytest.raises(GraderError, match="Upgrade"):
        questions(1, quiz.public | {"format": 3})


def test_marking_needs_only_the_stored_data(quiz):
    script = """
import json, sys
from grader import File
from grader.quiz import mark_quiz, read_answers, solutions
public, keys, text = json.load(sys.stdin)
print(mark_quiz(read_answers(File.of("a", text.encode()), public), public, keys).points)
print("<math" in solutions(7, public, keys)[0].solution)
heavy = {"sklearn", "scipy", "pandas", "markdown_it", "grader.reference", "grader.challenges"}
print(heavy & set(sys.modules))
"""
    stored = json.dumps([quiz.public, quiz.keys, RIGHT])
    run = subprocess.run(
        [sys.executable, "-c", script], input=stored, capture_output=True, text=True, check=True
    )
    assert run.stdout.split() == ["5", "True", "set()"]


def test_a_topic_gives_different_generators_and_the_same_for_everyone():
    quiz = frozen("lower-bounds", "chernoff-tail", "lower-bounds", "lower-bounds")
    assert len({question["title"] for question in quiz.public["questions"]}) == 4


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("svn", "Did you mean 'svm'"),
        (lambda rng: 1 / 0, "ZeroDivisionError"),
        (42, "not a question"),
        (Choice("?", "a", "bias"), "as a list"),
        (Choice("?", "a", []), "a wrong one"),
        (Number("?", float("nan")), "nan"),
        (Number("?", 1, "wide"), "tolerance"),
        (Whole("?", 1.5), "not a whole number"),
        (Whole("?", 1, points=0), "positive"),
        (Formula("?", "x", {"m": (1, 2)}), "no meaning"),
        (Construction("?", "radon", {}, 4, "A"), "no checker"),
    ],
)
def test_an_authors_slip_is_named(item, cause):
    with pytest.raises(GraderError, match=cause):
        frozen(item)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (Choice("?", "same", ["same "]), "appears twice"),
        (Formula("?", "m", {"m": (1, 9)}, function=lambda m: m + 1), "marked wrong"),
        (Construction("?", "same-subset", {"subset": [0]}, 3, "A", ["a"]), "gets full marks"),
        (Construction("?", "same-subset", {"set": [0]}, 3, "A"), "does not fit"),
    ],
)
def test_unsound_keys_are_found(item, cause, quiz):
    (problem,) = check_keys(frozen(item))
    assert cause in problem.message
    assert check_keys(quiz) == []


def test_questions_from_plain_values():
    tables = [
        {"right": "a", "wrong": [2]},
        {"right": ["a"], "wrong": ["b"]},
        {"right": 3},
        {"right": 3, "tolerance": 1},
    ]
    made = [question_from({"prompt": "?", **table}) for table in tables]
    assert list(map(type, made)) == [Choice, Select, Whole, Number]
    assert check_keys(frozen(*made)) == []
    for table, cause in [
        ({"rigth": 1}, "'right'"),
        ({"right": "1"}, "without quotes"),
        ({"right": True}, "must be"),
    ]:
        with pytest.raises(GraderError, match=cause):
            question_from({"prompt": "?", **table})


def test_the_page_is_typeset_and_text_stays_text():
    figure = Plot([[0, 0], [2, 1]], [1, -1])
    quiz = frozen(
        Choice("Is $x^2$ <b>odd</b>?", "<i>no", ["yes"], title="a\nq1: <u>", figure=figure, solution="Hush")
    )
    page = quiz_page("<script>⟦sheet⟧", 5, quiz.public)
    assert "<msup>" in page and page.count("<circle") == 2 and "&lt;script&gt;⟦sheet⟧" in page
    assert not any(text in page for text in ("<b>odd", "<i>", "<u>", "Hush", "http"))
    assert marked(answers_text(5, quiz.public), quiz)[1].marks[0].state == "blank"


def test_a_courses_template_travels_in_the_quiz(tmp_path):
    own = '{% extends "builtin/quiz.html" %}{% block instructions %}Ours, sheet {{ sheet }}{% endblock %}'
    (tmp_path / "quiz.html").write_text(own, encoding="utf-8")
    page = quiz_page("T", 5, frozen(CHOICE, overrides=tmp_path).public)
    assert "Ours, sheet 5" in page and "variance" in page
    (tmp_path / "style.css").write_text("", encoding="utf-8")
    (tmp_path / "quiz.html").write_text("{{ sheet }}", encoding="utf-8")
    with pytest.raises(GraderError, match="shows no questions"):
        frozen(CHOICE, overrides=tmp_path)


def test_mathematics_in_a_terminal():
    text = r"So $\sqrt{\ln \frac{2}{1 - \delta}} \le x_1^2$ for $\bar{X} = -1$, $5 or $6"
    assert as_text(text) == "So √(ln(2/(1 − δ))) ≤ x₁² for X̄ = −1, $5 or $6"
    assert as_text("| $x$ | 10 |\n| - | - |\n| label | 1 |\n") == "        x   10\n    label    1\n"
