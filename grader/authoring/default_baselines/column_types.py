"""What each input column holds, judged by a sample of the training rows."""

import warnings
from dataclasses import dataclass, field
from typing import Self

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ...model.dataset import Dataset

SAMPLE = 5000
MAX_CATEGORIES = 30
"""As many as `one_hot` tells apart."""
_DATE = r"\d{4}-\d\d|\d[./-]\d\d?[./-]\d|[A-Za-z]{3}.*\b\d{4}\b|\d-[A-Za-z]{3}-\d|^\d\d?/\d{4}$"


@dataclass
class Columns:
    """The names of the input columns, by what they hold."""

    numbers: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    letters: list[str] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)
    """With the format of each."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        found, X_train = cls(), dataset.X_train
        for name in input_names(dataset):
            if X_train[name].dtype.kind in "iuf":
                found.numbers.append(name)
            elif form := date_form(cells := sample_of(X_train[name])):
                found.dates[name] = form
            elif is_words(cells):
                found.words.append(name)
            elif is_letters(cells):
                found.letters.append(name)
            else:
                found.categories.append(name)
        # Rows that are named by their time have no other column for it.
        ids = dataset.id_column
        if ids and ids in X_train and not found.dates and (form := date_form(sample_of(X_train[ids]))):
            found.dates[ids] = form
        return found


def input_names(dataset: Dataset) -> list[str]:
    """Return the names of the columns whose cells are inputs: not ids, and not paths."""
    return [name for name in dataset.X_test if name not in (dataset.id_column, dataset.file_column)]


def sample_of(column: pd.Series) -> pd.Series:
    """Return some filled cells, spread evenly over the column."""
    filled = column.dropna()
    return filled.iloc[:: max(1, len(filled) // SAMPLE)].astype(str)


def date_form(cells: pd.Series) -> str | None:
    """Return the format in which nearly all the cells are dates, if there is one."""
    dates = cells[cells.str.len().lt(40) & cells.str.contains(_DATE)]
    if len(dates) <= 0.9 * len(cells):
        return None
    # Where both readings fit, dots put the day first, and slashes the month.
    day_first = (True, False) if "." in dates.iloc[0][:3] else (False, True)
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(cell, first) for first in day_first for cell in dates.iloc[:5]]
    unread = {
        form: pd.to_datetime(cells, format=form, utc=True, errors="coerce").isna().mean()
        for form in dict.fromkeys(["ISO8601", *filter(None, guesses)])
    }
    best = min(unread, key=lambda form: unread[form])
    return best if unread[best] < 0.1 else None


def is_words(cells: pd.Series) -> bool:
    """Whether the cells are free text, and not categories whose names have spaces."""
    if cells.nunique() <= MAX_CATEGORIES:
        return False
    length = cells.str.split().map(len).mean()
    return (length >= 3 or (length >= 1.5 and is_mostly_unique(cells))) and shares_words(cells)


def is_letters(cells: pd.Series) -> bool:
    """Whether the cells are text without spaces, such as Chinese, surnames or DNA, and not codes."""
    if cells.nunique() <= MAX_CATEGORIES or not is_mostly_unique(cells):
        return False
    return cells.str.count("[0-9]").sum() < 0.2 * cells.str.len().sum() and cells.str.len().mean() > 1


def is_mostly_unique(cells: pd.Series) -> bool:
    return cells.nunique() > len(cells) / 2


def shares_words(texts: pd.Series) -> bool:
    """Whether some word is in several of the texts, and in enough of them to get a column."""
    words = texts.str.lower().str.findall(r"\w+").map(set).explode().value_counts()
    return len(words) > 0 and words.iloc[0] >= max(2, len(texts) / 200)


def min_texts(rows: int) -> int:
    """Return in how many of the training texts a word must be to get a column. This bounds their number."""
    return max(2, rows // 10_000)
