"""Whether two plain values are the same, and if not, how they differ.

A list, a tuple and an array with the same entries are the same, and so are 1, 1.0 and True.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..util.problems import count
from ..util.text import first_few, shorten

_NUMBER = int | float | complex | np.number | np.bool_


@dataclass(frozen=True)
class Tolerance:
    """A number is right within `absolute + relative * |expected|`, and a whole number within `absolute`."""

    relative: float
    absolute: float


def difference(got: Any, expected: Any, tolerance: Tolerance) -> str | None:
    """Say how a value differs from the expected one, if at all, as the end of a sentence about it."""
    got = in_form_of(got, expected)
    return shape_difference(got, expected) or _value_difference(got, expected, tolerance)


def in_form_of(got: Any, expected: Any) -> Any:
    """Return the value with the containers that `expected` has, as far as it fits them."""
    if isinstance(got, np.ndarray) and not got.ndim:
        got = got.item()
    if isinstance(expected, np.ndarray):
        return got if (array := _array(got)) is None else array
    if isinstance(expected, dict) and isinstance(got, dict):
        return {name: in_form_of(part, expected.get(name)) for name, part in got.items()}
    if not isinstance(got, list | tuple | np.ndarray):
        return got
    entries = got.tolist() if isinstance(got, np.ndarray) and got.ndim == 1 else list(got)
    if isinstance(expected, list | tuple) and len(entries) == len(expected):
        return type(expected)(map(in_form_of, entries, expected))
    return got


def shape_difference(got: Any, expected: Any) -> str | None:
    """Say how the shapes differ, whatever the values."""
    got = in_form_of(got, expected)
    if isinstance(expected, np.ndarray):
        fits = isinstance(got, np.ndarray) and got.shape == expected.shape
    elif isinstance(expected, dict):
        fits = isinstance(got, dict) and got.keys() == expected.keys()
    elif isinstance(expected, list | tuple):
        fits = isinstance(got, list | tuple) and len(got) == len(expected)
    else:
        fits = isinstance(got, _NUMBER if isinstance(expected, _NUMBER) else type(expected))
    if not fits:
        return f"is {shape_in_words(got)}, but should be {shape_in_words(expected)}"
    for name in _part_names(expected):
        if wrong := shape_difference(got[name], expected[name]):
            return f"has a part [{name!r}] that {wrong}"
    return None


def shape_in_words(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, dict):
        keys = first_few([shorten(repr(key), 20) for key in value], 6)
        return f"a dictionary with the keys {keys}" if value else "an empty dictionary"
    if isinstance(value, list | tuple | set):
        return f"a {type(value).__name__} of {count(len(value), 'item')}"
    return "None" if value is None else "a string" if isinstance(value, str) else "a number"


def numbers(value: Any) -> np.ndarray | None:
    """Return the value as an array of numbers, or None if it is none."""
    array = _array(value)
    if array is not None and array.dtype.kind == "O" and not any(isinstance(x, str) for x in array.flat):
        with suppress(OverflowError, TypeError):  # Whole numbers beyond 64 bits.
            return array.astype(float)
    return array if array is not None and array.dtype.kind in "biufc" else None


def is_finite(value: Any) -> bool:
    """Whether the value holds neither NaN nor infinity."""
    if isinstance(value, tuple | list | dict):
        return all(is_finite(value[name]) for name in _part_names(value))
    return (found := numbers(value)) is None or bool(np.isfinite(found).all())


def _array(value: Any) -> np.ndarray | None:
    """Return nested lists of numbers or strings as an array, or None if they are anything else."""
    if isinstance(value, np.ndarray | _NUMBER):
        return np.asarray(value)
    try:
        # As objects first: an array of strings would give each the room of the longest.
        items = np.array(value, object)
        entries = items.ravel().tolist()
        if all(isinstance(entry, _NUMBER) for entry in entries):
            return np.array(entries).reshape(items.shape)
    except ValueError:  # Rows of unequal shape.
        return None
    return items if all(isinstance(entry, _NUMBER | str) for entry in entries) else None


def _part_names(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value)
    return list(range(len(value))) if isinstance(value, list | tuple) else []


def _value_difference(got: Any, expected: Any, tolerance: Tolerance) -> str | None:
    if isinstance(expected, dict | list | tuple):
        for name in _part_names(expected):
            if wrong := _value_difference(got[name], expected[name], tolerance):
                return f"has a part [{name!r}] that {wrong}"
        return None
    theirs, ours = numbers(got), numbers(expected)
    if theirs is None or ours is None or (isinstance(got, int) and isinstance(expected, int)):
        off = np.asarray(np.asarray(got, object) != np.asarray(expected, object))
    else:
        off = ~_close(theirs, ours, tolerance)
    if not off.any():
        return None
    if theirs is not None and np.isnan(theirs[off]).any():
        return "holds NaN"
    if off.size == 1:
        return "is not the expected value"
    first = ", ".join(map(str, np.argwhere(off)[0]))
    return f"differs in {off.sum()} of {off.size} places, first at [{first}]"


def _close(got: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    is_whole = expected.dtype.kind in "biu"
    if is_whole and got.dtype.kind in "biu":
        return got == expected
    # A count that is off by one is wrong, however large. Only a float's rounding is forgiven.
    relative = min(tolerance.relative, 1e-12) if is_whole else tolerance.relative
    with np.errstate(all="ignore"):
        off = np.abs(got * 1.0 - expected)
        near = (off <= tolerance.absolute + relative * np.abs(expected * 1.0)) & np.isfinite(off)
    return near if near.all() else near | (got == expected) | (np.isnan(got) & np.isnan(expected))
