from fractions import Fraction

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


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from([90, 80, 66.666]), st.fractions(-1, 1, max_denominator=1000), st.integers(0, 6))
def test_the_shown_percentage_has_the_same_letter(threshold, offset, places):
    share = (exact(threshold) + offset / 10**places) / Fraction(100)
    found = term_grade({"a": share}, {"a": 1}, Settings(grades=GRADES))
    assert grade({"a": found.percent}).letter == found.letter
    assert abs(exact(found.percent) - 100 * share) <= Fraction(1, 200)
