"""A shortcut to the frame for the files that most teams write: np.savetxt's, and a header above numbers.

It takes only what `headers.frame_of` would split in the same way and without a note.
"""

import re

from ..tables.numbers import NUMERALS, is_number
from .frames import Column, Frame
from .words import Vocabulary

_SKELETON = re.compile(rb",*\n| *\n")
_HEADER = re.compile(r"[A-Za-z]\w*( \w+)*(,\w+( \w+)*)*")


def plain_frame(path: str, data: bytes, words: Vocabulary) -> Frame | None:
    rows = words.schema.rows
    if rows < 20 or not data.isascii():
        return None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    header, body = data.split(b"\n", 1) if data[:1].isalpha() and b"\n" in data else (b"", data)
    body = body.removesuffix(b"\n")
    # What is left without the numerals shows the shape of every line at once.
    skeleton = body.translate(None, NUMERALS) + b"\n"
    width = len(skeleton) // rows
    line = skeleton[:width]
    if width > words.width + 1 or not _SKELETON.fullmatch(line) or skeleton != line * rows:
        return None
    delimiter = line[:-1][:1].decode()
    cells = body.decode().replace(delimiter or "\n", "\n").split("\n")
    names = header.decode().split(",") if header else []
    if not all(cells) or not all(map(is_number, cells[:width] + cells[-8 * width :])):
        return None
    if names and not (len(names) == width and len(header) < 1000 and _is_usual(names, words)):
        return None
    if not names and delimiter == "," and "." not in cells[0] + cells[1]:
        return None  # It may be a decimal comma.
    last_column = cells[2 * width - 1 : 20 * width : width]
    if words.could_be_header(cells[:width]) and not any(map(str.isdecimal, last_column)):
        return None
    columns = [Column(i, names[i] if names else None, cells[i::width]) for i in range(width)]
    start = 2 if names else 1
    return Frame(path, columns, range(start, start + rows), delimiter or None, 1 if names else None)


def _is_usual(names: list[str], words: Vocabulary) -> bool:
    is_heading = any(words.is_heading(name) and not words.is_value(name) for name in names[:5])
    return is_heading and _HEADER.fullmatch(",".join(names)) is not None
