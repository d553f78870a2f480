"""Does the secret, and nothing else, decide the data?"""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from ...course.data_files import as_table
from ...model.dataset import Dataset
from ...util.problems import Problem
from ..draft import load_data
from .context import BEYOND_CHANCE, CheckContext, arrangements, row_hashes

USE_SEEDS = 'Draw every random number from the seeds that `load` gets, as in seeds.rng("noise").'


def same_secret_same_data(context: CheckContext) -> Iterator[Problem]:
    first, again = context.draft.dataset, load_data(context.draft.challenge, context.seeds, context.data)
    for part in fields(Dataset):
        if not _same(getattr(first, part.name), getattr(again, part.name)):
            yield Problem("error", f"The same secret gives different data: {part.name} changes.", USE_SEEDS)
            return


def other_secret_other_labels(context: CheckContext) -> Iterator[Problem]:
    if context.fixed:
        return
    first = context.draft.dataset
    other = load_data(context.draft.challenge, context.seeds.child("another secret"), context.data)
    hint = f"{USE_SEEDS} If the test rows are given, or the latest in time, set fixed_data=True."
    # In a small or lopsided test set, two draws can agree by chance.
    by_chance = arrangements(context.targets[0]) < BEYOND_CHANCE
    if _same(first.y_test, other.y_test) and (not by_chance or _same(first.X_test, other.X_test)):
        message = "Different secrets give the same hidden labels, so anyone with the source can compute them."
        yield Problem("error", message, hint)
    elif _same(_sorted_rows(first), _sorted_rows(other)):
        yield Problem("warning", "Different secrets give the same test rows, only in another order.", hint)


def _sorted_rows(dataset: Dataset) -> np.ndarray:
    return np.sort(row_hashes(as_table(dataset.X_test)))


def _same(one: Any, other: Any) -> bool:
    if hasattr(one, "equals"):
        return one.equals(other)
    one, other = np.asarray(one), np.asarray(other)
    return one.shape == other.shape and bool(np.all((one == other) | ((one != one) & (other != other))))
