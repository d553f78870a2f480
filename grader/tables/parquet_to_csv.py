"""A script: Parquet on the standard input to CSV on the output, within the given rows, cells and bytes."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any, NoReturn

TOO_MANY_ROWS, TOO_LARGE, NO_TEXT, DAMAGED = range(10, 14)
BATCH_CELLS = 200_000
MAX_COLUMNS = 100_000
SPARE_MEMORY = 200_000_000


def main(max_rows: int, max_cells: int, max_bytes: int) -> NoReturn:
    import pyarrow as pa
    from pyarrow import csv, parquet

    threading.Thread(
        target=_watch, args=(pa.default_memory_pool(), SPARE_MEMORY + 2 * max_bytes), daemon=True
    ).start()
    source, rows = pa.BufferReader(sys.stdin.buffer.read()), 0
    try:
        file = parquet.ParquetFile(source)
        width = file.metadata.num_columns
        if file.metadata.num_rows > max_rows:
            _end(TOO_MANY_ROWS)
        if file.metadata.num_rows * width > max_cells or width > MAX_COLUMNS:
            _end(TOO_LARGE)
        for batch in file.iter_batches(BATCH_CELLS // max(width, 1), use_threads=False):
            names, columns = zip(*_columns(batch, file.schema_arrow.pandas_metadata or {}, rows), strict=True)
            table = pa.table([cells.fill_null("") for cells in map(_as_text, names, columns)], names)
            csv.write_csv(table, text := pa.BufferOutputStream(), csv.WriteOptions(include_header=not rows))
            rows, max_bytes = rows + len(batch), max_bytes - text.tell()
            if rows > max_rows or rows * width > max_cells or max_bytes < 0:
                _end(TOO_LARGE)
            sys.stdout.buffer.write(text.getvalue())
    except (MemoryError, pa.ArrowCapacityError):
        _end(TOO_LARGE)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        _end(DAMAGED)
    sys.stdout.flush()
    _end(0)


def _watch(pool: Any, most: int) -> NoReturn:
    """End the process once it has asked for too much memory, which is before it has filled it."""
    while pool.max_memory() <= most:
        time.sleep(0.002)
    _end(TOO_LARGE)


def _end(status: int) -> NoReturn:
    os._exit(status)  # sys.exit would end only one of the two threads.


def _columns(batch: Any, pandas: dict[str, Any], start: int) -> Iterator[tuple[str, Any]]:
    """Yield the named columns as pandas' to_csv would write them: its index first."""
    import pyarrow as pa

    index = pandas.get("index_columns", [])
    for level in index:
        if isinstance(level, str):
            yield "" if level.startswith("__index_level_") else level, batch.column(level)
        elif level["name"] or level["step"] != 1:
            # Of an index that counts in equal steps, pandas stores only where it starts and ends.
            numbers = range(level["start"], level["stop"], level["step"])[start : start + len(batch)]
            yield str(level["name"] or ""), pa.array(numbers, pa.int64())
    yield from (pair for pair in zip(batch.schema.names, batch.columns, strict=True) if pair[0] not in index)


def _as_text(name: str, column: Any) -> Any:
    import pyarrow as pa
    from pyarrow import compute

    kind = column.type
    try:
        if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
            return _joined(column.cast(pa.list_(pa.string())))
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        print(" ".join(name.split())[:200], file=sys.stderr, flush=True)
        _end(NO_TEXT)
    if pa.types.is_timestamp(kind):
        return compute.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
    return compute.ascii_capitalize(text) if pa.types.is_boolean(kind) else text


def _joined(lists: Any) -> Any:
    """Put spaces between the items. Where one has a space of its own, put them in quotation marks."""
    from pyarrow import compute

    quoted = compute.binary_join_element_wise('["', compute.binary_join(lists, '", "'), '"]', "")
    has_space = compute.match_substring(compute.binary_join(lists, ""), " ")
    return compute.if_else(has_space, quoted, compute.binary_join(lists, " "))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
