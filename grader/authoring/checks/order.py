"""Can the labels be told from where a row stands, or from its id?"""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from ...util.problems import Problem
from ...util.text import quote
from .context import BEYOND_CHANCE, CheckContext, arrangements, codes, correlation, is_sorted

Pattern = Literal["exact", "strong", "weak"] | None
MAX_PERIOD = 24
SHUFFLE = "Shuffle the test rows, as Dataset.split does; a TOML challenge sets `shuffle = true`."
RENUMBER = "Number the rows at random, or do without: a TOML challenge lists it under `drop`, with no `id`."


def labels_in_order_or_ids(context: CheckContext) -> list[Problem]:
    for target in context.targets:
        if problems := [*_in_rows(context, target), *_in_ids(context, target)]:
            return problems
    return []


def _in_rows(context: CheckContext, target: np.ndarray) -> Iterator[Problem]:
    """Report labels that follow the row order. Real data gets leeway: its neighbours are often alike."""
    pattern = pattern_of(target, context.discrete)
    if pattern is None or _follows_an_input(context, np.arange(len(target))):
        return
    if pattern == "exact" or (pattern == "strong" and not context.fixed):
        yield Problem("error", "A leak: the labels can be told from the order of the test rows.", SHUFFLE)
    else:
        yield Problem("warning", "The order of the test rows says something about their labels.", SHUFFLE)


def _in_ids(context: CheckContext, target: np.ndarray) -> Iterator[Problem]:
    for name, ids in _id_columns(context):
        order = _in_order(ids)
        pattern = pattern_of(target[order], context.discrete)
        if _follows_an_input(context, order, but=name):
            continue
        # An id can also end in what it gives away, as an odd number or "17-cat" does.
        ends_in_label = context.discrete and _in_blocks(target[_by_ending(ids)])
        if pattern == "exact" or _is_cyclic(ids, target) or ends_in_label:
            yield Problem("error", f"A leak: the labels can be told from the ids in {quote(name)}.", RENUMBER)
        elif pattern and not is_sorted(order) and name == context.draft.dataset.id_column:
            yield Problem("warning", f"Rows with close ids in {quote(name)} have similar labels.", RENUMBER)


def _id_columns(context: CheckContext) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the declared id column, and any input that numbers the rows from before a random split."""
    dataset = context.draft.dataset
    if dataset.id_column:
        yield dataset.id_column, context.draft.scorer.select(dataset.X_test[dataset.id_column].to_numpy())
    if context.train is None:
        return
    count = len(context.train) + len(context.test)
    for name, kind in context.test.dtypes.items():
        if kind.kind in "iu" and np.iinfo(kind.type).max > count and name in context.train:
            ids, known = context.test[name].to_numpy(), context.train[name].to_numpy()
            if ids.min() < known.max() and len(set(ids.tolist()) | set(known.tolist())) == count:
                yield str(name), ids


def _in_order(ids: np.ndarray) -> np.ndarray:
    """Return the order that sorts the ids as people count: 9 before 10."""
    if ids.dtype.kind in "iuf":
        return np.argsort(ids, kind="stable")
    texts = [str(each) for each in ids]
    stems = [text.rstrip("0123456789") for text in texts]
    return np.lexsort((texts, [len(text) for text in texts], [s if s[:1].isalpha() else "" for s in stems]))


def _by_ending(ids: np.ndarray) -> np.ndarray:
    return np.argsort([str(each)[::-1] for each in ids], kind="stable")


def _is_cyclic(ids: np.ndarray, target: np.ndarray) -> bool:
    """Whether the label is the id's remainder, which the gaps of a split would hide from `pattern_of`."""
    period = len(np.unique(target))
    if not 1 < period <= len(target) / 10 or not all(str(each).isdecimal() for each in ids):
        return False
    pairs = {(int(each) % period, label) for each, label in zip(ids, target.tolist(), strict=True)}
    return len(pairs) == period and arrangements(target) > 2 * BEYOND_CHANCE


def _in_blocks(target: np.ndarray) -> bool:
    classes = len(np.unique(target))
    beyond_chance = arrangements(target) - math.lgamma(classes + 1) > BEYOND_CHANCE
    return bool(np.count_nonzero(np.diff(target)) < classes and beyond_chance)


def pattern_of(target: np.ndarray, discrete: bool) -> Pattern:
    """Rate the labels' order: `exact` if sorted or periodic, else by how far they agree with earlier ones."""
    labels, count = codes(target), len(target)
    if _in_blocks(labels) or (is_sorted(labels) and arrangements(labels) > BEYOND_CHANCE + 1):
        return "exact"
    by_chance = float(np.sum((np.bincount(labels) / count) ** 2))
    if by_chance == 1:
        return None
    strongest = 0.0
    for lag in range(1, min(MAX_PERIOD, count // 3) + 1):
        same = labels[lag:] == labels[:-lag]
        if same.all() and arrangements(labels) - arrangements(labels[:lag]) > BEYOND_CHANCE:
            return "exact"
        if discrete:
            agreement = (same.mean() - by_chance) / (1 - by_chance)
            # Two rows of a rare class can be neighbours by chance.
            rows = min(count, 2 * count * (1 - by_chance))
        else:
            agreement, rows = correlation(labels[lag:], labels[:-lag]), count
        if abs(agreement) * math.sqrt(rows) > 5:
            strongest = max(strongest, abs(agreement))
    return "strong" if strongest > 0.5 else "weak" if strongest > 0.1 else None


def _follows_an_input(context: CheckContext, order: np.ndarray, but: Any = None) -> bool:
    """Whether an input such as the date is sorted in this order, which then tells nothing more than it."""
    few = context.test.iloc[order[:: max(1, len(order) // 200)]]
    least = max(5, len(np.unique(context.targets)) if context.discrete else 0)
    ranked = (codes(column) for name, column in few.items() if name != but)
    return any(ranks.max() >= least and is_sorted(ranks) for ranks in ranked)
