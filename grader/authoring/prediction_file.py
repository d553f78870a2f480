"""A baseline of which there are only the predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..model.schema import Kind, Label, Schema
from ..predictions.reader import read_predictions
from ..util.files import File
from ..util.problems import GraderError


@dataclass(frozen=True)
class PredictionFile:
    """A baseline that reads its file like a team's. With an `id_column`, X_test's index holds the ids."""

    path: Path
    kind: Kind
    target: str
    classes: Sequence[Label] | None
    id_column: str | None

    def __call__(self, X_train: Any, y_train: Any, X_test: Any) -> np.ndarray:
        if not self.path.is_file():
            raise GraderError(f"The baseline {self.path} is not a file. Correct `baseline` in the challenge.")
        low, high = (0, 1) if self.kind == "probabilities" else (None, None)
        schema = Schema(
            self.kind,
            len(X_test),
            self.target,
            tuple(self.classes or ()),
            low=low,
            high=high,
            id_column=self.id_column,
            ids=tuple(X_test.index) if self.id_column else None,
            test_columns=(*filter(None, [self.id_column]), *X_test.columns),
        )
        return schema.written(read_predictions(File.on_disk(self.path), schema)[0])
