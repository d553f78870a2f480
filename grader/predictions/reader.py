"""Predictions as people save them. Every repair is told, and what is ambiguous is refused.

A file goes through these steps, each in its own module: cells (`tables`, `shapes`, `arrays`), header
(`headers`), rows (`ordering`), columns (`columns`) and values (`cells`). The kind of prediction (`kinds`)
says how each is done. None of them sees a label.
"""

import numpy as np

from ..model.schema import Schema
from ..tables.grids import Grid, read_sheets
from ..tables.limits import MAX_BYTES
from ..util.files import MAX_PARSED_BYTES, File
from ..util.problems import Problem, Refusal
from ..util.text import decode, quote
from .arrays import frame_of_array
from .columns import without_inputs
from .fast_path import plain_frame
from .frames import Frame
from .kinds import kind_of
from .ordering import align
from .words import Vocabulary, heading_key

# .xls and .ods are listed so that the team is told how to save them instead.
SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".dat", ".out", ".npy", ".xlsx", ".xlsm", ".xls", ".ods"})
SUFFIXES |= {".parquet", ".pq", ".jsonl", ".ndjson", ".json"}
MAX_OTHER_COLUMNS = 100
BYTES_PER_LETTER = 4
_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "vertical bars"}


def read_predictions(file: File, schema: Schema) -> tuple[np.ndarray, list[Problem]]:
    """The array that the schema's kind describes, and the repairs that it took. Raises `Refusal`."""
    words = Vocabulary(kind_of(schema))
    max_rows = max(100_000, min(5 * schema.rows, schema.rows + 1_000_000))
    max_cells = max(max_rows * 4, (schema.rows + 100) * (len(schema.test_columns) + words.width + 10))
    _require_plausible_size(file, words)
    max_bytes = max(MAX_PARSED_BYTES, largest_file(schema))
    data = file.read(max_bytes)
    if data.startswith(b"\x93NUMPY"):
        return _read(frame_of_array(file.path, data, words, max_cells), words)
    if frame := plain_frame(file.path, data, words):
        return _read(frame, words)
    grids = words.kind.grids(
        lambda at: read_sheets(file.path, data, at, max_cells, max_rows, max_bytes), words
    )
    predictions, notes = _read_sheets(grids, words)
    if separator := _SEPARATORS.get(grids[0].delimiter or ""):
        notes.insert(0, Problem("note", f"The columns were split at {separator}.", location=file.path))
    if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
        notes.insert(
            0, Problem("note", "The text was decoded as its byte order mark says.", location=file.path)
        )
    return predictions, notes


def _read(frame: Frame, words: Vocabulary) -> tuple[np.ndarray, list[Problem]]:
    if len(frame.columns) > len(words.schema.test_columns) + words.width + MAX_OTHER_COLUMNS:
        cause = f"The file has {len(frame.lines):,} rows of {len(frame.columns):,} columns."
        raise frame.refusal(cause, f"Save only the predictions, in {words.schema.rows:,} rows.")
    order, columns = align(frame, words)
    # A class may be named like an input.
    if len(columns) > words.schema.width and [column.name for column in columns] != words.kind.headings:
        columns = without_inputs(frame, columns, words)
    predictions = words.kind.convert(frame, words.kind.columns(frame, columns, words), words)
    if order is not None:
        predictions = words.kind.reordered(predictions, np.argsort(order))
    return np.ascontiguousarray(predictions), list(dict.fromkeys(frame.notes))


def _read_sheets(grids: list[Grid], words: Vocabulary) -> tuple[np.ndarray, list[Problem]]:
    """Read the one sheet that is not far too small. Refuse several: a faulty one may be the one meant."""
    if len(grids) == 1:
        return _read(words.kind.frame(grids[0], words), words)
    large = [
        grid for grid in grids if 2 * max(len(grid.rows), *map(len, grid.rows)) > words.schema.rows
    ] or grids[:1]
    if any(grid.rows != large[0].rows for grid in large):
        names = ", ".join(quote(grid.sheet or "") for grid in large[:5])
        raise Refusal(
            f"The sheets {names} could each hold the predictions.", "Keep only one sheet.", grids[0].path
        )
    frame = words.kind.frame(large[0], words)
    frame.note(f"The sheet {quote(large[0].sheet or '')} was read, and the others were left out.")
    return _read(frame, words)


def largest_file(schema: Schema) -> int:
    """Return the bytes that a file of just the ids and the predictions may have, in any encoding."""
    ids = schema.ids or ("",)
    long_id = max(map(len, ids[:: 1 + len(ids) // 10_000]))
    row = kind_of(schema).cell_bytes * kind_of(schema).most_columns + 50 + long_id
    return min(8_000_000 + schema.rows * row * BYTES_PER_LETTER, MAX_BYTES)


def _require_plausible_size(file: File, words: Vocabulary) -> None:
    """Refuse a file far larger than predictions are, unless its first bytes show the whole test table."""
    schema = words.schema
    if file.size <= largest_file(schema):
        return
    if file.size <= MAX_PARSED_BYTES and len(schema.test_columns) > 1:
        with file.open() as stream:
            head = stream.read(100_000)
        text = heading_key(decode(head))
        named = 2 * sum(name in text for name in list(words.features)[:20]) > min(len(words.features), 20)
        if named or head.startswith((b"PK\x03\x04", b"\x93NUMPY", b"PAR1")):
            return
    raise Refusal(
        f"The file has {file.size / 1e6:,.0f} MB, far more than {schema.rows:,} predictions take.",
        "Save only the predictions.",
        file.path,
    )
