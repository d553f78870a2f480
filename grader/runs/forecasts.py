"""Recognising a forecast by a handout's tables: all test rows are later than the training rows."""

from contextlib import suppress
from datetime import datetime

import numpy as np

from ..tables.moments import parse_moment, possible_orders


def forecast_times(
    train: np.ndarray, test: np.ndarray, id_column: str | None
) -> dict[str | None, np.ndarray]:
    """Return the training rows' times, as numbers, for each column that is later in every test row.

    Both tables start with their header. Ids count only if they are dates.
    """
    found: dict[str | None, np.ndarray] = {}
    for name, known in zip(train[0], train[1:].T, strict=True):
        if name in test[0]:
            cells = np.concatenate([known, test[1:, list(test[0]).index(name)]])
            times = _dates(cells)
            if times is None and name != id_column:
                with suppress(ValueError):
                    times = cells.astype(float)
            if times is not None and times[: len(known)].max() < times[len(known) :].min():
                found[name] = times[: len(known)]
    return found


def _dates(cells: np.ndarray) -> np.ndarray | None:
    """Return the seconds of each cell, or None unless all are dates."""
    if not (parse_moment(cells[0], True) or parse_moment(cells[0], False)):
        return None
    seconds = dict.fromkeys(cells, 0.0)
    day_first = possible_orders(seconds)[-1]
    for cell in seconds:
        if not (moment := parse_moment(cell, day_first)):
            return None
        seconds[cell] = (moment[0] - datetime.min).total_seconds()
    return np.array([seconds[cell] for cell in cells])
