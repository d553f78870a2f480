"""Random sets of rows. They come from a hash, because NumPy's streams may differ between versions."""

import hashlib
from collections.abc import Iterator
from itertools import chain, count, islice

import numpy as np


def random_words(draw: int, rows: int) -> np.ndarray:
    """Return a 32-bit number for each row."""
    return np.frombuffer(hashlib.shake_128(b"resample %d" % draw).digest(4 * rows), "<u4")


def resamples(rows: int, draws: int) -> Iterator[np.ndarray]:
    """Yield the bootstrap's samples: as many rows as there are, drawn with replacement."""
    return (random_words(draw, rows) % rows for draw in range(draws))


def halves(rows: int, draws: int) -> Iterator[np.ndarray]:
    """Yield random halves of the rows. A score varies between them about as much as between resamples."""
    for draw in range(draws):
        words = random_words(draw, rows)
        yield np.flatnonzero(words <= np.median(words))


def parts(rows: int, pieces: int, draws: int) -> Iterator[np.ndarray]:
    """Yield the pieces of one shuffle of the rows after another, so that all rows are used equally often."""
    shuffles = (np.argsort(random_words(draw, rows), kind="stable") for draw in count())
    cut = chain.from_iterable(np.array_split(shuffle, pieces) for shuffle in shuffles)
    return (np.sort(piece).astype(np.uint32) for piece in islice(cut, draws))
