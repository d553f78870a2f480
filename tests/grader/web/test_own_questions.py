"""A course's own checker and an order of steps, from the form and `validate` to the team's page."""

import re

import pytest

from grader import release_challenge

PLUGIN = """
import numpy as np
from grader import Challenge, Construction, Dataset, Order, checker, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(600, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:], y[200:])

def first_column(X_train, y_train, X_test):
    return (X_test[:, 0] > 0).astype(int)

@checker("numbers")
def factors(answer, product):
    return None if product / answer[0] == answer[1] else "Their product is another"

@hookimpl
def grader_challenges():
    quiz = [Construction("Factor 35.", factors, {"product": 35}, 2, "5; 7")]
    quiz += [Order("Get dressed.", ["socks", "trousers", "shoes"], [[], [], [0, 1]])]
    return [Challenge("toy", load, first_column, metrics.accuracy, quiz)]
"""


@pytest.fixture
def toy(course):
    """Released, and then the plugin is gone."""
    plugin = course.root / "challenges" / "toy.py"
    plugin.write_text(PLUGIN, encoding="utf-8")
    release_challenge(course, "toy")
    plugin.unlink()
    return course


def answer(school, team, factors, *steps):
    visitor = school.visitor(team)
    visitor.send(school.classroom.predictions())
    page = visitor.client.get("/c/toy/quiz").text
    shown = re.findall(r"socks|trousers|shoes", page)
    order = " → ".join("ABC"[shown.index(step)] for step in steps)
    sheet = re.search(r'name="sheet" value="([^"]*)"', page)[1]
    return school.text(visitor.post("/c/toy/quiz", sheet=sheet, q1=factors, q2=order))


def test_both_are_read_by_the_server_and_marked_without_the_plugin(school, classroom, grade):
    assert "q1 cannot be read" in answer(school, "Herons", "7", "socks", "trousers", "shoes")
    assert "cannot be read" not in answer(school, "Herons", "-7; -5", "trousers", "socks", "shoes")
    answer(school, "Owls", "5; 6", "socks", "shoes", "trousers")
    teams = classroom.grade()
    assert teams["herons"].quiz.points == 2
    assert teams["owls"].quiz.points == 0
    grade("publish", "toy")
    page = next(school.root.glob("reports/toy/**/owls*.html")).read_text(encoding="utf-8")
    assert "Their product is another" in page
    assert "Too early: shoes" in page


def test_a_crash_leaves_that_team_ungraded_and_tells_the_staff(school, classroom):
    answer(school, "Herons", "0; 7", "socks", "trousers", "shoes")
    answer(school, "Owls", "5; 7", "socks", "trousers", "shoes")
    teams = classroom.grade()
    assert (teams["herons"].status, teams["herons"].points) == ("error", None)
    assert "The checker factors failed" in teams["herons"].attention[-1].message
    assert teams["owls"].points == 100


def test_a_corrected_checker_marks_the_sheets_that_are_out(school, classroom, toy):
    answer(school, "Herons", "0; 7", "trousers", "socks", "shoes")
    mended = PLUGIN.replace("product / answer[0] == answer[1]", "product == answer[0] * answer[1]")
    (toy.root / "challenges" / "toy.py").write_text(mended, encoding="utf-8")
    release_challenge(toy, "toy", replace=True)
    assert [mark.state for mark in classroom.grade()["herons"].quiz.marks] == ["wrong", "right"]


def test_validate_reads_both_from_the_handout_alone(classroom, grade):
    files = {"team.toml": classroom.team("Owls", "7"), "predictions.csv": classroom.predictions()}
    folder, handout = classroom.submissions, next(classroom.root.glob("handouts/toy"))
    classroom.write(files | {"answers.txt": classroom.answers("7")})
    assert "cannot be read" not in grade("validate", folder, "--handout", handout).output
    classroom.write({"answers.txt": classroom.answers("7").replace("5; 7", "5")})
    assert "2 numbers are expected" in grade("validate", folder, "--handout", handout).output
