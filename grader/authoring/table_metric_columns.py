"""The hidden columns that a metric file gets as its solution."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..metrics.kaggle.metric_file import as_truth_values
from .attaching import free_name
from .table_file import TableFile, whole_if_possible
from .table_solution import usage_column, without_ignored

if TYPE_CHECKING:
    from .table_data import TableData


def solution_columns(data: TableData, more: Sequence[str]) -> pd.DataFrame:
    """Return the ids, the answers and the columns `more`, for each row of `data.test`.

    As on Kaggle, the answers are all columns of a solution file but its usage. Else they are the targets.
    """
    settings, given = data.settings, data.solution
    left_out = settings.id, settings.file_column, given and usage_column(given)
    answers = [name for name in given.columns if name not in left_out] if given else settings.target
    columns = {name: typed_column(data, name) for name in (*answers, *more) if name != settings.id}
    if not settings.id:
        return pd.DataFrame({free_name("row_id", columns): np.arange(len(data.test)), **columns})
    ids = _typed(data.test, settings.id)
    if ids.dtype.kind != "i":  # The ids 1.1 and 1.10 are two.
        ids = np.array(data.test.column(settings.id), object)
    return pd.DataFrame({settings.id: ids, **columns})


def typed_column(data: TableData, name: str) -> np.ndarray:
    """Return a column of the answers or the test table. Ignored rows need no value, and get another's."""
    table = data.answers if name in data.answers.columns else data.test
    if data.usage is not None and not data.settings.data:
        table = without_ignored(table, [name], data.usage == "ignored")
    if len(data.settings.target) > 1 and name in data.settings.target and data.kind.has_classes:
        return data.labels[-len(table) :, data.settings.target.index(name)]
    return _typed(table, name)


def _typed(table: TableFile, name: str) -> np.ndarray:
    if (numbers := table.numbers(name)) is not None:
        return whole_if_possible(numbers)
    cells = np.array(table.column(name), object)
    return cells if (values := as_truth_values(cells)) is None else values
