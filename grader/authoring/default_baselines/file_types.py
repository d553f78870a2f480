"""Which step reads the files that a column names, judged by a few of the training rows' files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
from PIL import Image, ImageMode

from ...model.data_folder import PICTURES, DataFolder
from .column_types import min_texts, shares_words
from .recipe import TABLES, Step
from .shown import files

SOUNDS = {".wav": files.read_wav} | dict.fromkeys([".aif", ".aiff", ".aifc"], files.read_aiff)
GREY_SIDE, COLOUR_SIDE = 16, 12
SAMPLE = 50
TEXT_START = 100_000
"""So many bytes tell whether a file is text."""


def suffixes(paths: Sequence[str]) -> list[str]:
    """Return the paths' suffixes, the commonest first."""
    return [suffix for suffix, _ in Counter(map(_suffix, paths)).most_common()]


def file_step(folder: DataFolder, column: str, paths: list[str], rows: int) -> Step | None:
    """Return the step that makes features of the files, of which `rows` are learnt from, if there is one."""
    found = suffixes(paths)

    def sample(read: Callable[[Any, str], Any]) -> Iterator[Any]:
        for path in paths[:: max(1, len(paths) // SAMPLE)]:
            with suppress(Exception), folder.files[path].open_source() as stream:
                yield read(stream, _suffix(path))

    if found[0] in PICTURES:
        pictures = list(sample(lambda stream, _: Image.open(stream)))
        if not pictures:
            return None
        colour = any(ImageMode.getmode(each.mode).basemode != "L" for each in pictures)
        side = min(COLOUR_SIDE if colour else GREY_SIDE, max(max(each.size) for each in pictures))
        settings = {"measure": files.small_pixels, "side": side, "colour": colour}
        return Step("pixels", files.measure_files, *TABLES, column=column, **settings)
    if found[0] in SOUNDS:
        rates = list(sample(lambda stream, suffix: SOUNDS[suffix](stream.read())[0]))
        if not rates:
            return None
        readers = {suffix: SOUNDS[suffix] for suffix in found if suffix in SOUNDS}
        settings = {"measure": files.loudness_by_pitch, "readers": readers, "highest": max(rates) // 2}
        return Step("sounds", files.measure_files, *TABLES, column=column, **settings)
    starts = list(sample(lambda stream, _: stream.read(TEXT_START)))
    texts = pd.Series([start.decode(errors="replace") for start in starts], dtype=object)
    if texts.str.contains("\0", regex=False).mean() < 0.5 and shares_words(texts):
        return Step("words", files.word_weights_of_files, *TABLES, column=column, min_texts=min_texts(rows))
    return None


def _suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
