"""A baseline of which there are only the predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..model.schema import Label, Schema
from ..predictions.kinds import Estimates, Kind, name_of
from ..predictions.reader import read_predictions
from ..util.files import File
from ..util.problems import GraderError, Refusal
from .table_settings import TableSettings

DRAWN = (
    "The test rows are drawn at release, and the file must predict just those: a model that has seen the "
    "whole table knows their labels. Release without the file, predict the handout's test.csv, and release "
    "again with --replace. Or name a model in its place: stump, linear or forest."
)


@dataclass(frozen=True)
class PredictionFile:
    """A baseline that reads its file like a team's. With an id column, X_test's index holds the ids."""

    path: Path
    kind: type[Kind]
    classes: Sequence[Label] | None
    settings: TableSettings

    def __call__(self, X_train: Any, y_train: Any, X_test: Any) -> np.ndarray:
        if not self.path.is_file():
            raise GraderError(f"The baseline {self.path} is not a file. Correct its path in the challenge.")
        id_column, targets = self.settings.id or X_test.index.name, self.settings.target
        if self.kind is Estimates:
            targets = self.settings.submission
        schema = Schema(
            name_of(self.kind),
            len(X_test),
            targets[0],
            tuple(self.classes or ()),
            width=len(targets),
            targets=targets if len(targets) > 1 else (),
            id_column=id_column,
            ids=tuple(X_test.index) if id_column else None,
            test_columns=(*filter(None, [id_column]), *X_test.columns),
        )
        try:
            return self.kind(schema).written(read_predictions(File.on_disk(self.path), schema)[0])
        except Refusal as refusal:
            drawn = f"\n{DRAWN}" if self.settings.data or (self.settings.shuffle and not id_column) else ""
            raise GraderError(f"The baseline {self.path.name} cannot be used. {refusal}{drawn}") from refusal
