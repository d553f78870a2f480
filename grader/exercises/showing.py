"""A case as text that a team can paste into Python."""

from typing import Any

import numpy as np

from ..runs.inside import plain
from ..runs.inside.answering import split
from ..util.text import shorten
from .frozen import Case, FrozenExercise

MAX_LENGTH = 4000
LINE_WIDTH = 100


def input_names(exercise: FrozenExercise, case: Case) -> list[str]:
    """Return a different name for each of the case's inputs."""
    first = len(case.inputs) - sum(exercise.counts.values())
    names = [
        *exercise.parameters[:first],
        *(f"input_{n + 1}" for n in range(len(exercise.parameters), first)),
    ]
    for method, parameters in exercise.methods.items():
        names += [f"{name}_{method}" if name in names else name for name in parameters]
    return names


def show_call(exercise: FrozenExercise, case: Case) -> str:
    """Return the lines that set the inputs and make the call."""
    names = input_names(exercise, case)
    lines = [show_value(value, f"{name} = ") for name, value in zip(names, case.inputs, strict=True)]
    first, *others = (", ".join(part) for part in split(names, list(exercise.counts.values())))
    lines.append(f"{'model = ' * bool(others)}{exercise.name}({first})")
    lines += [f"model.{method}({part})" for method, part in zip(exercise.methods, others, strict=True)]
    return "\n".join(lines)


def show_value(encoded: Any, prefix: str = "") -> str:
    try:
        text = _as_python(plain.decode(encoded))
    except (ValueError, RecursionError, SystemError):  # Such as a number of more digits than Python writes.
        text = "something that cannot be shown"
    return _after(prefix, shorten(text, MAX_LENGTH))


def _as_python(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.zeros({value.shape})"
        # All digits: a rounded input could be another case.
        rows = np.array2string(
            value, LINE_WIDTH, separator=", ", prefix="np.array(", threshold=500, floatmode="unique"
        )
        return f"np.array({rows})"
    if isinstance(value, dict):
        return _enclosed("{", [_after(f"{key!r}: ", _as_python(part)) for key, part in value.items()], "}")
    if isinstance(value, list):
        return _enclosed("[", [*map(_as_python, value[:MAX_LENGTH])], "]")
    if isinstance(value, tuple):
        return _enclosed("(", [*map(_as_python, value[:MAX_LENGTH])], ",)" if len(value) == 1 else ")")
    return repr(value)


def _enclosed(opening: str, items: list[str], closing: str) -> str:
    is_long = any("\n" in item or len(item) > LINE_WIDTH // 3 for item in items)
    return _after(opening, (",\n" if is_long else ", ").join(items)) + closing


def _after(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))
