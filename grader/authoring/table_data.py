"""From an author's tables to a Dataset."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..model.dataset import Dataset, take
from ..model.schema import Kind, Label
from ..util.problems import GraderError, Problem, Refusal, did_you_mean
from ..util.seeds import Seeds
from ..util.text import quote
from .table_file import TableFile, whole_if_possible
from .table_labels import joined, read_labels, unique_ids, usage_column, usages, without_ignored
from .table_settings import TableSettings
from .table_times import read_times


@dataclass(frozen=True, eq=False)
class TableData:
    """A challenge's tables, each read once. `inputs` and `labels` hold the training rows, then the test's."""

    settings: TableSettings
    folder: Path
    kind: Kind

    def dataset(self, seeds: Seeds) -> Dataset:
        return self.dataset_of(*self.split(seeds))

    def split(self, seeds: Seeds) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the training rows and of the test rows, each in the order of its file."""
        settings, rows = self.settings, np.arange(len(self.inputs))
        if not settings.data:
            train, test = np.split(rows, [len(self.tables[0])])
            return train, seeds.rng("row order").permutation(test) if settings.shuffle else test
        groups, times = (self.units if name else None for name in (settings.group, settings.time))
        split = Dataset.split(rows, rows, seeds, test_share=settings.test_share, groups=groups, times=times)
        return split.X_train, split.X_test

    @cached_property
    def units(self) -> np.ndarray:
        """For each row, the number of what a split keeps whole: its group, its time or itself."""
        settings, table = self.settings, self.tables[0]
        if settings.time:
            return np.unique(read_times(table, settings.time), return_inverse=True)[1]
        if settings.group:
            return np.unique(np.asarray(table.filled(settings.group)), return_inverse=True)[1]
        return np.arange(len(table))

    def dataset_of(self, train: np.ndarray, test: np.ndarray) -> Dataset:
        settings = self.settings
        X_test, labels = take(self.inputs, test), self.labels
        if settings.id:
            X_test.index = pd.Index(list(X_test[settings.id]))  # For a PredictionFile.
        dataset = Dataset(
            take(self.inputs, train), labels[train], X_test, labels[test], settings.target, settings.id
        )
        # Counted from the end, since the usage covers only the last table.
        return replace(dataset, usage=np.array(self.usage)[test - len(labels)]) if self.usage else dataset

    @cached_property
    def tables(self) -> list[TableFile]:
        settings = self.settings
        named = filter(None, [settings.target, settings.id, settings.group, settings.time, *settings.drop])
        first = TableFile.read(self.folder / (settings.data or settings.train or "")).spelt_like(named)
        return [first, self._read_like(first, settings.test)] if settings.test else [first]

    def _read_like(self, first: TableFile, file: str) -> TableFile:
        return TableFile.read(self.folder / file).spelt_like([*self.settings.drop, *first.columns])

    @cached_property
    def answers(self) -> TableFile:
        """The table with the hidden labels."""
        settings, test = self.settings, self.tables[-1]
        if settings.solution:
            solution = self._read_like(self.tables[0], settings.solution)
            return joined(solution, test, settings.target, settings.id)
        if settings.test and len(set(test.columns.get(settings.target, ()))) < 2:
            message = f"It has no labels in a column {quote(settings.target)}."
            raise Refusal(message, "Give the solution, or split one table with labels.", test.path)
        return test

    @cached_property
    def usage(self) -> list[str] | None:
        table = self.answers if usage_column(self.answers) else self.tables[-1]
        return usages(table, name) if (name := usage_column(table)) else None

    @cached_property
    def labels(self) -> np.ndarray:
        target, answers = self.settings.target, self.answers
        if self.usage and not self.settings.data:
            answers = without_ignored(answers, target, self.usage)
        return read_labels([*self.tables[:-1], answers], target, self.kind)

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """The classes, sorted, but for the positive one, which comes last."""
        classes, positive = sorted(set(self.labels.tolist())), self.settings.positive
        if positive is None:
            return tuple(classes)
        if len(classes) != 2:
            raise GraderError(
                f"A positive class needs two classes, and there are {len(classes)}. Leave it out."
            )
        spellings = str(positive).casefold(), str(positive).removesuffix(".0")
        if not any(str(label).casefold() in spellings for label in classes):
            raise GraderError(
                f"There is no class '{positive}'. {did_you_mean(str(positive), map(str, classes))}"
            )
        return tuple(sorted(classes, key=lambda label: str(label).casefold() in spellings))

    @cached_property
    def inputs(self) -> pd.DataFrame:
        settings, tables = self.settings, self.tables
        tables[0].column(settings.target)
        for name in settings.drop:
            if name not in tables[-1].columns:
                tables[0].column(name)
        if settings.id:
            tables[0].column(settings.id)
            unique_ids(tables[-1], settings.id)
        hidden = {settings.target, *settings.drop, *(usage_column(table) for table in tables)}
        names = [name for table in tables for name in table.columns if name not in hidden]
        for table in tables:
            if absent := [name for name in names if name not in table.columns]:
                message = f"It lacks the column {quote(absent[0])}, which the other table has."
                raise Refusal(message, "Add it, correct its name, or drop it.", table.path)
        if not set(names) - {settings.id}:
            raise Refusal(
                "No column is left to predict from.",
                "Save the table as CSV, with its inputs.",
                tables[0].path,
            )
        return pd.DataFrame({name: self._input(name) for name in dict.fromkeys(names)})

    @property
    def text_columns(self) -> list[str]:
        return [
            name for name in self.inputs.select_dtypes(exclude="number").columns if name != self.settings.id
        ]

    def text_column_warnings(self) -> list[Problem]:
        """Warn of columns that a few stray cells have turned into text."""
        problems = []
        for name in self.text_columns:
            for table in self.tables:
                cells, row = table.column(name), table.first_word(name)
                if row is not None and table.is_nearly_numbers(name):
                    message = f"{quote(name)} is taken as text, since {quote(cells[row])} is no number."
                    location = f"{table.path}:{table.lines[row]}"
                    problems.append(Problem("warning", message, "If that is a slip, correct it.", location))
        return problems

    def _input(self, name: str) -> Any:
        parts = [None if name == self.settings.id else table.numbers(name) for table in self.tables]
        if len(numbers := [part for part in parts if part is not None]) == len(parts):
            return whole_if_possible(np.concatenate(numbers))
        return pd.Series([cell or np.nan for table in self.tables for cell in table.column(name)])
