"""Several labels for each row, of which each holds or does not."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ... import metrics
from ...model.exhibits import Exhibit, Table
from ...util.problems import GraderError
from ...util.text import first_few
from ..cells import finite, read_chances
from ..frames import Column, Frame
from ..row_errors import Mistakes, Residuals, RowErrors
from ..words import Vocabulary
from .base import Kind
from .labels import precision_and_recall, read_labels


class YesNoLabels(Kind):
    """Integers (rows, width): 1 where a label holds, and otherwise 0. `Schema.classes` is (0, 1)."""

    name = "yes/no labels"
    has_classes = True
    may_have_several_targets = True

    def is_answer_word(self, cell: str, words: Vocabulary) -> bool:
        return words.class_of(cell) is not None

    def fits(self, cell: str, words: Vocabulary) -> bool:
        return words.class_of(cell) is not None

    def convert(self, frame: Frame, columns: list[Column], words: Vocabulary) -> np.ndarray:
        return np.column_stack([read_labels(frame, column.cells, words) for column in columns])

    def describe(self) -> str:
        return f"Each holds `1` for yes or `0` for no, in the columns `{first_few(self.headings, 20)}`."

    def sample(self, y_train: Any) -> list[Any]:
        return [0] * self.schema.width

    def encode(self, written: np.ndarray, whose: str) -> np.ndarray:
        if not np.isin(self._require_shape(written, whose), (0, 1)).all():
            raise GraderError(f"With several targets, each label of {whose} must be 1 for yes or 0 for no.")
        return written.astype(np.int64)

    def constants(self, truth: np.ndarray, y_train: Any, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
        yield from (np.full(shape, answer, np.int64) for answer in (0, 1, truth.mean(axis=0) > 0.5))

    def diagnose(self, truth: np.ndarray, predictions: np.ndarray, baseline: np.ndarray) -> list[Exhibit]:
        counts = (each.sum(axis=0) for each in (truth, predictions, truth * predictions))
        return [precision_and_recall("label", self.headings, *counts)]

    def tell_row(self, truth: Any, said: Sequence[Any]) -> tuple[str, str]:
        holding = [name for name, holds in zip(self.headings, truth, strict=True) if holds]
        wrong = np.sum(np.array(said) != truth, axis=0)
        summary = f"{wrong.max()} of {len(said)} teams are wrong about {self.headings[wrong.argmax()]}"
        return first_few(holding, 5) or "none", summary

    def row_errors(self, truth: np.ndarray) -> RowErrors:
        return Mistakes(truth, classes=truth + 2 * np.arange(self.schema.width))


class YesNoProbabilities(Kind):
    """Floats (rows, width): the probability that each label holds. The truth is as for `YesNoLabels`."""

    name = "yes/no probabilities"
    has_classes = True
    has_fractions = True
    may_have_several_targets = True

    @property
    def limits(self) -> tuple[float, float]:
        return 0, 1

    def convert(self, frame: Frame, columns: list[Column], words: Vocabulary) -> np.ndarray:
        return read_chances(frame, columns, words)

    def describe(self) -> str:
        return (
            f"Each holds the probability of each label, in the columns `{first_few(self.headings, 20)}`. "
            "They need not add up to 1."
        )

    def sample(self, y_train: Any) -> list[Any]:
        return [0.5] * self.schema.width

    def predict(self, model: Any, X_test: Any) -> np.ndarray:
        # Some estimators give a table for each label, with the probabilities of no and yes.
        chances = model.predict_proba(X_test)
        return np.column_stack([each[:, 1] for each in chances]) if isinstance(chances, list) else chances

    def predict_code(self) -> list[str]:
        return [
            "predictions = model.predict_proba(X_test)",
            "if isinstance(predictions, list):  # A table for each label, with the columns no and yes.",
            "    predictions = np.column_stack([each[:, 1] for each in predictions])",
        ]

    def encode(self, written: np.ndarray, whose: str) -> np.ndarray:
        return self._require_shape(finite(written, whose), whose)

    def encode_truth(self, written: np.ndarray, whose: str) -> np.ndarray:
        return self._labels.encode(written, whose)

    def perfect(self, truth: np.ndarray) -> np.ndarray:
        return truth.astype(float)

    def constants(self, truth: np.ndarray, y_train: Any, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
        yield from (np.full(shape, chance) for chance in (0.0, 0.5, 1.0))
        if y_train is not None:
            yield np.full(shape, np.mean(np.asarray(y_train, float), axis=0))

    def diagnose(self, truth: np.ndarray, predictions: np.ndarray, baseline: np.ndarray) -> list[Exhibit]:
        rows: list[list[str | float | None]] = []
        for name, holds, own, theirs in zip(self.headings, truth.T, predictions.T, baseline.T, strict=True):
            figures = [
                *(metrics.roc_auc.score(holds, each) for each in (own, theirs)),
                holds.mean(),
                own.mean(),
            ]
            rows.append([name, *(None if math.isnan(each) else float(f"{each:.4g}") for each in figures)])
        columns = ["Label", "Your ROC AUC", "The baseline's", "Share of rows", "Your mean probability"]
        note = (
            "Work on the label where you gain least. Your mean probability should be near its share of rows."
        )
        return [Table("By label", columns, rows, note)]

    def misses(self, truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return self._labels.misses(truth, predictions > 0.5)

    def tell_row(self, truth: Any, said: Sequence[Any]) -> tuple[str, str]:
        return self._labels.tell_row(truth, [chances > 0.5 for chances in said])

    def row_errors(self, truth: np.ndarray) -> RowErrors:
        return Residuals(self.perfect(truth))

    @property
    def _labels(self) -> YesNoLabels:
        return YesNoLabels(self.schema)
