from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.model.settings import Settings
from grader.reports.term import exact, term_grade

GRADES = {"F": 0, "A": 90, "C": 66.666, "B": 80}


def grade(points, weights=None, drop_lowest=0):
    shares = {name: exact(value) / 100 for name, value in points.items()}
    weights = dict.fromkeys(points, 1) | (weights or {})
    return term_grade(shares, weights, Settings(grades=GRADES, drop_lowest=drop_lowest))


@pytest.mark.parametrize(
    ("points", "percent", "letter"),
    [
        ([89.996], 89.996, "B"),
        ([90.004], 90, "A"),
        ([89.9, 90.1], 90, "A"),
        ([105], 105, "A"),
        ([-5], -5, "F"),
    ],
)
def test_the_percentage_shows_on_which_side_it_lies(points, percent, letter):
    found = grade({str(n): value for n, value in enumerate(points)})
    assert (found.percent, found.letter) == (percent, letter)


def test_decimal_weights_reach_the_letter():
    assert grade({"a": 90, "b": 90, "c": 90}, {"a": 0.1, "b": 0.2, "c": 0.7}).letter == "A"


def test_the_lowest_share_is_dropped_and_of_equals_the_heavier():
    found = grade({"a": 50, "b": 50, "c": 100}, {"b": 3}, drop_lowest=1)
    assert (found.dropped, found.percent) == (("b",), 75)


def test_a_better_score_does_not_move_the_drop_to_a_lighter_challenge():
    assert {grade({"a": 50, "b": b, "c": 100}, {"b": 3}, drop_lowest=1).percent for b in (49, 51)} == {75}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.tuples(st.integers(-10, 110), st.integers(1, 5)), min_size=4, max_size=6), st.integers(0, 3)
)
def test_no_other_drop_gives_more(challenges, dropped):
    points, weights = ({str(n): each[side] for n, each in enumerate(challenges)} for side in (0, 1))
    choices = combinations(points, len(points) - dropped)
    most = max(grade({name: points[name] for name in kept}, weights).percent for kept in choices)
    found = grade(points, weights, dropped)
    assert found.percent == most
    assert grade({n: value for n, value in points.items() if n not in found.dropped}, weights).percent == most


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from([90, 80, 66.666]), st.fractions(-1, 1, max_denominator=1000), st.integers(0, 6))
def test_the_shown_percentage_has_the_same_letter(threshold, offset, places):
    share = (exact(threshold) + offset / 10**places) / Fraction(100)
    found = term_grade({"a": share}, {"a": 1}, Settings(grades=GRADES))
    assert grade({"a": found.percent}).letter == found.letter
    assert abs(exact(found.percent) - 100 * share) <= Fraction(1, 200)
