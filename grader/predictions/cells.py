"""The cells of the answer as labels, probabilities, values or groups."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ..tables.numbers import floats, is_number, parse_number, plain_number, proven_mark
from ..util.problems import Problem, Refusal
from ..util.text import quote
from .frames import Column, Frame
from .words import Vocabulary, is_missing, loose_key

MAX_MAGNITUDE = 1e50
"""The variance of squared errors takes fourth powers, and they must not overflow."""


def convert(frame: Frame, columns: list[Column], words: Vocabulary) -> np.ndarray:
    match words.schema.kind:
        case "labels":
            return _labels(frame, columns[0].cells, words)
        case "groups":
            return _groups(frame, columns[0].cells, words)
        case "probabilities":
            return _probabilities(frame, columns, words)
        case "values":
            values = _numbers(frame, columns, words, words.schema.low, words.schema.high)
            return values if len(columns) > 1 else values[:, 0]


def _missing(frame: Frame, cells: Sequence[str], row: int) -> Refusal:
    count = sum(map(is_missing, cells))
    cause = f"The prediction is {quote(cells[row]) if cells[row] else 'empty'}."
    return frame.refusal(
        cause + f" {count:,} rows have no usable prediction." * (count > 1),
        "Give a finite prediction for every row; missing values among the inputs are a common cause.",
        row,
    )


def _placeholder(frame: Frame, cell: str, row: int) -> Refusal:
    cause = f"{quote(cell)} is the placeholder from the test file."
    return frame.refusal(cause, "Replace it with your prediction, in every row.", row)


def _labels(frame: Frame, cells: Sequence[str], words: Vocabulary) -> np.ndarray:
    classes = words.schema.classes
    positions = {}
    for cell in dict.fromkeys(cells):
        if (position := words.class_of(cell)) is None:
            raise _no_label(frame, cells, cells.index(cell), words)
        positions[cell] = position
    if any("," in cell and is_number(cell) for cell in positions):
        frame.note("The numbers were read with a decimal comma.")
    for cell, position in positions.items():
        if cell != (label := str(classes[position])) and not (is_number(cell) and is_number(label)):
            frame.note(
                f"Labels were read by their meaning, such as {quote(cell)} as the class {quote(label)}."
            )
            break
    return np.fromiter(map(positions.__getitem__, cells), np.int64, len(cells))


def _no_label(frame: Frame, cells: Sequence[str], row: int, words: Vocabulary) -> Refusal:
    schema, cell = words.schema, cells[row]
    number = parse_number(cell, proven_mark([cell]) or ".")
    if is_missing(cell):
        return _missing(frame, cells, row)
    if number is not None and number == schema.placeholder:
        return _placeholder(frame, cell, row)
    names = [f" ({name})" for name in schema.class_names] or [""] * len(schema.classes)
    listed = ", ".join(f"{label}{name}" for label, name in zip(schema.classes[:10], names, strict=False))
    fix = f"Write one of {listed}{', …' * (len(schema.classes) > 10)}"
    if number is not None and 0 < number < 1:
        cause = f"{quote(cell)} looks like a probability, and labels are due."
        return frame.refusal(cause, f"{fix}: predict(), not predict_proba().", row)
    return frame.refusal(f"{quote(cell)} is not one of the classes.", f"{fix}.", row)


def _groups(frame: Frame, cells: Sequence[str], words: Vocabulary) -> np.ndarray:
    keys: dict[Decimal | str, int] = {}
    groups = {}
    for cell in dict.fromkeys(cells):
        if is_missing(cell):
            raise _missing(frame, cells, cells.index(cell))
        # Letter case tells groups apart: there may be more of them than letters.
        key = loose_key(cell, proven_mark([cell]) or ".") if is_number(cell) else cell
        if isinstance(key, Decimal) and key != key.to_integral_value():
            cause = f"{quote(cell)} is a measurement, and the name of a group is due."
            raise frame.refusal(cause, "Name each group with a whole number or a word.", cells.index(cell))
        groups[cell] = keys.setdefault(key, len(keys))
    if list(keys) == [words.schema.placeholder]:
        raise _placeholder(frame, cells[0], 0)
    return np.fromiter(map(groups.__getitem__, cells), np.int64, len(cells))


def _probabilities(frame: Frame, columns: list[Column], words: Vocabulary) -> np.ndarray:
    values = _numbers(frame, columns, words, 0, 1)
    if len(columns) > 1:
        sums = values.sum(axis=1, keepdims=True)
        excess = np.abs(sums - 1)
        # Rounding to two decimals is allowed for. Left in, it could be used to gain on the log loss.
        if (wrong := np.flatnonzero(excess > min(0.005 * len(columns), 0.1) + 1e-9)).size:
            cause = f"The probabilities of this row add up to {sums[wrong[0], 0]:.4g}."
            raise frame.refusal(cause, "Divide each row by its sum.", int(wrong[0]))
        if excess.max() > 1e-4:
            frame.note("The probabilities are rounded; each row was scaled to add up to 1.")
        values = np.where(excess > 1e-12, values / sums, values)
    if ((values == 0) | (values == 1)).all():
        cause = "Every probability is 0 or 1, as if these were labels."
        frame.notes.append(Problem("warning", cause, "Use predict_proba(), not predict().", frame.top))
    return values if len(columns) > 2 else values[:, -1]


def _numbers(
    frame: Frame, columns: list[Column], words: Vocabulary, low: float | None, high: float | None
) -> np.ndarray:
    values = np.column_stack([_parse(frame, column.cells, words) for column in columns])

    def first(where: np.ndarray) -> tuple[str, int]:
        row, position = np.argwhere(where)[0]
        return columns[position].cells[row], int(row)

    if (placeholder := words.schema.placeholder) is not None:
        left = values == placeholder
        could_be_meant = placeholder == 0 or (
            low is not None and high is not None and low <= placeholder <= high
        )
        if left.all() if could_be_meant else left.any():
            raise _placeholder(frame, *first(left))
    lowest, highest = -MAX_MAGNITUDE if low is None else low, MAX_MAGNITUDE if high is None else high
    if (outside := (values < lowest) | (values > highest)).any():
        cell, row = first(outside)
        if words.schema.kind == "probabilities":
            raise frame.refusal(
                f"{quote(cell)} is not a probability.",
                "Write numbers from 0 to 1, as predict_proba() gives them.",
                row,
            )
        if np.abs(values[row]).max() > MAX_MAGNITUDE:
            raise frame.refusal(
                f"{quote(cell)} is too large to be scored.", "Check whether the training diverged.", row
            )
        bounds = " and ".join(
            f"at {word} {bound:g}" for word, bound in (("least", low), ("most", high)) if bound is not None
        )
        raise frame.refusal(
            f"{quote(cell)} is out of range.", f"A prediction is {bounds}; np.clip() sees to that.", row
        )
    return values


def _parse(frame: Frame, cells: Sequence[str], words: Vocabulary) -> np.ndarray:
    if words.schema.kind == "probabilities" and all(cell.endswith("%") for cell in cells):
        frame.note("Percentages were divided by 100.")
        return _parse(frame, [cell[:-1].strip() for cell in cells], words) / 100
    if frame.delimiter != ";" and (values := floats(cells)) is not None:
        return values
    mark = proven_mark(cells) or _unproven_mark(frame, cells)
    plain = [plain_number(cell, mark) for cell in cells]
    if None in plain:
        row = plain.index(None)
        if is_missing(cells[row]):
            raise _missing(frame, cells, row)
        cause = "has another decimal mark than the other rows" if is_number(cells[row]) else "is not a number"
        raise frame.refusal(f"{quote(cells[row])} {cause}.", "Write plain numbers, such as 0.75.", row)
    if mark == ",":
        frame.note("The numbers were read with a decimal comma.")
    if any(len(number or "") < len(cell) for cell, number in zip(cells, plain, strict=True)):
        frame.note("The marks between thousands were left out.")
    return np.array(plain, float)


def _unproven_mark(frame: Frame, cells: Sequence[str]) -> str:
    """Return the format's usual decimal mark and refuse the other, where three digits follow every mark."""
    usual, other = ",." if frame.delimiter == ";" else ".,"
    for row, cell in enumerate(cells):
        if other in cell and is_number(cell):
            raise frame.refusal(
                f"{quote(cell)} could mean {parse_number(cell, other):g} or {parse_number(cell, usual):g}.",
                "Save with commas between the columns, a decimal point, and nothing between thousands.",
                row,
            )
    return usual if any(usual in cell for cell in cells) else "."
