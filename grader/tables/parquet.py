"""The rows of a Parquet file.

A few kilobytes of Parquet can stand for gigabytes, whatever its metadata says. So a process of its own turns
it into CSV, and ends when it needs too much memory. This one never loads pyarrow.
"""

import subprocess
import sys
from pathlib import Path

from ..util.problems import Refusal
from ..util.text import quote
from . import parquet_to_csv
from .delimited import Rows, split_rows
from .limits import SPARE_ROWS, Limits


def read_parquet(data: bytes, limits: Limits) -> Rows:
    """Yield the header and the rows, which are numbered from 1."""
    bounds = map(str, (limits.rows + SPARE_ROWS, limits.cells, limits.size))
    # Without -P, the script's neighbour numbers.py would hide Python's own.
    command = [sys.executable, "-P", str(Path(parquet_to_csv.__file__)), *bounds]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    match done.returncode:
        case 0:
            rows = split_rows(done.stdout.decode(errors="replace"), ",", limits)
            return enumerate(row for _, row in rows)
        case parquet_to_csv.TOO_MANY_ROWS:
            raise limits.refusal(f"more than {limits.rows:,} rows")
        case parquet_to_csv.TOO_LARGE:
            raise limits.refusal(
                f"more than {limits.cells:,} cells or {limits.size / 1e6:,.0f} MB when unpacked"
            )
        case parquet_to_csv.NO_TEXT:
            message = f"The column {quote(said)} holds neither numbers, times, text nor lists of those."
            raise Refusal(message, "Save the table without it.", limits.path)
        case parquet_to_csv.DAMAGED:
            raise Refusal(
                "The Parquet file is damaged or encrypted.", "Save it again, or as CSV.", limits.path
            )
    # No fault of the file is known, so it is ours.
    raise RuntimeError(f"The reader of Parquet files ended with status {done.returncode}. {said}")
