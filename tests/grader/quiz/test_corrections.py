"""Answers are marked against the sheet that the team was given, and earn nothing once the keys are out."""

import re

import pytest

from grader import Course, GraderError, release_challenge
from grader.course.release import Release
from grader.quiz import answers_text, sheet_of, solutions
from grader.quiz.sheets import variants

PLUGIN = """
from grader import Challenge, Choice, Dataset, Number, Select, Whole, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(1000, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:600], y[200:600], X_spare=X[600:], y_spare=y[600:])

def first_column(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

def double(rng):
    return Whole(f"Twice {{(n := int(rng.integers(1000)))}}?", 2 * n)

@hookimpl
def grader_challenges():
    return [Challenge("toy", load, first_column, metrics.accuracy, [{}])]
"""
FAULTY = 'Choice("The sky?", right="red", wrong=["blue", "green", "pink"])'
SKY = 'Choice("The sky?", right="blue", wrong=["red", "green", "pink"])'
EVEN = 'Select("Even?", right=["2", "4"], wrong=["1", "3", "5"])'
HALF, DOUBLE = 'Number("Half of 1?", 0.5, 0.01)', "double"
TRUTH = {"The sky?": ["blue"], "Even?": ["2", "4"]}
CLOSED = "deadline = 2020-01-01T12:00:00"


def release(classroom, *questions):
    (classroom.root / "challenges/toy.py").write_text(PLUGIN.format(", ".join(questions)), encoding="utf-8")
    released = release_challenge(Course(classroom.root), "toy", replace=True)
    classroom.release = Release.open(Course(classroom.root), "toy")
    return " ".join(map(str, released.problems))


def solve(classroom, team, student_id):
    """Hand in the true answers to the student's sheet, worked out from the handout alone."""
    public, given = classroom.release.handout.quiz, {}
    for question, place in variants(sheet := sheet_of(student_id, public), public):
        variant = question["variants"][place]
        if "options" in variant:
            right = TRUTH[variant["prompt"].replace("clear ", "")]
            given[question["name"]] = ", ".join("ABCDE"[variant["options"].index(each)] for each in right)
        else:
            number = int(re.search(r"\d+", variant["prompt"])[0])
            given[question["name"]] = str(2 * number if "Twice" in variant["prompt"] else number / 2)
    hand_in(classroom, team, student_id, answers_text(sheet, public, given))


def hand_in(classroom, team, student_id, answers):
    files = {"p.csv": classroom.predictions(), "team.toml": classroom.team(team, student_id)}
    classroom.write({f"{team}/{name}": text for name, text in (files | {"answers.txt": answers}).items()})


def marks(classroom):
    return {key: (team.status, team.quiz.points, team.quiz.max) for key, team in classroom.grade().items()}


def test_a_corrected_key_counts_for_the_sheets_that_are_out(classroom):
    release(classroom, FAULTY, DOUBLE, EVEN)
    handed_out = classroom.release.handout.quiz
    for number in range(8):
        solve(classroom, f"t{number}", str(number + 1))
    assert set(marks(classroom).values()) == {("passed", 2, 3)}
    assert "In the quiz" not in release(classroom, SKY, DOUBLE, EVEN)
    assert classroom.release.handout.quiz == handed_out
    assert set(marks(classroom).values()) == {("passed", 3, 3)}


@pytest.mark.parametrize(
    ("questions", "told"),
    [
        ((SKY, DOUBLE, EVEN), "is gone"),
        ((SKY, HALF, EVEN), "is gone"),
        ((EVEN, DOUBLE, HALF, SKY), ""),
        (('Number("Half of 7?", 3.5, 0.01)', SKY, HALF, DOUBLE, EVEN), ""),
        ((SKY, 'Number("Half of 3?", 1.5, 0.01)', DOUBLE, EVEN), "is changed"),
    ],
    ids=["deleted", "generator deleted", "reordered", "added", "reworded"],
)
def test_old_and_new_sheets_are_each_marked_as_they_were_given(classroom, questions, told):
    release(classroom, FAULTY, HALF, DOUBLE, EVEN)
    solve(classroom, "old", "1")
    assert told in release(classroom, *questions)
    solve(classroom, "new", "2")
    expected = {"old": ("passed", 4, 4), "new": ("passed", len(questions), len(questions))}
    assert marks(classroom) == expected
    assert not release_challenge(Course(classroom.root), "toy", replace=True).new
    release(classroom, *questions[::-1])
    assert marks(classroom) == expected


def test_a_question_keeps_its_name_so_that_one_correction_fits_all_sheets(classroom):
    release(classroom, FAULTY, HALF, EVEN)
    solve(classroom, "old", "1")
    sky, half, _ = (question["name"] for question in classroom.release.handout.quiz["questions"])
    release(classroom, HALF, EVEN)
    assert classroom.release.handout.quiz["questions"][0]["name"] == half
    solve(classroom, "new", "2")
    classroom.configure(f'quiz.{sky} = "drop"')
    assert set(marks(classroom).values()) == {("passed", 2, 2)}


@pytest.mark.parametrize(("correction", "points"), [("", [85, 70]), ("drop", [100, 70]), ("all", [100, 85])])
def test_a_question_can_be_dropped_or_given_to_all(classroom, correction, points):
    hand_in(classroom, "a", "1", re.sub("q2: .*", "q2: 9", classroom.answers("1")))
    classroom.write({"b.csv": classroom.predictions()})
    classroom.configure(f'quiz.q2 = "{correction}"' if correction else "")
    assert [team.points for team in classroom.grade().values()] == points


def test_a_correction_of_no_question_is_refused_with_its_line(classroom):
    classroom.configure('[challenges.toy.quiz]\nq1 = "all"\nq7 = "drop"')
    with pytest.raises(GraderError, match=r"line 5.*q7.*no such question"):
        classroom.grade()


def page(classroom):
    return (classroom.root / "reports/toy/teams/a.html").read_text(encoding="utf-8")


def blank(classroom):
    public = classroom.release.handout.quiz
    return answers_text(sheet_of("1", public), public, {"q2": "9"})


def test_without_a_deadline_keys_wait_for_publishing_and_later_answers_for_the_staff(classroom, grade):
    hand_in(classroom, "a", "1", blank(classroom))
    team = classroom.grade()["a"]
    key = solutions(team.quiz.sheet, classroom.release.handout.quiz, classroom.release.quiz_keys)[1].answer
    assert f"<code>{key}</code>" not in page(classroom)
    assert "badge wrong" not in page(classroom)
    grade("publish", "toy")
    assert f"<code>{key}</code>" in page(classroom)
    assert classroom.grade()["a"].points == 70
    assert f"<code>{key}</code>" in page(classroom)
    hand_in(classroom, "a", "1", classroom.answers("1"))
    assert classroom.grade()["a"].status == "held"


def test_answers_may_change_until_the_keys_are_shown(classroom):
    hand_in(classroom, "a", "1", blank(classroom))
    classroom.grade()
    hand_in(classroom, "a", "1", classroom.answers("1"))
    assert classroom.grade()["a"].points == 100


@pytest.mark.parametrize("way", ["same sheet", "other name", "reports deleted"])
def test_answers_changed_after_a_closed_deadline_wait_for_the_staff(classroom, way):
    classroom.configure(CLOSED)
    hand_in(classroom, "a", "1", blank(classroom))
    classroom.grade()
    assert "A right answer" in page(classroom)
    if way == "reports deleted":
        (classroom.root / "reports/toy/results.json").unlink()
    name = "z" if way == "other name" else "a"
    hand_in(classroom, name, "1", classroom.answers("1"))
    assert any("after the quiz's solutions" in p.message for p in classroom.grade()[name].problems)


def test_new_predictions_and_forgotten_teams_are_graded_after_the_keys_are_shown(classroom):
    classroom.configure(CLOSED)
    hand_in(classroom, "a", "1", classroom.answers("1"))
    classroom.grade()
    classroom.write({"a/p.csv": classroom.predictions(4)})
    hand_in(classroom, "b", "2", classroom.answers("2"))
    assert [team.points for team in classroom.grade().values()] == [100, 100]


def test_an_earlier_override_does_not_accept_later_answers(classroom):
    override = CLOSED + '\noverrides.a = {{ accept = true, reason = "{}" }}'
    classroom.configure(override.format("A fourth member."))
    hand_in(classroom, "a", "1", blank(classroom))
    classroom.grade()
    hand_in(classroom, "a", "1", classroom.answers("1"))
    assert classroom.grade()["a"].status == "held"
    classroom.configure(override.format("A fourth member, and the answers were lost."))
    assert classroom.grade()["a"].points == 100


def test_a_team_that_was_graded_without_answers_cannot_add_them_once_keys_are_out(classroom):
    classroom.configure(CLOSED)
    hand_in(classroom, "a", "1", "")
    hand_in(classroom, "b", "2", classroom.answers("2"))
    classroom.grade()
    hand_in(classroom, "a", "1", classroom.answers("1"))
    assert classroom.grade()["a"].status == "held"


def test_withdrawing_the_later_answers_lets_the_earlier_version_count(classroom, grade):
    classroom.configure(CLOSED)
    hand_in(classroom, "a", "1", blank(classroom))
    classroom.grade()
    hand_in(classroom, "a", "1", classroom.answers("1"))
    grade("withdraw", "toy", classroom.grade()["a"].attempts[-1].id)
    assert classroom.grade()["a"].points == 70


def test_a_shorter_new_sheet_that_is_answered_in_full_counts(classroom):
    release(classroom, SKY, HALF, EVEN)
    solve(classroom, "a", "1")
    classroom.grade()
    release(classroom, SKY, EVEN)
    solve(classroom, "a", "1")
    assert marks(classroom) == {"a": ("passed", 2, 2)}


def test_a_release_without_the_quiz_loses_no_sheet(classroom):
    release(classroom, SKY, HALF, EVEN)
    solve(classroom, "a", "1")
    release(classroom)
    release(classroom, HALF, EVEN)
    assert marks(classroom) == {"a": ("passed", 3, 3)}


def test_the_staff_can_say_that_nobody_has_seen_the_keys(classroom):
    classroom.configure(CLOSED)
    hand_in(classroom, "a", "1", blank(classroom))
    classroom.grade()
    hand_in(classroom, "a", "1", classroom.answers("1"))
    classroom.configure(CLOSED + "\naccept_later_answers = true")
    assert classroom.grade()["a"].points == 100
