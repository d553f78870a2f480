import json
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from grader.runs.inside.plain import NotPlain, decode, encode

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.complex_numbers() | st.text()
KINDS = st.sampled_from(["?", "u1", "<i8", "<f4", "<f8", "<c16", "<U3"])
VALUES = st.recursive(
    SCALARS | arrays.arrays(KINDS, arrays.array_shapes(min_side=0, max_side=2)),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.integers() | st.text(), inner)
    ),
    max_leaves=5,
)


def sent(value):
    return decode(json.loads(json.dumps(encode(value), allow_nan=False)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(VALUES)
def test_a_value_comes_back_exactly(value):
    with np.printoptions(floatmode="unique"):
        assert repr(sent(value)) == repr(value)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (np.float32(0.5), 0.5),
        (np.array(3), 3),
        (Fraction(1, 4), 0.25),
        (range(2), [0, 1]),
        ({1: 2}.values(), [2]),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (Counter("aa"), {"a": 2}),
        ({frozenset({1})}, {frozenset({1})}),
        (pd.Series([1.0, 2.0]), np.array([1.0, 2.0])),
        (sparse.eye(2), np.eye(2)),
        (np.array([1.0], ">f8"), np.array([1.0])),
        (np.array([1.0], np.longdouble), np.array([1.0])),
    ],
)
def test_what_stands_for_plain_data_becomes_it(value, plain):
    assert repr(sent(value)) == repr(plain)


@pytest.mark.parametrize("value", [object(), len, iter(int, 1), np.zeros(10**6)])
def test_anything_else_is_refused(value):
    with pytest.raises(NotPlain):
        encode(value)


@pytest.mark.parametrize("array", [["|O", [1], "AAAAAAAAAAA="], ["<f8", [10**12, 0], ""]])
def test_forged_arrays_are_refused(array):
    with pytest.raises(NotPlain):
        decode({"array": array})
