"""A metric file with its solution: calling it, and storing it in a release."""

from __future__ import annotations

import inspect
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from ...model.metric import Metric
from ...util import storage
from ...util.arrays import pack, unpack
from ...util.problems import GraderError, Refusal
from ...util.text import clean, shorten
from . import utilities

if TYPE_CHECKING:
    import pandas as pd

FOLDER = "metric"
FORM = f"{FOLDER}/form.json"
SOURCE = f"{FOLDER}/source.txt"
MAX_MESSAGE = 500
# Such files are written to run alone, and the server has threads.
_ONE_AT_A_TIME = threading.RLock()


class Rejection(Refusal):
    """A metric file has raised a ParticipantVisibleError."""


@dataclass(frozen=True)
class Form:
    """How the function is called."""

    file_name: str
    options: dict[str, Any] = field(default_factory=dict)
    """Its further arguments."""
    submission: tuple[str, ...] = ()
    """The headings of the predictions' columns."""
    both_classes: bool = False
    """Whether the one probability of two classes is given as a column for each."""
    solution: tuple[str, ...] = ()
    """The headings of the solution, that of the ids first."""
    grouped_by: str | None = None
    """The column whose rows the function scores together. Of an id, the part before its last _ counts."""
    format: Literal[1] = 1


@dataclass(frozen=True, eq=False)
class MetricFile:
    """The `score` of a numbered metric. It has no `columns` until a draft gives it the solution's."""

    source: bytes
    form: Form
    columns: tuple[np.ndarray, ...] = ()

    @classmethod
    def stored(cls, read: Callable[[str], bytes]) -> Self:
        """Return the metric file whose `files` can be read with this function."""
        form = storage.adapter(Form).validate_json(read(FORM))
        return cls(read(SOURCE), form, tuple(unpack(read(_column(n))) for n in range(len(form.solution))))

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What a release stores, so that no later edit changes a grade."""
        columns = {_column(number): pack(column) for number, column in enumerate(self.columns)}
        return {SOURCE: self.source, FORM: storage.to_json(self.form), **columns}

    def as_metric(self, name: str, higher_is_better: bool, takes: str) -> Metric:
        # Ids must stay unique, since such functions often join the two tables by them.
        return Metric(
            name,
            self,
            higher_is_better=higher_is_better,
            takes=takes,
            resample="parts",
            numbered=True,
            units=self._units(),
        )

    def __call__(self, rows: np.ndarray, predictions: np.ndarray) -> float:
        """Score the predictions for these rows of the solution. The function gets tables of its own."""
        solution = self._solution.iloc[rows].reset_index(drop=True).copy()
        submission = self._submission(solution, predictions)
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
            try:
                score = self.function(
                    solution, submission, self.form.solution[0], **deepcopy(self.form.options)
                )
            except Exception as error:
                # Each file defines this class anew.
                if any(each.__name__ == "ParticipantVisibleError" for each in type(error).__mro__):
                    message = shorten(clean(str(error)), MAX_MESSAGE).rstrip(".")
                    raise Rejection(f"The metric refuses these predictions: {message}.") from error
                raise
        return float(score)

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The file's `score`. What the file prints is dropped, since it may show labels."""
        name = f"_metric_{storage.checksum(self.source)[:12]}"
        module = sys.modules[name] = ModuleType(name)
        vars(module)["print"] = lambda *values, **options: None
        sys.modules.setdefault("kaggle_metric_utilities", utilities)
        exec(compile(self.source.decode(), self.form.file_name, "exec", dont_inherit=True), vars(module))
        try:
            inspect.signature(module.score).bind(None, None, None, **self.form.options)
        except (AttributeError, TypeError) as error:
            cause = str(error).replace(f"module '{name}'", "the file")
            raise GraderError(
                f"{self.form.file_name} needs a function score(solution, submission, row_id_column_name), "
                f"and a metric option for each further argument that has no default ({cause})."
            ) from None
        return module.score

    def _units(self) -> np.ndarray | None:
        if (name := self.form.grouped_by) is None:
            return None
        cells = self.columns[self.form.solution.index(name)].astype(str)
        if name == self.form.solution[0]:
            cells = np.array([cell.rpartition("_")[0] for cell in cells.tolist()])
        return np.unique(cells, return_inverse=True)[1]

    @cached_property
    def _solution(self) -> pd.DataFrame:
        return _frame(dict(zip(self.form.solution, self.columns, strict=True)))

    def _submission(self, solution: pd.DataFrame, predictions: np.ndarray) -> pd.DataFrame:
        (ids, *known), headings = self.form.solution, self.form.submission
        if self.form.both_classes:
            predictions = np.column_stack([1 - predictions, predictions])
        columns = dict(zip(headings, predictions.reshape(len(predictions), -1).T, strict=True))
        # Many functions pair the columns by position.
        order = sorted(headings, key=lambda name: known.index(name) if name in known else len(known))
        typed = {
            name: _typed_like(columns[name], solution[name if name in known else known[0]]) for name in order
        }
        return _frame({ids: solution[ids].to_numpy(), **typed})


def files_of(metric: Metric) -> dict[str, bytes]:
    """Return what a release stores of its metric: nothing, unless that is a file's."""
    return metric.score.files if isinstance(metric.score, MetricFile) else {}


def _column(number: int) -> str:
    return f"{FOLDER}/solution{number}.npy"


def _frame(columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return a table in which an empty cell is missing, as pandas reads it on Kaggle."""
    import pandas as pd

    texts = {name: column.astype(object) for name, column in columns.items() if column.dtype.kind in "OU"}
    gaps = {name: np.where(column == "", np.nan, column) for name, column in texts.items()}
    return pd.DataFrame({**columns, **gaps}, copy=True)


def _typed_like(cells: np.ndarray, answers: pd.Series) -> np.ndarray:
    """Return text as numbers or truth values if the solution has those, and all of it can be read so."""
    if cells.dtype.kind not in "OU" or answers.dtype.kind not in "biuf":
        return cells
    if answers.dtype.kind == "b":
        return cells if (values := as_truth_values(cells)) is None else values
    import pandas as pd

    try:
        return np.asarray(pd.to_numeric(cells.astype(object)))
    except ValueError:
        return cells


def as_truth_values(cells: np.ndarray) -> np.ndarray | None:
    """Return True and False for these words, or None if there are others."""
    meanings = {cell: {"true": True, "false": False}.get(cell.casefold()) for cell in set(cells)}
    return None if None in meanings.values() else np.array([meanings[cell] for cell in cells], bool)
