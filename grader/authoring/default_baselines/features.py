"""The steps from a data set's columns and files to the variable `features`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.dataset import Dataset
from ...util.text import first_few, quote
from .column_types import MAX_CATEGORIES, Columns, min_texts, sample_of
from .file_types import file_step, suffixes
from .forecast import last_season_step
from .recipe import TABLES, Step
from .shown import columns, times

MAX_ROWS, MAX_CELLS, MAX_DERIVED, MAX_FILES = 1_000_000, 20_000_000, 200_000, 40_000
"""Of a larger training table, a baseline learns from a sample. Texts and dates have derived columns."""
MAX_DENSE_ZEROS = 50_000_000
CALENDAR = {"month": 12, "day_of_week": 7, "hour": 24}


@dataclass(frozen=True, eq=False)
class Features:
    """The features that suit a data set's inputs."""

    dataset: Dataset

    def steps(self, labels: str) -> list[Step]:
        """Return the steps that follow `date_steps`. `labels` names the variable that is to be learnt."""
        if not self.parts:
            return [Step("features", columns.no_features, *TABLES)]
        sampling = []
        if self.rows < len(self.dataset.X_train):
            sampling = [Step(f"X_train, {labels}", columns.some_rows, "X_train", labels, count=self.rows)]
        if len(self.parts) == 1 and not self.inputs.categories:
            return [*sampling, self.parts[0].named("features")]
        names = [part.results for part in self.parts]
        names = [f"{name}_{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
        join = columns.sparse_side_by_side if self.is_sparse else columns.side_by_side
        return [*sampling, *map(Step.named, self.parts, names), Step("features", join, *names)]

    @property
    def date_steps(self) -> list[Step]:
        dates = self.inputs.dates.items()
        return [Step("X_train, X_test", times.add_seconds, *TABLES, column=n, form=form) for n, form in dates]

    def forecast_steps(self, labels: str, values: np.ndarray, time: str | None) -> list[Step]:
        """Return the step that adds the last season of the variable `labels`, if the task is a forecast."""
        found = self.inputs
        for name in [time] if time in (*found.dates, *found.numbers) else found.dates:
            column = _in_seconds(name) if name in found.dates else name
            kept = list(dict.fromkeys([column, *found.numbers, *found.categories]))
            X_train, X_test = (table[kept] for table in self._with_seconds)
            if step := last_season_step(X_train, values, X_test, column, labels, is_date=name in found.dates):
                return [step]
        return []

    @cached_property
    def inputs(self) -> Columns:
        return Columns.of(self.dataset)

    @cached_property
    def rows(self) -> int:
        """How many training rows are learnt from."""
        limits = [len(self.dataset.X_train), MAX_ROWS, MAX_CELLS // self.dataset.X_test.shape[1]]
        limits += [MAX_DERIVED] if self.inputs.words or self.inputs.letters or self.inputs.dates else []
        return min(limits + ([MAX_FILES] if self.dataset.file_column else []))

    @cached_property
    def parts(self) -> list[Step]:
        """A step for each group of features."""
        return [*self._narrow_parts(), *self._wide_parts]

    @property
    def is_wide(self) -> bool:
        """Whether there are words, pixels or pitches: many features, each of which tells little."""
        return bool(self._wide_parts)

    @cached_property
    def is_sparse(self) -> bool:
        X_train = self.dataset.X_train
        zeros = sum(
            min(sample_of(X_train[name]).nunique(), MAX_CATEGORIES) for name in self.inputs.categories
        )
        zeros += sum(CALENDAR[part] for step in self.parts for part in step.settings.get("parts", ()))
        has_text = any("min_texts" in step.settings for step in self.parts)
        return has_text or zeros * (self.rows + len(self.dataset.X_test)) > MAX_DENSE_ZEROS

    @property
    def obstacle(self) -> str:
        """Sentences on the inputs of which the baseline can make nothing."""
        dataset, sentences = self.dataset, []
        if dataset.file_column and not self._file_step:
            suffix = suffixes(dataset.X_train[dataset.file_column])[0]
            sentences.append(
                f"The baseline cannot read the rows' files ({suffix or 'without a suffix'}): it reads only "
                "pictures, uncompressed WAV and AIFF sound, and plain text."
            )
        elif dataset.folder and not dataset.file_column:
            sentences.append(
                "The baseline opens no file, since no `file_column` says which belongs to a row."
            )
        if codes := [quote(name) for name in self.inputs.categories if self._is_codes(name)]:
            sentences.append(f"Most test rows have a rare or a new value in {first_few(codes, 4)}.")
        if not self.parts and not dataset.file_column:
            sentences.insert(0, "The test table has only ids.")
        return " ".join(sentences)

    @cached_property
    def _with_seconds(self) -> list[pd.DataFrame]:
        tables = [self.dataset.X_train, self.dataset.X_test]
        for name, form in self.inputs.dates.items():
            tables = times.add_seconds(tables[0], tables[1], name, form)
        return tables

    def _narrow_parts(self) -> Iterator[Step]:
        if self.inputs.numbers or self.inputs.dates:
            yield Step("numbers", columns.scaled_numbers, *TABLES)
        if self.inputs.categories:
            yield Step("categories", columns.one_hot, *TABLES, columns=self.inputs.categories)
        for column in map(_in_seconds, self.inputs.dates):
            if parts := _calendar_parts(*(table[column] for table in self._with_seconds)):
                yield Step("dates", times.calendar, *TABLES, column=column, parts=parts)

    @cached_property
    def _wide_parts(self) -> list[Step]:
        found, least = self.inputs, min_texts(self.rows)
        return [
            *(Step("words", columns.word_weights, *TABLES, column=n, min_texts=least) for n in found.words),
            *(
                Step("letters", columns.letter_weights, *TABLES, column=n, min_texts=least)
                for n in found.letters
            ),
            *filter(None, [self._file_step]),
        ]

    @cached_property
    def _file_step(self) -> Step | None:
        folder, column = self.dataset.folder, self.dataset.file_column
        if not folder or not column:
            return None
        return file_step(folder, column, self.dataset.X_train[column].tolist(), self.rows)

    def _is_codes(self, name: str) -> bool:
        """Whether `one_hot` has no column for the category of most test rows."""
        counts = self.dataset.X_train[name].fillna("").value_counts()[:MAX_CATEGORIES]
        return self.dataset.X_test[name].fillna("").isin(counts.index[counts >= 5]).mean() < 0.5


def _calendar_parts(train: pd.Series, test: pd.Series) -> list[str]:
    """Return the parts of a date that vary, and whose values in the test rows can be learnt."""
    seen, asked = (pd.to_datetime(each, unit="s", errors="coerce").dropna().dt for each in (train, test))
    known = {part: getattr(seen, part).unique() for part in CALENDAR}
    return [p for p in known if len(known[p]) > 1 and getattr(asked, p).isin(known[p]).mean() > 0.9]


def _in_seconds(name: str) -> str:
    """Return the name of the column that `add_seconds` adds."""
    return f"{name} in seconds"
