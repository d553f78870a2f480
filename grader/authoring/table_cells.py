"""The cells below the header of an author's table, as a column of Arrow's for each heading."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from ..tables.delimited import from_line
from ..tables.grids import Grid, Sheet
from ..util.problems import Refusal

Cells = Any
"""An Arrow array of text, which takes a tenth of the memory of Python's strings."""
Body = tuple[list[Cells], np.ndarray]
"""The columns, and the line of each row."""

BATCH_CELLS = 50_000
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


def read_by_rows(sheet: Sheet, top: Grid, header: list[str], header_row: list[str] | None) -> Body:
    """Read the examples in `top`, and then the rest of the sheet."""
    parts: list[list[Cells]] = [[] for _ in header]
    lines = []
    for batch in _batches(sheet, top, len(header)):
        _require_examples(batch, header, header_row)
        for part, cells in zip(parts, zip(*batch.rows, strict=False), strict=False):
            part.append(pa.array(cells, pa.string()))
        lines.append(np.array(batch.lines))
    return list(map(pa.chunked_array, parts)), np.concatenate(lines)


def read_at_once(sheet: Sheet, top: Grid, header: list[str], header_row: list[str] | None) -> Body | None:
    """Return what `read_by_rows` would, many times faster, or None unless the sheet is regular CSV."""
    if not sheet.delimiter or sheet.text.count("\r") != sheet.text.count("\r\n"):
        return None
    names = list(map(str, range(len(header))))
    # An empty row is added. It comes back as the last, unless an open quotation mark swallows it.
    text = f"{from_line(sheet.text, top.lines[0])}\n{sheet.delimiter * (len(header) - 1)}\n".encode()
    try:
        columns = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(delimiter=sheet.delimiter, newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    except pa.ArrowInvalid:
        return None
    # Arrow does not see a quotation mark that follows a space.
    if any(cells[-1].as_py() or (b' "' in text and _any(cells, '^ +"')) for cells in columns):
        return None
    heights = np.ones(len(columns[0]), int)
    for cells in columns if text.count(b"\n") > len(heights) else ():
        heights += compute.count_substring(cells, "\n").to_numpy()
    columns = [compute.utf8_trim(cells, _SPACES) for cells in columns]
    if header_row and _rows_equal(columns, header_row).any():
        return None
    filled = ~_rows_equal(columns, [""] * len(header))
    return [cells.filter(filled) for cells in columns], (top.lines[0] + np.cumsum(heights) - heights)[filled]


def _any(cells: Cells, pattern: str) -> bool:
    return compute.any(compute.match_substring_regex(cells, pattern)).as_py()


def _rows_equal(columns: list[Cells], row: list[str]) -> np.ndarray:
    return reduce(compute.and_, map(compute.equal, columns, row)).to_numpy()


def _batches(sheet: Sheet, batch: Grid, width: int) -> Iterator[Grid]:
    while batch.rows:
        yield batch
        batch = sheet.grid(max(100, BATCH_CELLS // width))


def _require_examples(batch: Grid, header: list[str], header_row: list[str] | None) -> None:
    """Refuse a row of another length, and a repeated header. Fill up the rows under empty last headings."""
    if set(map(len, batch.rows)) != {len(header)}:
        named = max((number for number, name in enumerate(header, 1) if name), default=0)
        for number, row in enumerate(batch.rows):
            if len(row) < named or any(row[len(header) :]):
                message = f"The row has {len(row)} cells, and the header has {named}."
                raise Refusal(message, "Correct the row, or save the table again.", batch.location(number))
            row += [""] * (len(header) - len(row))
    if header_row in batch.rows:
        raise Refusal(
            "The header is repeated here.", "Delete this row.", batch.location(batch.rows.index(header_row))
        )
