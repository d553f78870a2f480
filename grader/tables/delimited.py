"""The rows of a CSV file, whatever its delimiter."""

import csv
import io
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from ..util.problems import Refusal
from ..util.text import decode, without_fences
from .limits import Limits
from .numbers import is_number

Rows = Iterator[tuple[int, list[str]]]
"""Each row's cells, after the line on which it starts."""

SAMPLE_LINES = 200
_SAMPLE_BYTES = 64_000
_LINES_PER_QUOTED_ROW = 10
_LINE = re.compile(r"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_DECLARED_DELIMITER = re.compile(r'"?sep=([\t;,|])"?[\r\n]')
_QUOTED_CELL = re.compile(r'(?<![^\r\n\t;,| ])"(?:[^"]++|"")*+(?:"(?![^\r\n\t;,| ])|"?\Z)')
_CONTROLS_AS_SPACES = dict.fromkeys(range(1, 32), " ")


def delimited_text(data: bytes, delimiters: str, limits: Limits) -> tuple[str, str | None]:
    """Return the text, and the one of `delimiters` that splits its lines, or None for a single column."""
    # Junk is turned away on its first bytes and on counts, before any of it is split.
    head = decode(data[:_SAMPLE_BYTES])
    if _BINARY.search(sample := _one_line_per_row(head)):
        message = "The file is neither text, an .xlsx workbook nor Parquet."
        raise Refusal(message, "Save it as CSV, in UTF-8.", limits.path)
    lines = max(data.count(b"\n"), data.count(b"\r") // 2)
    limits.require_rows(lines // _LINES_PER_QUOTED_ROW if b'"' in data else lines, "lines")
    text = (head if len(data) <= _SAMPLE_BYTES else decode(data)).removesuffix("\x1a")
    if declared := _DECLARED_DELIMITER.match(text):
        delimiters, text = declared[1], text[declared.end() - 1 :]
    if without_fences(sample) != sample:
        text = without_fences(text)
    if delimiter := _find_delimiter(_one_line_per_row(text[:_SAMPLE_BYTES]), delimiters):
        # A run of spaces is one delimiter.
        splits = islice(re.finditer(r"[ \t]+", text), limits.cells + 1)
        limits.require_cells(sum(1 for _ in splits) if delimiter == " " else text.count(delimiter))
    return text, delimiter


def split_rows(text: str, delimiter: str | None, limits: Limits) -> Rows:
    # An empty line is added. It comes back as an empty row, unless an open quotation mark swallows it.
    reader = _reader(chain(chain.from_iterable(_blocks_of_lines(text)), ["\n"]), delimiter)
    start = 1
    with suppress(csv.Error):
        for count, row in enumerate(reader):
            if count > limits.rows:
                limits.require_rows(count)
            yield start, row
            last, start = start, reader.line_num + 1
        if not row:
            return
        start = last
    raise Refusal(
        "A quotation mark is never closed, or a cell is far too long.",
        "Save the table again as CSV.",
        f"{limits.path}:{start}",
    )


def from_line(text: str, line: int) -> str:
    """Return the text from that line on. The first is 1."""
    return text[sum(len(found[0]) for found in islice(_LINE.finditer(text), line - 1)) :]


def _blocks_of_lines(text: str) -> Iterator[Iterable[str]]:
    start = 0
    while start < len(text):
        block = text[start : (start := text.find("\n", start + _SAMPLE_BYTES) + 1 or len(text))]
        # On Windows, Python's csv module can end each line in \r\r\n.
        yield (
            (found[0] for found in _LINE.finditer(block))
            if "\r\r" in block
            else io.StringIO(block, newline="")
        )


def _one_line_per_row(sample: str) -> str:
    """Put spaces for the line breaks and control characters in quoted cells. The last may be cut off."""
    return _QUOTED_CELL.sub(lambda cell: cell[0].translate(_CONTROLS_AS_SPACES), sample)


def _reader(lines: Iterable[str], delimiter: str | None) -> Reader:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter or "\x1f", skipinitialspace=True)


def _find_delimiter(text: str, delimiters: str) -> str | None:
    """Return the delimiter that splits most lines alike; of equals, the first."""
    lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
    sample = [line for line in lines if not line.startswith("# ")][:SAMPLE_LINES] or lines[:1]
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
