"""Typed lists of numbers and of points."""

import re
from collections.abc import Sequence
from contextlib import suppress

from .expressions import number
from .notation import Unreadable, normalise, without_lead_in


def numbers(text: str, size: int, names: Sequence[str] = ()) -> list[float]:
    """Read `size` numbers: in the order of `names` if they are given by name, and otherwise as typed."""
    text = re.sub(r"(?<=[)\]]) ?\^?[T⊤]$", "", normalise(text))
    text = re.sub(r",? and (?=[A-Za-z]\w* ?=)", "; " if ";" in text else ", ", text)
    wanted = [name.lower() for name in names]
    text = re.sub(r"\b([A-Za-z]) ?= ?([(\[][^=]*[)\]])", lambda vector: _by_entry(vector, wanted), text)
    # In "(a, b) = (1, 2)", the names stand together.
    listed = re.match(r"\(?([A-Za-z][\w{}]*(?:[,;] ?[A-Za-z][\w{}]*)+)\)? ?= ?", text)
    labels = re.split("[,;] ?", listed[1]) if listed else re.findall(r"\b([A-Za-z][\w{}]*) ?=", text)
    labels = [re.sub("[_{}]", "", label).lower() for label in labels]
    if not set(labels) & set(wanted):
        return _in_order(text, size)
    if sorted(labels) != sorted(wanted):
        raise Unreadable(f"Name each of {', '.join(names)} once, or none of them.")
    text = text[listed.end() :] if listed else re.sub(r"\b[A-Za-z][\w{}]* ?= ?", "", text)
    values = _in_order(text, size)
    return [values[labels.index(name)] for name in wanted]


def _by_entry(vector: re.Match[str], names: Sequence[str]) -> str:
    """Spell out "w = (1, 2)" as "w1 = 1, w2 = 2", where the answer names other numbers too."""
    entries = [name for at in range(1, len(names)) if (name := f"{vector[1].lower()}{at}") in names]
    if len(entries) < 2 or vector.string.count("=") < 2:
        return vector[0]
    values = _flat(vector[2], len(entries))
    separator = "; " if ";" in vector.string.replace(vector[0], "") else ", "
    return separator.join(f"{name} = {value!r}" for name, value in zip(entries, values, strict=True))


def _in_order(text: str, size: int) -> list[float]:
    """Read `size` numbers as typed, perhaps grouped, as "(1, 2), (3, 4)" or "[1, 2] x [3, 4]"."""
    text = _unwrapped(without_lead_in(text) if text.count("=") < 2 else text)
    groups = _groups(text)
    if 1 < len(groups) < size and size % len(groups) == 0:
        with suppress(Unreadable):
            return [value for group in groups for value in _flat(group, size // len(groups))]
    return _flat(text, size)


def points(text: str, size: int) -> list[list[float]]:
    text = re.sub(r"(\([^()|;]*)\|(?=[^()|;]*\))", r"\1;", without_lead_in(text))  # Schools write (1|2).
    if size == 1:
        return [_flat(text, 2)]
    text = _unwrapped(text)
    parts = _groups(text) or text.split(";")
    if len(parts) != size:
        raise Unreadable(f"{size} points are expected, written as (x, y).")
    return [_flat(part, 2) for part in parts]


def _flat(text: str, size: int) -> list[float]:
    """Read `size` numbers. A comma may part them or mark decimals: the one reading that fits is taken."""
    text = _unwrapped(text.strip())
    readings, reason = set(), f"{size} numbers are expected."
    for separator in (";",) if ";" in text else (r",\s", ",", r",?\s+"):
        parts = re.split(separator, text)
        if len(parts) == size and all(part.count("(") == part.count(")") for part in parts):
            try:
                readings.add(tuple(number(without_lead_in(part)) for part in parts))
            except Unreadable as error:
                reason = str(error)
    if len(readings) > 1:
        raise Unreadable("The commas can be read in two ways. Put semicolons between the numbers.")
    if not readings:
        raise Unreadable(reason)
    return list(readings.pop())


def _groups(text: str) -> list[str]:
    """The outermost brackets with their content, if only separators and names stand between them."""
    groups: list[str] = []
    outside, depth = "", 0
    for character in text:
        if character in "([{":
            groups += [""] * (depth == 0)
            depth += 1
        if depth:
            groups[-1] += character
            depth -= character in ")]}"
        else:
            outside += character
    return [] if depth or re.sub(r"and|[A-Za-z]\w? ?=|[\s,;*x]", "", outside) else groups


def _unwrapped(text: str) -> str:
    return text[1:-1].strip() if _groups(text) == [text] else text
