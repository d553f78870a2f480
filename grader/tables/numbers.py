"""Numbers as programs and spreadsheets write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

NUMERALS = b"0123456789+-.eE"
_SPACES = " '’\u00a0\u2009\u202f"
_GROUPING = {".": "," + _SPACES, ",": "." + _SPACES}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}([{grouping}])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,4}})?",
        re.ASCII,
    )
    for mark, grouping in _GROUPING.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", grouping) for mark, grouping in _GROUPING.items()}


def plain_number(cell: str, decimal: str = ".") -> str | None:
    """The cell as Python writes numbers, or None if it is no number. NaN and infinity are none."""
    cell = cell.strip().replace("−", "-")
    return cell.translate(_PLAIN[decimal]) if _NUMBER[decimal].fullmatch(cell) else None


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value, or None. Thousands may be grouped, as in `1,234.5`, `1.234,5` or `1 234`."""
    plain = plain_number(cell, decimal)
    return None if plain is None else float(plain)


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    return plain_number(cell, ".") is not None or plain_number(cell, ",") is not None


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that has only one reading. `1,5` proves one; `1,500` does not."""
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in ".," if plain_number(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None


def floats(cells: Sequence[str]) -> np.ndarray | None:
    """Convert all cells at once, or return None unless all are numbers as Python writes them."""
    # float() would also take nan, 1_000 and the digits of other scripts.
    if "".join(cells).encode().translate(None, NUMERALS):
        return None
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None
