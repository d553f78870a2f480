"""Which row of the test file each line belongs to: by its id, or else by its place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..problems import Refusal
from .frames import Column, Frame
from .numbers import floats, proven_mark
from .text import quote
from .words import Vocabulary, names_index


def align(frame: Frame, words: Vocabulary) -> tuple[np.ndarray | None, list[Column]]:
    """The test row of each line (None if they are in order), and the columns besides ids and row numbers."""
    ids = _id_column(frame, words) if words.schema.ids is not None else None
    others = [column for column in frame.columns if column is not ids]
    order = _match(frame, ids, words) if ids else None
    if not ids:
        _require_count(frame, words.schema.rows)
    for column in list(others):
        if len(others) > 1 and _is_index(frame, column, words, matched=ids is not None):
            others.remove(column)
            frame.note(f"Column {column.title} only numbers the rows; it was left out.")
    if not others or (
        len(others) == 1 and words.names_id(others[0].name or "") and words.schema.kind != "groups"
    ):
        raise frame.refusal(
            "The file has ids and no predictions.", f"Add a column {quote(words.schema.target)}."
        )
    if words.schema.ids is not None and not ids:
        frame.note("The file has no ids; its rows were taken in the order of the test file.")
    return order, others


def row_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """The cells, if they are whole numbers and no two are equal."""
    head = floats(cells[:8])
    if head is None or (head != head.round()).any() or len(set(cells)) < len(cells):
        return None
    numbers = floats(cells)
    fits = numbers is not None and (numbers == numbers.round()).all() and np.abs(numbers).max() < 2**53
    return numbers if fits else None


def _first_count(cells: Sequence[str]) -> int | None:
    """Where the cells start, if they count upward in steps of one."""
    numbers = row_numbers(cells)
    return int(numbers[0]) if numbers is not None and (np.diff(numbers) == 1).all() else None


def _rows(frame: Frame, cells: Sequence[str], words: Vocabulary) -> list[int | None]:
    decimal = proven_mark(cells[:20]) or ("," if frame.delimiter == ";" else ".")
    return [words.row_of(cell, decimal) for cell in cells]


def _id_column(frame: Frame, words: Vocabulary) -> Column | None:
    named = [column for column in frame.columns if column.key and column.key == words.id_column]
    if named:
        return named[0] if len(named) == 1 else _one_order(frame, named, words)
    if len(frame.columns) == 1:
        (only,) = frame.columns
        return only if tuple(only.cells) == words.schema.ids and len(only.cells) > 20 else None
    taken = {words.target, *words.features} - {""}
    free = [column for column in frame.columns if column.key not in taken]
    sample = min(len(frame.lines), 50)
    found = [
        column
        for column in free
        if 2 * len(set(_rows(frame, column.cells[:sample], words)) - {None}) > sample
        and not _is_plain_index(frame, column, words)
    ]
    claimed = [column for column in free if column.name and words.names_id(column.name)]
    if not found:
        # A column that counts under a name of its own was meant as the ids, and they are the wrong ones.
        counting = [
            c
            for c in free
            if c.name and c.key.isalpha() and not names_index(c.name) and _first_count(c.cells) is not None
        ]
        wrong = [column for column in claimed + counting if not words.names_answer(column.name or "")]
        return wrong[0] if wrong else None
    complete = [
        column
        for column in found
        if len(set(_rows(frame, column.cells, words)) - {None}) == words.schema.rows
    ]
    found = complete or found
    found = [c for c in found if c in claimed] or [c for c in found if not names_index(c.name or "")] or found
    column = _one_order(frame, found, words) if complete else found[0]
    if complete and names_index(column.name or "") and _first_count(column.cells) in (0, 1):
        if _rows(frame, column.cells, words) != list(range(words.schema.rows)):
            raise frame.refusal(
                f"Column {column.title} could be the ids, sorted, or just row numbers; the test file has another order.",
                f"Name the column {quote(words.schema.id_column or 'id')} if it holds the ids; otherwise leave it out.",
            )
    if column.key != words.id_column:
        frame.note(f"Column {column.title} was read as the ids.")
    return column


def _is_plain_index(frame: Frame, column: Column, words: Vocabulary) -> bool:
    """Row numbers that only overlap with the ids, as 0, 1, 2, … does with 1, 2, 3, …"""
    if not names_index(column.name or "") or _first_count(column.cells) not in (0, 1):
        return False
    return None in _rows(frame, column.cells, words)


def _one_order(frame: Frame, columns: list[Column], words: Vocabulary) -> Column:
    first, *others = columns
    for other in others:
        if _rows(frame, other.cells, words) != _rows(frame, first.cells, words):
            raise frame.refusal(
                f"Columns {first.title} and {other.title} could each be the ids.",
                f"Keep one, and name it {quote(words.schema.id_column or 'id')}.",
            )
    return first


def _match(frame: Frame, ids: Column, words: Vocabulary) -> np.ndarray | None:
    known = words.schema.ids or ()
    if tuple(ids.cells) == known:
        return None
    rows = _rows(frame, ids.cells, words)
    fix = f"Give each of the {len(known):,} ids of the test file once; the first is {quote(known[0])}."
    seen: dict[int, int] = {}
    for index, (cell, row) in enumerate(zip(ids.cells, rows, strict=True)):
        if row is None:
            unknown = rows.count(None)
            cause = f"The id {quote(cell)} is not in the test file." if cell else "The id is empty."
            raise frame.refusal(cause + f" {unknown:,} rows have such an id." * (unknown > 1), fix, index)
        if seen.setdefault(row, index) != index:
            raise frame.refusal(
                f"The id {quote(cell)} is repeated from line {frame.lines[seen[row]]}.", fix, index
            )
    if missing := [id for row, id in enumerate(known) if row not in seen]:
        listed = ", ".join(map(quote, missing[:3])) + ", …" * (len(missing) > 3)
        cause = f"The file has {len(rows):,} rows and needs {len(known):,}. Missing ids: {listed}."
        raise frame.refusal(cause, fix, len(rows) - 1)
    order = np.array(rows)
    if (np.diff(order) > 0).all():
        return None
    frame.note("The rows are not in the order of the test file; they were matched by id.")
    return order


def _require_count(frame: Frame, needed: int) -> None:
    count = len(frame.lines)
    if count == needed:
        return
    fix = "Write one prediction for each row of the test file, in its order."
    gaps = [(above + 1, below - above - 1) for above, below in pairwise(frame.lines) if below > above + 1]
    if gaps and count + sum(size for _, size in gaps) == needed:
        cause = f"This line is empty, so the file has {count:,} predictions and needs {needed:,}."
        raise Refusal(cause, "Fill in every prediction.", f"{frame.path}:{gaps[0][0]}")
    below = f" below the header in line {frame.header_line}" if frame.header_line and not frame.across else ""
    cause = f"The file has {count:,} prediction{'s' * (count > 1)}{below} and needs {needed:,}."
    raise Refusal(cause, fix, f"{frame.path}:{frame.lines[min(count - 1, needed)]}")


def _is_index(frame: Frame, column: Column, words: Vocabulary, matched: bool) -> bool:
    """Whether the column only tells rows apart. Without ids, row numbers out of order are refused."""
    name = column.name or ""
    if column.key == words.target or (column.key and column.key in words.features):
        return False
    announced = column.name is not None and (names_index(name) or words.names_id(name))
    numbers = row_numbers(column.cells)
    if numbers is None:
        return False
    if (np.diff(numbers) == 1).all():
        return not words.names_answer(name)
    is_shuffled = numbers.max() - numbers.min() == len(numbers) - 1 and len(numbers) > len(
        words.schema.classes
    )
    if not (announced or (is_shuffled and not words.names_answer(name))):
        return False
    if not matched:
        raise frame.refusal(
            f"Column {column.title} numbers the rows, and here it does not count on by one: the rows may not be in the order of the test file.",
            "Write the rows in the order of the test file (in pandas, sort_index()), or leave this column out if they are.",
            int(np.flatnonzero(np.diff(numbers) != 1)[0]) + 1,
        )
    return True
