"""The data files of a handout."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..model.dataset import Dataset, Rows
from ..model.schema import Layout, Schema
from ..predictions.kinds import kind_of
from ..util.problems import GraderError


def training_files(dataset: Dataset, layout: Layout) -> dict[str, bytes]:
    if dataset.X_train is None or layout.train is None:
        return {}
    if layout.labels:
        inputs = _file(layout.train, dataset.X_train, None, dataset, layout)
        labels = to_csv([label] for label in np.asarray(dataset.y_train).tolist())
        return {layout.train: inputs, layout.labels: labels}
    return {layout.train: _file(layout.train, dataset.X_train, dataset.y_train, dataset, layout)}


def test_file(rows: Rows, dataset: Dataset, layout: Layout) -> bytes:
    return _file(layout.test, rows, layout.placeholder, dataset, layout)


def test_columns(dataset: Dataset, layout: Layout) -> tuple[str, ...]:
    if layout.test.endswith(".npy"):
        return ()
    return tuple(
        map(str, _table(layout.test, dataset.X_test[:1], layout.placeholder, dataset, layout).columns)
    )


def sample_predictions(schema: Schema, dataset: Dataset) -> bytes:
    """Return a CSV file in the form of a hand-in, with the same answer for every row."""
    kind = kind_of(schema)
    header, answer = kind.headings, kind.sample(dataset.y_train)
    if schema.ids:
        return to_csv([[schema.id_column, *header], *([row_id, *answer] for row_id in schema.ids)])
    return to_csv([header, *[answer] * schema.rows])


def as_table(rows: Rows) -> Any:
    """Return the rows as a DataFrame. An array gets the column names that a handout gives it."""
    import pandas as pd

    if isinstance(rows, pd.DataFrame):
        return rows
    flat = np.asarray(rows).reshape(len(rows), -1)
    return pd.DataFrame(flat, columns=[f"x{n + 1}" for n in range(flat.shape[1])], copy=False)


def to_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def npy(array: Any) -> bytes:
    stream = io.BytesIO()
    np.save(stream, np.asarray(array), allow_pickle=False)
    return stream.getvalue()


def _file(name: str, rows: Rows, target: Any, dataset: Dataset, layout: Layout) -> bytes:
    if not name.endswith(".npy"):
        table = _table(name, rows, target, dataset, layout)
        content = table.to_csv(index=False, lineterminator="\n").encode()
        # Before Python 3.13, a lone carriage return is quoted only where lines end in one.
        has_return = content.count(b"\r") > content.count(b"\r\n")
        return table.to_csv(index=False, lineterminator="\r\n").encode() if has_return else content
    if target is not None:
        raise GraderError(f'{name} can hold only inputs. Give the layout a file such as labels="labels.csv".')
    return npy(rows)


def _table(name: str, rows: Rows, target: Any, dataset: Dataset, layout: Layout) -> Any:
    import pandas as pd

    rows = as_table(rows)
    for column in dataset.targets or [dataset.target]:
        if column in rows.columns:
            raise GraderError(f"The target '{column}' is among the input columns: a leak. Drop it there.")
    table = rows.reset_index(drop=True)
    if target is not None:
        labels = _label_columns(target, len(table), dataset)
        table = pd.concat([labels, table] if layout.target_first else [table, labels], axis=1)
    if order := dataset.test_header if name == layout.test else dataset.train_header:
        return table[[column for column in dict.fromkeys([*order, *table]) if column in table]]
    return table


def _label_columns(target: Any, rows: int, dataset: Dataset) -> Any:
    import pandas as pd

    if np.ndim(target) == 2:
        names = dataset.targets or [f"{dataset.target}_{n + 1}" for n in range(np.shape(target)[1])]
        return pd.DataFrame(np.asarray(target), columns=list(names))
    return pd.DataFrame({dataset.target: np.broadcast_to(np.asarray(target), rows)})
