"""The column by which a table is split in time."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..util.text import quote
from .table_file import TableFile

_DATE = re.compile(r"^(\d\d?)[./-](\d\d?)[./-](\d{4})")
_MONTH_AND_YEAR = re.compile(r"[A-Za-z]{3}.*\b\d{4}\b")
_HINT = "Write times as numbers, or with the year first, as in 2027-04-16 18:00."


def read_times(table: TableFile, name: str) -> np.ndarray:
    """Return a number for each row, in the order of the times. Day and month are never guessed."""
    cells = table.filled(name)
    if (times := table.numbers(name)) is None:
        times = _seconds([_DATE.sub(r"\3-\2-\1", cell) for cell in cells])
        # Dots always put the day first.
        month_first = _seconds([cell if "." in cell[:3] else _DATE.sub(r"\3-\1-\2", cell) for cell in cells])
        if np.isnan(month_first).sum() < np.isnan(times).sum():
            times = month_first
        elif not np.isnan(month_first).any() and (differ := times != month_first).any():
            row = int(differ.argmax())
            raise table.refusal(row, f"{quote(cells[row])} may have the day or the month first.", _HINT)
    if np.isnan(times).any():
        row = int(np.isnan(times).argmax())
        raise table.refusal(row, f"{quote(cells[row])} is not clearly a time.", _HINT)
    return times


def _seconds(cells: Sequence[str]) -> np.ndarray:
    form = "mixed" if all(map(_MONTH_AND_YEAR.search, cells)) else "ISO8601"
    moments = pd.to_datetime(pd.Series(cells), format=form, utc=True, errors="coerce")
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
