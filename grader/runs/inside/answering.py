"""Calls a function or a class on one case. An author's solution and a team's go through the same code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .plain import decode, encode


def split(arguments: Sequence[Any], counts: Sequence[int]) -> list[Sequence[Any]]:
    """Share out the arguments: `counts` for the methods at the end, and the rest for the first call."""
    parts, end = [], len(arguments)
    for count in reversed(counts):
        parts.append(arguments[end - count : end])
        end -= count
    return [arguments[:end], *reversed(parts)]


def answer(target: Callable[..., Any], inputs: list[Any], methods: dict[str, int]) -> dict[str, Any]:
    """Return the encoded result for encoded inputs, and the positions of the inputs that were changed.

    `methods` are called in order on what `target` returns, each with its number of the inputs.
    """
    arguments = decode(inputs)
    first, *others = split(arguments, list(methods.values()))
    result = instance = target(*first)
    for place, name in enumerate(methods):
        result = getattr(instance, name)(*others[place])
    value = encode(result)
    changed = [place for place, before in enumerate(inputs) if _is_changed(arguments[place], before)]
    return {"value": value, "changed": changed}


def _is_changed(argument: Any, before: Any) -> bool:
    try:
        return bool(encode(argument) != before)
    except Exception:  # It has been given something that is no plain data.
        return True
