"""Recognising the rows of an earlier release by their cells, also after the table was edited."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .examples import Examples
from .shared_columns import Shared, common_counts, shared_columns

SHUFFLES = 8
View = list[Shared]
"""Some of the shared columns, by which rows are compared."""


@dataclass(frozen=True, eq=False)
class Match:
    """What an earlier release did with each of the new rows."""

    test_row: np.ndarray
    """The row's place in the earlier test file, or -1."""
    shown: np.ndarray
    """A mask of the rows whose label the earlier handout showed: as a training label, or as an input."""
    shows_target: bool = False
    """Whether the earlier target is now an input, which every row shows."""

    @property
    def hidden(self) -> np.ndarray:
        return self.test_row >= 0


def match_rows(new: Examples, old: Examples, *, by_side: bool) -> Match:
    """Find the new rows among the old ones, unless the tables agree no more than two random samples would.

    Identical rows cannot be told apart, so only their number on each side counts. With `by_side`, they are
    first sought on the side that they have in `new`; otherwise the old test rows are given out first.
    """
    columns, found = shared_columns(new, old), np.full(len(new.table), -1)
    exact, loose = _exact_views(columns), list(_loose_views(columns))
    # Labels that are all different name their rows, whatever has become of the inputs.
    same_labels = any(
        c.is_new_target and c.is_old_target and c.names_rows and c.overlap > 0.9 for c in columns
    )
    # Files are not equal by chance, so each one names its row, however few the tables share.
    inputs = [column for column in columns if not column.is_new_target]
    by_file = [[c] for c in inputs if c.is_content and c.overlap and (c.names_rows or len(inputs) == 1)]
    if same_labels or any(map(_is_beyond_chance, loose)):
        loose += by_file + [[column] for column in columns if column.overlap >= 0.5 and column.names_rows]
        loose.sort(key=lambda view: not any(column.names_rows for column in view))
        found = _locate(exact, loose, new.hidden, old.hidden, by_side)
    elif by_file:
        found = _locate([columns], by_file, new.hidden, old.hidden, by_side)
    known = found >= 0
    same = [c for c in columns if known.any() and np.mean(c.new[known] == c.old[found[known]]) > 0.9]
    was_input = any(column.is_new_target and not column.is_old_target for column in same)
    hidden = known & old.hidden[found]
    return Match(
        np.where(hidden, found - np.sum(~old.hidden), -1),
        known & (was_input | ~hidden),
        any(column.is_old_target and not column.is_new_target for column in same),
    )


def _exact_views(columns: list[Shared]) -> list[View]:
    """Return the views in which equal rows are the same: all columns, and all but renumbered ids."""
    ids = [c for c in columns if c.names_rows and c.overlap > 0.9 and not c.is_new_target]
    views = [columns, *([other for other in columns if other is not column] for column in ids)]
    return [view for view in views if not all(column.is_new_target for column in view)]


def _loose_views(columns: list[Shared]) -> Iterator[View]:
    """Yield the views in which a row may be unchanged, from the strictest on.

    One cell may be corrected, and whole columns may be rewritten.
    """
    stable = [column for column in columns if column.overlap >= 0.5]
    for view in (columns, stable) if len(stable) < len(columns) else (columns,):
        choices = [view, *([other for other in view if other is not column] for column in view)]
        yield from (choice for choice in choices if not all(column.is_new_target for column in choice))


def _is_beyond_chance(view: View) -> bool:
    """Whether the tables have far more rows in common than two samples of such data would."""
    new, old = _keys(view)
    agreeing = _agreeing(new, old)
    return agreeing > 2 and all(agreeing > n + 4 * math.sqrt(n) for n in _by_chance(view, new, old))


def _by_chance(view: View, new: np.ndarray, old: np.ndarray) -> Iterator[float]:
    """Yield estimates of how many distinct rows agree by chance."""
    # Tables that repeat rows of their own also share some, though under 30% occur equally often in both.
    sizes = [np.unique(keys, return_counts=True)[1] for keys in (new, old)]
    yield min(sum(int(np.sum(each > 1)) for each in sizes), 0.3 * max(map(len, sizes)))
    # Rows that meet because columns have few values also meet when those are shuffled. Two tables can count
    # their rows alike, so of a table with ids, only these are shuffled.
    rng, moved = np.random.default_rng(0), [column for column in view if column.names_rows][:1] or view
    for _ in range(SHUFFLES):
        yield _agreeing(new + sum(rng.permutation(column.new) - column.new for column in moved), old)


def _agreeing(new: np.ndarray, old: np.ndarray) -> int:
    """Count the distinct rows that both tables have equally often."""
    return int(np.equal(*common_counts(new, old)).sum())


def _keys(view: View) -> tuple[np.ndarray, np.ndarray]:
    return np.sum([column.new for column in view], axis=0), np.sum([column.old for column in view], axis=0)


def _locate(
    exact: list[View], loose: list[View], sides: np.ndarray, hidden: np.ndarray, by_side: bool
) -> np.ndarray:
    """Return each new row's place in the old table, or -1. Each view gets the rows that are left over."""
    found, free = np.full(len(sides), -1), np.ones(len(hidden), bool)

    def pair(new: np.ndarray, old: np.ndarray) -> None:
        """Pair the first, second, … new row of each key with that of the old ones, test rows first."""
        ours, theirs = np.flatnonzero(found < 0), np.flatnonzero(free)
        ours = ours[np.argsort(~sides[ours], kind="stable")]
        theirs = theirs[np.argsort(~hidden[theirs], kind="stable")]
        places = _numbered(old[theirs]).get_indexer(_numbered(new[ours]))
        found[ours[places >= 0]] = taken = theirs[places[places >= 0]]
        free[taken] = False

    for number, view in enumerate([*exact, *loose]):
        if found.min() >= 0 or not free.any():
            break
        new, old = _keys(view)
        if by_side:
            pair(new + sides, old + hidden)
        if number >= len(exact):
            # The rows differ elsewhere, so whichever could be a training row is taken to be one.
            shown = np.flatnonzero(free & ~hidden)
            keys, first = np.unique(old[shown], return_index=True)
            doubtful = (found < 0) & np.isin(new, keys)
            found[doubtful] = shown[first[np.searchsorted(keys, new[doubtful])]]
            free[shown[np.isin(old[shown], new[doubtful])]] = False
        pair(new, old)
    return found


def _numbered(keys: np.ndarray) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])
