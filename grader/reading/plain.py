"""A shortcut to the frame for the files that most teams write: np.savetxt's, and a header above numbers.

It takes only what `headers.frame_of` would split in the same way and without a note.
"""

from .frames import Column, Frame
from .numbers import is_number
from .words import Vocabulary, is_missing

_NUMERALS = b"0123456789+-.eE"


def plain_frame(path: str, data: bytes, words: Vocabulary) -> Frame | None:
    rows = words.schema.rows
    if rows < 20 or words.width >= rows or not data.isascii():
        return None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    top, _, below = data.partition(b"\n")
    has_header = top[:1].isalpha()
    body = (below if has_header else data).removesuffix(b"\n")
    # What is left without the numerals shows the shape of every line at once.
    skeleton = body.translate(None, _NUMERALS) + b"\n"
    line = skeleton[: skeleton.index(b"\n") + 1]
    delimiter = line[:-1][:1].decode()
    if len(line) * rows != len(skeleton) or skeleton != line * rows or len(line) > words.width + 2:
        return None
    if delimiter not in ("", ",", " ") or line[:-1].strip(line[:1]) or (has_header and delimiter == " "):
        return None
    cells = (body.replace(line[:1], b"\n") if delimiter else body).decode().split("\n")
    width = len(line)
    first = cells[:width]
    if "" in cells or not all(map(is_number, first + cells[-8 * width :])):
        return None
    names: list[str | None] = [None] * width
    if has_header:
        names = list(top.decode().split(","))
        if len(names) != width or not _is_usual(top.decode().split(","), words):
            return None
    elif words.could_be_header(first) and not any(
        cell.lstrip("-").isdecimal() for cell in cells[2 * width - 1 : 20 * width : width]
    ):
        return None
    columns = [Column(position, name, cells[position::width]) for position, name in enumerate(names)]
    start = 2 if has_header else 1
    return Frame(path, columns, range(start, start + rows), delimiter or None, 1 if has_header else None)


def _is_usual(names: list[str], words: Vocabulary) -> bool:
    bare = all(name == name.strip() and name.replace("_", "").replace(" ", "").isalnum() for name in names)
    return bare and any(
        words.is_heading(name) and not words.is_value(name) and not is_missing(name) for name in names
    )
