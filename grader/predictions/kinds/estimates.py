"""Several numbers about the one target of each row, such as the ends of an interval."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...model.exhibits import Exhibit, Table
from ..row_errors import Residuals, RowErrors
from .values import Values


class Estimates(Values):
    """Floats (rows, width), named by `Schema.targets`. The truth is (rows,): only the metric knows more."""

    name = "estimates"

    def sample(self, y_train: Any) -> list[Any]:
        return super().sample(None if y_train is None else self._spread(y_train))

    def encode(self, written: np.ndarray, whose: str) -> np.ndarray:
        return super().encode(self._spread(written), whose)

    def centres(self, values: np.ndarray, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
        return super().centres(self._spread(values.ravel()), shape)

    def diagnose(self, truth: np.ndarray, predictions: np.ndarray, baseline: np.ndarray) -> list[Exhibit]:
        above = np.mean(predictions > truth[:, None], axis=0).round(3).tolist()
        return [
            Table("By column", ["Column", "Share above the truth"], [*zip(self.headings, above, strict=True)])
        ]

    def row_errors(self, truth: np.ndarray) -> RowErrors:
        return Residuals(self._spread(truth))

    def _spread(self, values: Sequence[Any] | np.ndarray) -> np.ndarray:
        """Let one number for each row, as a plain model gives it, serve in every column."""
        return np.column_stack([values] * self.schema.width) if np.ndim(values) == 1 else np.asarray(values)
