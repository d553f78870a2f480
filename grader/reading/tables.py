"""A table as people save it, as text cells that remember their lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from ..files import File
from ..problems import Refusal
from .numbers import is_number, parse_number, proven_mark
from .text import decode, quote
from .workbooks import read_workbook

DELIMITERS = "\t;,|"
MAX_CELLS = 5_000_000
_SAMPLE_BYTES = 64_000
_SAMPLE_LINES = 200
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_DECLARED_DELIMITER = re.compile(r'"?sep=([\t;,|])"?[\r\n]')


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty. Cells are stripped, and rows may differ in length."""

    path: str
    rows: list[list[str]]
    lines: list[int]
    """The line of the file, or the row of the sheet, on which each row starts; the first is 1."""
    delimiter: str | None = None
    """None for a workbook and for a single column."""
    sheet: str | None = None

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
    path: str, data: bytes, delimiters: str = DELIMITERS, max_cells: int = MAX_CELLS
) -> list[Grid]:
    """Every table in the file, and at least one. The content tells the format, whatever the file is called."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets = read_workbook(path, data, max_cells)
        grids = [_grid(path, enumerate(rows, 1), None, name) for name, rows in sheets.items()]
    else:
        grids = [_read_text(path, data, delimiters, max_cells)]
    if filled := [grid for grid in grids if grid.rows]:
        return filled
    raise Refusal("The file is empty.", "Save it again, and check that it has content.", path)


def _read_text(path: str, data: bytes, delimiters: str, max_cells: int) -> Grid:
    # Junk is turned away on its first bytes and on counts, before any of it is split.
    if _BINARY.search(decode(data[:_SAMPLE_BYTES])):
        raise Refusal("The file is neither text nor an .xlsx workbook.", "Save it as CSV, in UTF-8.", path)
    too_large = Refusal(f"The file has more than {max_cells:,} cells.", "Save only what is asked for.", path)
    if len(data) > max_cells and max(data.count(b"\n"), data.count(b"\r")) > max_cells:
        raise too_large
    text = decode(data).removesuffix("\x1a")
    if declared := _DECLARED_DELIMITER.match(text):
        delimiters, text = declared[1], text[declared.end() - 1 :]
    delimiter = _find_delimiter(text, delimiters)
    if delimiter == " ":
        text = _single_spaces(text, max_cells)
    if delimiter and text.count(delimiter) + text.count("\n") > max_cells:
        raise too_large
    return _grid(path, _records(path, text, delimiter), delimiter)


def _single_spaces(text: str, max_cells: int) -> str:
    return re.sub(r"[ \t]{2,}|\t", " ", text, count=max_cells)


def _reader(lines: Iterable[str], delimiter: str | None) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=delimiter or "\x1f", skipinitialspace=True)


def _records(path: str, text: str, delimiter: str | None) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(io.StringIO(text, newline=""), delimiter)
    line = 1
    try:
        for row in reader:
            # The space that ends a line does not start another cell.
            yield line, row[:-1] if delimiter == " " and row and not row[-1] else row
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(
            "A cell is far too long, or its quotation mark is never closed.",
            "Save the table again as CSV.",
            f"{path}:{line}",
        ) from None


def _grid(
    path: str, records: Iterable[tuple[int, list[str]]], delimiter: str | None, sheet: str | None = None
) -> Grid:
    rows, lines = [], []
    for line, record in records:
        if any(row := list(map(str.strip, record))):
            rows.append(row)
            lines.append(line)
    return Grid(path, rows, lines, delimiter, sheet)


def _find_delimiter(text: str, delimiters: str) -> str | None:
    """The one that splits most lines alike; of equals, the one that leaves most numbers whole."""
    filled = (line for line in text[:_SAMPLE_BYTES].splitlines() if line.strip() and not line.startswith("#"))
    sample = list(islice(filled, _SAMPLE_LINES)) or [text[:_SAMPLE_BYTES].partition("\n")[0].strip()]
    fits: dict[str, tuple[int, float]] = {}
    for delimiter in delimiters:
        if not any(delimiter in line for line in sample):
            continue
        lines = [" ".join(line.split()) for line in sample] if delimiter == " " else sample
        rows = list(_reader((line + "\n" for line in lines), delimiter))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() >= len(rows):
            cells = rows[len(rows) // 2][:20] + rows[-1][:20]
            fits[delimiter] = max(widths.values()), sum(map(is_number, cells)) / len(cells)
    return max(fits, key=fits.__getitem__, default=None)
