"""A table as people save it, as text cells that remember their lines."""

import csv
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter

from ..util.files import File
from ..util.problems import Refusal
from ..util.text import decode, quote, without_fences
from .numbers import is_number, parse_number, proven_mark
from .workbooks import read_workbook

DELIMITERS = "\t;,|"
MAX_CELLS = 5_000_000
MAX_ROWS = 1_000_000
_SAMPLE_BYTES = 64_000
_SAMPLE_LINES = 200
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_DECLARED_DELIMITER = re.compile(r'"?sep=([\t;,|])"?[\r\n]')


@dataclass(frozen=True)
class Grid:
    """A table's rows that are not empty. Cells are stripped, and rows may differ in length."""

    path: str
    rows: list[list[str]]
    lines: list[int]
    """The line of the file, or the row of the sheet, on which each row starts; the first is 1."""
    delimiter: str | None = None
    """None for a workbook and for a single column."""
    sheet: str | None = None
    empty_cells: Sequence[int] = ()
    """The lines that hold just one empty cell, written as "", which is how a single column has no text."""

    @cached_property
    def decimal(self) -> str:
        """The mark that the first numbers show; if they show none, the one that goes with the delimiter."""
        cells = chain.from_iterable(self.rows[:_SAMPLE_LINES])
        return proven_mark(cells) or ("," if self.delimiter == ";" else ".")

    def number(self, cell: str) -> float | None:
        """The value of a cell, or None if it is empty or no number."""
        return parse_number(cell, proven_mark([cell]) or self.decimal)

    def location(self, row: int) -> str:
        return f"{self.path}:{self.lines[row]}"


def read_table(file: File) -> Grid:
    """A text table, or the only sheet of an .xlsx that has content."""
    grids = read_sheets(file.path, file.read())
    if len(grids) > 1:
        names = ", ".join(quote(grid.sheet or "") for grid in grids[:5])
        raise Refusal(
            f"The workbook has several sheets: {names}.", "Keep only the one that is meant.", file.path
        )
    return grids[0]


def read_sheets(
    path: str, data: bytes, delimiters: str = DELIMITERS, max_cells: int = MAX_CELLS, max_rows: int = MAX_ROWS
) -> list[Grid]:
    """Every table in the file, and at least one. The content tells the format, whatever the name."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets = read_workbook(path, data, max_cells)
        grids = [_grid(path, enumerate(rows, 1), None, name) for name, rows in sheets.items()]
    else:
        grids = [_read_text(path, data, delimiters, max_cells, max_rows)]
    if filled := [grid for grid in grids if grid.rows]:
        return filled
    raise Refusal("The file is empty.", "Save it again, and check that it has content.", path)


def _read_text(path: str, data: bytes, delimiters: str, max_cells: int, max_rows: int) -> Grid:
    def require_at_most(count: int, limit: int, things: str) -> None:
        if count > limit:
            raise Refusal(f"The file has more than {limit:,} {things}.", "Save only what is asked for.", path)

    # Junk is turned away on its first bytes and on counts, before any of it is split.
    if _BINARY.search(head := decode(data[:_SAMPLE_BYTES])):
        raise Refusal("The file is neither text nor an .xlsx workbook.", "Save it as CSV, in UTF-8.", path)
    require_at_most(max(data.count(b"\n"), data.count(b"\r") // 2), max_rows, "lines")
    text = (head if len(data) <= _SAMPLE_BYTES else decode(data)).removesuffix("\x1a")
    if declared := _DECLARED_DELIMITER.match(text):
        delimiters, text = declared[1], text[declared.end() - 1 :]
    if "```" in head:
        text = without_fences(text)
    if delimiter := _find_delimiter(text, delimiters):
        # A run of spaces is one delimiter.
        splits = islice(re.finditer(r"[ \t]+", text), max_cells + 1)
        require_at_most(
            sum(1 for _ in splits) if delimiter == " " else text.count(delimiter), max_cells, "cells"
        )
    return _grid(path, _records(path, text, delimiter), delimiter)


def _reader(lines: Iterable[str], delimiter: str | None) -> Reader:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter or "\x1f", skipinitialspace=True)


def _records(path: str, text: str, delimiter: str | None) -> Iterator[tuple[int, list[str]]]:
    # An empty line is added. It comes back as an empty row, unless an open quotation mark swallows it.
    reader = _reader(chain(map(itemgetter(0), _LINE.finditer(text)), ["\n"]), delimiter)
    start = 1
    with suppress(csv.Error):
        for row in reader:
            yield start, row
            last, start = start, reader.line_num + 1
        if not row:
            return
        start = last
    raise Refusal(
        "A quotation mark is never closed, or a cell is far too long.",
        "Save the table again as CSV.",
        f"{path}:{start}",
    )


def _grid(
    path: str, records: Iterable[tuple[int, list[str]]], delimiter: str | None, sheet: str | None = None
) -> Grid:
    rows, lines, empty_cells = [], [], []
    for line, record in records:
        if any(row := list(map(str.strip, record))):
            rows.append(row)
            lines.append(line)
        elif len(row) == 1:
            empty_cells.append(line)
    return Grid(path, rows, lines, delimiter, sheet, empty_cells)


def _find_delimiter(text: str, delimiters: str) -> str | None:
    """Return the delimiter that splits most lines alike; of equals, the first."""
    lines = [line for line in text[:_SAMPLE_BYTES].splitlines() if line.strip()]
    sample = [line for line in lines if not line.startswith("# ")][:_SAMPLE_LINES] or lines[:1]
    alike: dict[str, int] = {}
    has_decimal_commas = False
    for delimiter in delimiters:
        if 2 * sum(delimiter in line for line in sample) < len(sample):
            continue
        rows = [row for row in _reader(sample, delimiter) if len(row) > 1]
        if rows and 2 * len(rows) >= len(sample):
            alike[delimiter] = max(Counter(map(len, rows)).values())
            with_commas = [cell for row in rows[-5:] for cell in row if "," in cell]
            if delimiter != "," and with_commas:
                has_decimal_commas |= all(is_number(cell) and cell[-1] != "," for cell in with_commas)
    if has_decimal_commas:
        alike.pop(",", None)
    return max(alike, key=alike.__getitem__, default=None)
