"""Which lines of a prediction file are data, and which are its title, header and footer.

Data that is taken for a header leaves the file a row short, and it is refused. The danger is the other way
round: a header that passes for data hides a missing row and shifts every prediction. So whatever could be a
header must be explained by the row count, or look like the rows below it.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, zip_longest

from ..problems import Problem, Refusal
from .frames import Column, Frame
from .numbers import is_number
from .tables import Grid
from .text import quote
from .words import Vocabulary, counts, heading_key, is_missing

MAX_TITLE_LINES = 30
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt\w*|ergebnis|mean|average|mittelwert|count|anzahl):?", re.I
)
_BRACKETED = re.compile(r"\[*\s*([-+.\deE]*)\s*\]*")
_CONFLICT = ("<<<<<<<", "=======", ">>>>>>>")


def frame_of(grid: Grid, words: Vocabulary) -> Frame:
    notes: list[Problem] = []

    def note(message: str, line: int) -> None:
        notes.append(Problem("note", message, location=f"{grid.path}:{line}"))

    if grid.rows[-1][-1].endswith("]") and not words.is_value(grid.rows[-1][-1]):
        grid = _without_brackets(grid)
        note("The brackets around the numbers were left out.", grid.lines[0])
    if across := _runs_across(grid, words):
        note("The predictions stand in a row; they were read from left to right.", grid.lines[-1])
        grid = _turned(grid)
    end = len(grid.rows)
    while end > max(words.schema.rows, len(grid.rows) - MAX_TITLE_LINES) and _is_footer(grid, end - 1, words):
        end -= 1
    if end < len(grid.rows):
        note(f"The closing line {_shown(grid, end)} was left out.", grid.lines[end])
        grid = replace(grid, rows=grid.rows[:end], lines=grid.lines[:end])

    start = _count_headings(grid, words)
    if words.could_be_header(_filled(grid.rows[start])) and (start == 0 or _is_title(grid, start - 1, words)):
        if len(grid.rows) - start == words.schema.rows + 1:
            note(
                f"The line {_shown(grid, start)} was read as a header, as one row per test row follows.",
                grid.lines[start],
            )
            start += 1
        elif len(grid.rows) - start == words.schema.rows and not across:
            _require_data(grid, start)
    rows, lines = grid.rows[start:], grid.lines[start:]
    width = _width(grid, start)
    header = _header(grid, start - 1, width) if start else None
    if start > (header is not None):
        note(f"The title {_shown(grid, 0)} was left out.", grid.lines[0])
    if not across and (gaps := [above + 1 for above, below in pairwise(lines) if below > above + 1]):
        note("Empty rows were left out.", gaps[0])

    by_column = zip_longest(
        *(row[:width] for row in rows) if max(map(len, rows)) > width else rows, fillvalue=""
    )
    columns = [Column(i, header[i] if header else None, cells) for i, cells in enumerate(by_column)]
    filled = [column for column in columns if column.name or any(column.cells)]
    return Frame(
        grid.path, filled, lines, grid.delimiter, grid.lines[start - 1] if header else None, across, notes
    )


def _shown(grid: Grid, row: int) -> str:
    return quote((grid.delimiter or " ").join(grid.rows[row]))


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _is_comment(row: list[str]) -> bool:
    return row[0] == "#" or row[0].startswith("# ")


def _without_brackets(grid: Grid) -> Grid:
    """Python's print of a list, or of each row of an array."""
    rows = [[bare[1] if (bare := _BRACKETED.fullmatch(cell)) else cell for cell in row] for row in grid.rows]
    if grid.delimiter == " ":
        rows = [_filled(row) for row in rows]
    kept = [i for i, row in enumerate(rows) if any(row)]
    return replace(grid, rows=[rows[i] for i in kept], lines=[grid.lines[i] for i in kept]) if kept else grid


def _runs_across(grid: Grid, words: Vocabulary) -> bool:
    height, length = len(grid.rows), max(map(len, grid.rows))
    if height >= words.schema.rows or height > words.width + 5 or length <= height:
        return False
    return length >= words.schema.rows or length > len(words.schema.test_columns) + words.width + 2


def _turned(grid: Grid) -> Grid:
    length = max(map(len, grid.rows))
    long_rows = [row for row in grid.rows if len(row) == length or 2 * len(_filled(row)) > length]
    # R and pandas put a header above the row: V1, V2, … or 0, 1, …
    if len(long_rows) > 1 and _filled(long_rows[0])[-1] == f"V{len(_filled(long_rows[0]))}":
        del long_rows[0]
    rows = [list(cells) for cells in zip_longest(*long_rows, fillvalue="") if any(cells)]
    return replace(grid, rows=rows, lines=[grid.lines[-1]] * len(rows))


def _is_footer(grid: Grid, index: int, words: Vocabulary) -> bool:
    first, *others = _filled(grid.rows[index])
    if words.is_value(first) or any(first in row for row in grid.rows[:index]):
        return False
    is_remark = (
        not others and " " in first and (words.schema.kind != "groups" or len(grid.rows[index // 2]) > 1)
    )
    return _is_comment([first]) or is_remark or _TOTAL.fullmatch(first) is not None


def _count_headings(grid: Grid, words: Vocabulary) -> int:
    """The lines at the top that cannot be data."""
    for index in range(limit := min(MAX_TITLE_LINES, len(grid.rows) - 1)):
        row = grid.rows[index]
        if _is_comment(row):
            continue
        strange = [cell for position, cell in enumerate(row) if _is_strange(grid, index, position, words)]
        if len(grid.rows) - index <= words.schema.rows and not any(map(words.is_heading, strange)):
            # No line is to spare, so one that follows a header, or has a value of its own, is faulty data.
            has_value = any(cell not in ("0", "1", "2") and is_number(cell) for cell in row)
            if has_value or (index and not _is_title(grid, index - 1, words)):
                return index
        classes = {words.class_of(cell) for cell in row if not is_number(cell)} - {None}
        if not (
            strange or (len(classes) > 1 and is_number(grid.rows[-1][-1])) or (not row[0] and counts(row[1:]))
        ):
            return index
    return limit


def _is_strange(grid: Grid, index: int, position: int, words: Vocabulary) -> bool:
    """A word that is unlike the cells below it."""
    cell = grid.rows[index][position]
    if is_missing(cell) or words.is_value(cell):
        return False
    below = grid.rows[index + 1 :]
    sample = [row[position] for row in below[-8:] if position < len(row)]
    if words.is_heading(cell) and words.schema.kind != "groups":
        return cell not in sample
    if 2 * sum(is_missing(other) or words.is_value(other) for other in sample) > len(sample):
        return cell not in sample
    column = [row[position] for row in below if position < len(row)]
    is_free_text = 2 * len(set(column)) > len(column) > 0 and len(_filled(grid.rows[index])) > 1
    return cell not in column and (words.is_heading(cell) or not is_free_text)


def _is_title(grid: Grid, index: int, words: Vocabulary) -> bool:
    """Whether a heading is something other than the names of the columns."""
    cells = _filled(grid.rows[index])
    if _is_comment(cells) or grid.lines[index + 1] > grid.lines[index] + 1:
        return True
    is_phrase = " " in cells[0] and heading_key(cells[0]) != words.target
    return len(cells) < len(_filled(grid.rows[-1])) - 1 or (len(cells) == 1 and is_phrase)


def _require_data(grid: Grid, start: int) -> None:
    """The row count says that this line is data. Refuse if anything else says that it is a header."""
    cells, below = _filled(grid.rows[start]), grid.rows[start + 1 :]
    if is_number(cells[-1]):
        alike = any(_filled(row)[-1].lstrip("-").isdecimal() for row in below)
    else:
        alike = any(cells[-1] in row for row in below)
    if below and not alike:
        raise Refusal(
            f"The line {_shown(grid, start)} looks like a header, and then one prediction is missing.",
            "Add the missing prediction or, if this line is one, a header above it.",
            grid.location(start),
        )
    lines = grid.lines[start:]
    if len(cells) == 1 and lines[-1] - lines[0] == len(lines):
        gap = next(above + 1 for above, after in pairwise(lines) if after > above + 1)
        raise Refusal(
            f"This line is empty: a missing prediction if {_shown(grid, start)} at the top is a header.",
            "Fill it in, or delete it if nothing is missing.",
            f"{grid.path}:{gap}",
        )


def _width(grid: Grid, start: int) -> int:
    """The number of cells in a row. A row with more or fewer may have its cells in the wrong columns."""
    rows = grid.rows[start:]
    lengths = Counter(map(len, rows))
    width = lengths.most_common(1)[0][0]
    if len(lengths) == 1:
        return width
    width = max(i + 1 for i in range(width) if any(len(row) == width and row[i] for row in rows))
    for index, row in enumerate(rows, start):
        if row[0].startswith(_CONFLICT):
            raise Refusal(
                "The file has the marks of a merge conflict.",
                "Write it again from your program.",
                grid.location(index),
            )
        if len(row) < width or any(row[width:]):
            raise Refusal(
                f"The line {_shown(grid, index)} has {len(row):,} cell{'s' * (len(row) > 1)}, and most lines have {width:,}.",
                "Give every line the same columns, and write numbers with a decimal point.",
                grid.location(index),
            )
    return width


def _header(grid: Grid, index: int, width: int) -> list[str] | None:
    names = list(grid.rows[index])
    if _is_comment(names):  # np.savetxt's header
        names[:1] = _filled([names[0][1:].strip()])
    if len(names) == width - 1 > 0:  # R gives row names no heading.
        return ["", *names]
    return names[:width] if len(names) >= width and not any(names[width:]) else None
