"""The columns that two tables share, with their cells as hashes that survive saving a table anew."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ..model.people import fold
from .examples import CONTENT, Examples

NUMERAL = r"\s*[+-]?([\d.]+([eE][+-]?\d+)?|[iI]nf(inity)?)\s*"
MAX_DECIMALS = 6
MAX_RENAMINGS = 2500
"""So many pairs of differently named columns are compared by their values."""
MAX_COLUMNS = 48
"""More inputs than this are compared in bundles, which bounds the time and the memory."""


@dataclass(eq=False)
class Shared:
    """One column in the new table and in the old one. The sum of several columns' hashes names a row."""

    new: np.ndarray
    old: np.ndarray
    _: KW_ONLY
    is_new_target: bool = False
    is_old_target: bool = False
    is_content: bool = False
    """Whether it stands for the content of each row's file."""

    @cached_property
    def overlap(self) -> float:
        """The share of the smaller table's cells that the other has too, in whichever rows."""
        return float(np.minimum(*common_counts(self.new, self.old)).sum() / min(len(self.new), len(self.old)))

    @cached_property
    def names_rows(self) -> bool:
        """Whether nearly every row has a value of its own here, as with ids."""
        return all(len(pd.unique(cells)) >= 0.9 * len(cells) for cells in (self.new, self.old))


def shared_columns(new: Examples, old: Examples) -> list[Shared]:
    """Pair the columns by name, and the others by their values. The targets and the files come first."""
    targets: list[Shared] = []
    inputs: list[Shared] = []
    pairs = _pairs(new.table, old.table)
    for number, (theirs, ours) in enumerate(pairs.items()):
        cells = new.table[ours], old.table[theirs]
        hashes = _hashes(*cells)
        if len(pairs) <= MAX_COLUMNS and Shared(*hashes).overlap < 0.5:
            rescaled = _hashes(*map(_from_zero_to_one, cells))
            hashes = rescaled if Shared(*rescaled).overlap > 0.9 else hashes
        # Each column hashes in its own way, or two cells could change places unnoticed.
        here, there = (pd.util.hash_array(each + np.uint64(number)) for each in hashes)
        column = Shared(here, there, is_new_target=ours in new.targets, is_old_target=theirs in old.targets)
        column.is_content = ours == theirs == CONTENT
        if column.is_new_target or column.is_old_target or column.is_content:
            targets.append(column)
        elif len(inputs) < MAX_COLUMNS:
            inputs.append(column)
        else:
            inputs[number % MAX_COLUMNS].new += column.new
            inputs[number % MAX_COLUMNS].old += column.old
    return targets + inputs


def may_share_inputs(new: Examples, names: Sequence[str]) -> bool:
    """Tell from the names of an old table's columns whether it is worth reading."""
    is_named = not set(map(fold, names)).isdisjoint(map(fold, new.table.columns.drop(new.targets)))
    return is_named or len(names) * (new.table.shape[1] - 1) <= MAX_RENAMINGS


def common_counts(new: np.ndarray, old: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how often each side has each of the values that both have."""
    (ours, our_counts), (theirs, their_counts) = (np.unique(each, return_counts=True) for each in (new, old))
    _, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    return our_counts[here], their_counts[there]


def _pairs(new: pd.DataFrame, old: pd.DataFrame) -> dict[str, str]:
    """Return the new table's name for each old column that it has too."""
    spelt = {fold(name): name for name in new.columns}
    pairs = {name: name if name in new else spelt[fold(name)] for name in old.columns if fold(name) in spelt}
    taken = set(pairs.values())
    ours = [name for name in new.columns if name not in taken]
    theirs = [name for name in old.columns if name not in pairs]
    if not 0 < len(ours) * len(theirs) <= MAX_RENAMINGS:
        return pairs
    here, there = ({n: _hashes(table[n])[0] for n in names} for table, names in ((new, ours), (old, theirs)))
    overlaps = {(one, other): Shared(here[one], there[other]).overlap for one, other in product(ours, theirs)}
    for one, other in sorted(overlaps, key=lambda pair: -overlaps[pair]):
        if overlaps[one, other] >= 0.99 and one not in taken and other not in pairs:
            pairs[other] = one
            taken.add(one)
    return pairs


def _hashes(*columns: pd.Series) -> list[np.ndarray]:
    """Hash text without its case, and numbers in no more digits than the coarsest of the columns has."""
    numbers = list(map(_numbers, columns))
    decimals = min(map(_decimals, numbers))
    found = []
    for column, values in zip(columns, numbers, strict=True):
        with np.errstate(over="ignore", invalid="ignore"):
            values = values.round(decimals) if decimals <= MAX_DECIMALS else values
            values = np.where(values == values.round(), values, values.astype(np.float32))
        # -0.0 + 0 is 0.0, and NaN has several bit patterns.
        hashes = np.where(np.isnan(values), np.inf, values + 0).view(np.uint64)
        if (words := np.isnan(values) & column.notna().to_numpy()).any():
            places, cells = pd.factorize(column[words].astype(str))
            text = np.array([cell.strip().casefold() for cell in cells.tolist()], object)
            hashes[words] = pd.util.hash_array(text, categorize=False)[places]
        found.append(hashes)
    return found


def _from_zero_to_one(column: pd.Series) -> pd.Series:
    """Return numbers in a form that is the same in any unit, and after standardising. Text stays as it is."""
    values = pd.Series(_numbers(column)).replace([np.inf, -np.inf], np.nan)
    span = values.max() - values.min()
    return ((values - values.min()) / span).round(5) if span > 0 else column


def _numbers(column: pd.Series) -> np.ndarray:
    """Return the cells as numbers, with NaN for gaps and for text."""
    if column.dtype.kind not in "iuf":
        # to_numeric is slow to refuse a word.
        text = column.astype(str)
        column = pd.to_numeric(text[text.str.fullmatch(NUMERAL, na=False)], errors="coerce").reindex(
            text.index
        )
    return column.to_numpy(float, na_value=np.nan)


def _decimals(values: np.ndarray) -> int:
    """Return the number of decimals that the values have, or one more than `MAX_DECIMALS`."""
    values = values[np.abs(values) < 2**53]
    exact = (n for n in range(MAX_DECIMALS + 1) if np.allclose(values, values.round(n), rtol=1e-14, atol=0))
    return next(exact, MAX_DECIMALS + 1)
