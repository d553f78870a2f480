"""Plain data as JSON: the only form in which an exercise's inputs and answers are stored or sent.

None, booleans, strings, lists and ordinary numbers are themselves. All else is `{kind: content}`.
"""

from __future__ import annotations

import base64
import math
import numbers
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

MAX_ITEMS = 100_000
"""In one array or list."""
_KINDS = "biufcU"
_SHORTER = {"g": "<f8", "G": "<c16"}


class NotPlain(Exception):
    """A value that is no plain data. The text says what it is."""


def encode(value: Any) -> Any:
    """Return the value in a form that JSON holds exactly. What stands for an array becomes one."""
    if isinstance(value, np.ndarray):  # First, since the abstract classes below are slow to rule out.
        return _encode_array(value)
    if isinstance(value, np.generic) and value.dtype.kind in _KINDS:
        value = value.item()
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Integral):
        return int(value) if abs(int(value)) < 2**53 else {"int": hex(int(value))}
    if isinstance(value, (numbers.Real, Decimal)):
        return float(value) if math.isfinite(value) else {"float": repr(float(value))}
    if isinstance(value, complex):
        return {"complex": [encode(value.real), encode(value.imag)]}
    if isinstance(value, Mapping):
        return {"dict": [_encode_all(item) for item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": _encode_all(value)}
    if isinstance(value, (Sequence, Iterator, MappingView)):
        return _encode_all(value)
    if isinstance(value, Set):
        return {"set": sorted(_encode_all(value), key=repr)}
    if hasattr(value, "toarray"):  # A sparse matrix.
        return encode(value.toarray())
    if hasattr(value, "__array__") and not isinstance(value, np.generic):  # A table or a tensor.
        return encode(np.asarray(value.detach() if hasattr(type(value), "detach") else value))
    raise NotPlain(f"an object of the type {type(value).__name__}")


def _encode_all(values: Any) -> list[Any]:
    items = list(islice(values, MAX_ITEMS + 1))
    _limit(len(items))
    return [encode(item) for item in items]


def _encode_array(array: np.ndarray) -> Any:
    _limit(array.size)
    if array.dtype.kind not in _KINDS or not array.ndim:
        return encode(array.tolist())
    # Long doubles and the order of bytes differ between machines.
    kind = _SHORTER.get(array.dtype.char) or array.dtype.str.replace(">", "<")
    content = base64.b64encode(np.asarray(array, kind).tobytes()).decode()
    return {"array": [kind, list(array.shape), content]}


def _limit(items: int) -> None:
    if items > MAX_ITEMS:
        raise NotPlain(f"an array or a list of more than {MAX_ITEMS:,} items")


def decode(data: Any) -> Any:
    """Return a new copy of an encoded value. Whatever the data, nothing but plain data is made of it."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    return _DECODERS[kind](content)


def _decode_array(content: list[Any]) -> np.ndarray:
    name, shape, text = content
    if not isinstance(name, str) or (kind := np.dtype(name)).kind not in _KINDS:
        raise NotPlain("an array of objects")
    _limit(math.prod(max(int(length), 1) for length in shape))
    return np.frombuffer(base64.b64decode(text), kind).reshape(shape).copy()


def _member(value: Any) -> Any:
    return frozenset(value) if isinstance(value, set) else value


_DECODERS: dict[str, Any] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": lambda parts: complex(*decode(parts)),
    "dict": lambda items: {_member(key): value for key, value in decode(items)},
    "tuple": lambda items: tuple(decode(items)),
    "set": lambda items: set(map(_member, decode(items))),
    "array": _decode_array,
}
