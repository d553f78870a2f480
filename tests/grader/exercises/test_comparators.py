import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Accepts, AnyOrder, Close, Ties, UpToNames, UpToSign
from grader.exercises.frozen import freeze_comparator, thaw_comparator
from grader.model.closeness import Tolerance
from grader.model.comparators import comparator_of
from grader.runs.inside import plain

A = np.array([[1.0, 2.0], [3.0, -4.0]])
NAN = float("nan")
POSITIVE = Accepts(lambda got, expected: not (got <= 0).any())
ARGMAX = Ties(lambda: [0, 2])
VOTES = Ties(lambda: [[0, 1], [2]], per_entry=True)


def difference(compare, got, expected):
    """Compare as grading does, with a comparator and a key that have been frozen."""
    comparator = comparator_of(compare)
    key = plain.decode(plain.encode(comparator.key(expected, ())))
    thawed = thaw_comparator(freeze_comparator(comparator, lambda check: check), lambda check: check)
    return thawed.difference(got, key, (), Tolerance(1e-5, 1e-6))


@pytest.mark.parametrize(
    ("compare", "got", "expected"),
    [
        (Close(), 1000.009, 1000.0),
        (Close(), 9e-7, 0.0),
        (Close(), 3.0000000001, 3),
        (Close(), True, 1),
        (Close(), 2**70, float(2**70)),
        (Close(), float(2**70 + 1), 2**70 + 1),
        (Close(), [NAN, np.inf], np.array([NAN, np.inf])),
        (Close(), A.tolist(), A),
        (Close(), A, [[1, 2], [3, -4]]),
        (Close(), A + 0j, A),
        (Close(), [A, 1], (A, 1.0)),
        (Close(), {"b": [1], "a": "x"}, {"a": "x", "b": np.ones(1)}),
        (Close(), ["a", "b"], np.array(["a", "b"])),
        (Close(), [], np.zeros(0)),
        (UpToSign(), -A[0], A[0]),
        (UpToSign("row"), A * [[1], [-1]], A),
        (UpToSign("column"), A * [1, -1], A),
        (UpToNames(), ["b", "b", "a"], [0, 0, 1]),
        (AnyOrder(), A[::-1], A),
        (AnyOrder(), {2, 1}, [1, 2]),
        (ARGMAX, 2, 0),
        (VOTES, np.array([1, 2]), [0, 2]),
        (POSITIVE, [5, 6], np.ones(2)),
        (Accepts(POSITIVE.check, any_shape=True), [5], np.ones(2)),
        ((Close(), UpToSign()), [1, -A], (1, A)),
        ({"labels": UpToNames(), 1: Close()}, {"labels": [5], 1: 2}, {"labels": [0], 1: 2}),
    ],
)
def test_what_is_left_open_is_accepted(compare, got, expected):
    assert difference(compare, got, expected) is None


@pytest.mark.parametrize(
    ("compare", "got", "expected", "told"),
    [
        (Close(), 1000.011, 1000.0, "is not the expected value"),
        (Close(), 2e-6, 0.0, "is not the expected value"),
        (Close(), 10**9 + 1.0, 10**9, "is not the expected value"),
        (Close(), 2**70 + 1, 2**70, "is not the expected value"),
        (Close(), 1e308, np.inf, "is not the expected value"),
        (Close(), NAN, 1.0, "holds NaN"),
        (Close(), "1", 1, "is a string, but should be a number"),
        (Close(), None, A, "is None, but should be an array of shape (2, 2)"),
        (Close(), 1.0, np.ones(3), "should be an array of shape (3,)"),
        (Close(), np.ones((3, 1)), np.ones(3), "is an array of shape (3, 1), but"),
        (Close(), A.T, A, "differs in 2 of 4 places, first at [0, 1]"),
        (Close(), (A, [1]), (A, 1), "has a part [1] that is a list of 1 item, but"),
        (Close(), {"a": 1}, {"b": 1}, "should be a dictionary with the keys 'b'"),
        (UpToSign("row"), A * [1, -1], A, "whatever the sign"),
        (UpToSign(), 2 * A, A, "whatever the sign"),
        (UpToNames(), [0, 0, 0], [0, 0, 1], "puts the items 0 and 2 together"),
        (UpToNames(), [0, 1, 2], [0, 0, 1], "separates the items 0 and 1"),
        (AnyOrder(), [1, 1], [1, 2], "lacks item [1]"),
        (ARGMAX, 1, 0, "is none of the 2 right ones"),
        (VOTES, [2, 2], [0, 2], "has an item [0] that is none"),
        (POSITIVE, [5, -6], np.ones(2), "does not do what is asked"),
        (POSITIVE, [NAN, NAN], np.ones(2), "holds NaN"),
        (POSITIVE, [], np.ones(2), "shape (0,)"),
        (Accepts(lambda got, expected: "too long"), 1, 1, "is not accepted: too long"),
        (Accepts(lambda got, expected: 1 / 0), 1, 1, "does not do what is asked"),
        ((Close(), UpToSign()), (-1, A), (1, A), "has a part [0] that"),
    ],
)
def test_a_difference_is_named(compare, got, expected, told):
    assert told in difference(compare, got, expected)


LEAVES = st.none() | st.integers(7, 2**80) | st.text(max_size=2) | st.just(NAN) | st.just(10**400)
GARBAGE = st.recursive(
    LEAVES | st.sampled_from([np.full((2, 2), "a"), np.full((2, 0), 9), np.full(2, 9j), {9}]),
    lambda inner: st.lists(inner, max_size=2) | st.tuples(inner, inner) | st.dictionaries(st.just(0), inner),
    max_leaves=4,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(GARBAGE)
def test_garbage_is_wrong_and_raises_nothing(got):
    assert difference(Close(), got, A)
    assert difference(Close(), got, 1.5)
    assert difference(Close(), got, {0: (1, "right")})
    assert difference(UpToSign(), got, A)
    assert difference(UpToNames(), got, [0, 0, 1])
    assert difference(AnyOrder(), got, A)
    assert difference(VOTES, got, [0, 2])
    assert difference((UpToSign(), ARGMAX), got, (A[0], 0))
