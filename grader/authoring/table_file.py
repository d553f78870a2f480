"""An author's table: named columns of text, and the numbers among them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ..model.people import fold
from ..predictions.words import is_missing
from ..tables.grids import Grid, read_table
from ..tables.numbers import floats, is_number, parse_number, proven_mark
from ..util.files import File
from ..util.problems import GraderError, Refusal, did_you_mean
from ..util.text import clean, quote

_ROW_INDEX = re.compile(r"|Unnamed: \d+(\.\d+)?")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_CODE = re.compile(r"^(0\d+|\d{16,})$", re.MULTILINE)
"""Digits that a number would not keep: 007, or a card number."""


@dataclass(frozen=True, eq=False)
class TableFile:
    path: str
    columns: dict[str, Sequence[str]]
    lines: Sequence[int]
    decimal: str

    @classmethod
    def of(cls, path: str, columns: dict[str, Sequence[str]]) -> Self:
        """Return a table that no file holds."""
        return cls(path, columns, range(1, len(next(iter(columns.values()))) + 1), ".")

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise GraderError(
                f"The table {path} is missing. Restore it, or correct the challenge's TOML file."
            )
        grid = read_table(File.on_disk(path))
        start = _header_row(grid)
        header, rows = [clean(name) for name in grid.rows[start]], grid.rows[start + 1 :]
        header[0] = header[0].removeprefix("# ")  # As np.savetxt writes it.
        if not rows:
            raise Refusal("The table has a header and no rows.", "Save it again.", grid.path)
        if all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
            header.insert(0, "")  # R leaves its row names without a heading.
        while not header[-1] and not any(any(row[len(header) - 1 :]) for row in rows):
            header.pop()
        for number, row in enumerate(rows, start + 1):
            if len(row) < len(header) or any(row[len(header) :]):
                message = f"The row has {len(row)} cells, and the header has {len(header)}."
                raise Refusal(message, "Correct the row, or save the table again.", grid.location(number))
            if row == grid.rows[start]:
                raise Refusal("The header is repeated here.", "Delete this row.", grid.location(number))
        if _TOTAL.fullmatch(rows[-1][0]) and sum(row[0] == rows[-1][0] for row in rows) == 1:
            raise Refusal("The last row is a total, not an example.", "Delete it.", grid.location(-1))
        columns = _named(header, rows, grid.location(start))
        return cls(grid.path, columns, grid.lines[start + 1 :], grid.decimal)

    def spelt_like(self, names: Iterable[str]) -> Self:
        """Respell each heading that differs from one of `names` only in letter case or spacing."""
        names = list(names)
        wanted = {fold(name): name for name in reversed(names) if name not in self.columns}
        headings = Counter(map(fold, self.columns))
        spelling = {key: name for key, name in wanted.items() if headings[key] == 1}
        headers = [name if name in names else spelling.get(fold(name), name) for name in self.columns]
        return replace(self, columns=dict(zip(headers, self.columns.values(), strict=True)))

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, columns={name: self.column(name) for name in names})

    def with_columns(self, columns: dict[str, Sequence[str]]) -> Self:
        return replace(self, columns=self.columns | columns)

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        columns: dict[str, Sequence[str]] = {
            n: [cells[row] for row in rows] for n, cells in self.columns.items()
        }
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name: str) -> Sequence[str]:
        if name not in self.columns:
            hint = did_you_mean(name, self.columns)
            if all(map(is_number, self.columns)):
                hint = "Its first row holds numbers: add a header above it."
            raise Refusal(f"There is no column {quote(name)}.", hint, self.path)
        return self.columns[name]

    def filled(self, name: str) -> Sequence[str]:
        if "" in (cells := self.column(name)):
            raise self.refusal(cells.index(""), f"{quote(name)} is empty.", "Fill it in, or delete the row.")
        return cells

    def numbers(self, name: str) -> np.ndarray | None:
        """Return the column as floats, with NaN for what is missing, or None if it holds text."""
        cells = self.column(name)
        if _CODE.search("\n".join(cells)):
            return None
        if self.decimal == "." and (values := floats(cells)) is not None:
            return values
        mark = proven_mark(cells) or self.decimal
        meaning = {}
        for cell in dict.fromkeys(cells):
            meaning[cell] = math.nan if is_missing(cell) else parse_number(cell, proven_mark([cell]) or mark)
            if meaning[cell] is None:
                return None
        return np.array([meaning[cell] for cell in cells])

    def first_word(self, name: str) -> int | None:
        """The first row that holds neither a number nor a mark for a missing one."""
        cells = enumerate(self.column(name))
        return next((row for row, cell in cells if not is_number(cell) and not is_missing(cell)), None)

    def is_nearly_numbers(self, name: str) -> bool:
        """Whether the words in this column are so few that they look like slips."""
        cells = [cell for cell in self.column(name) if not is_missing(cell)]
        words = sum(not is_number(cell) for cell in cells)
        return words <= max(1, len(cells) / 20) and words < len(cells) / 3

    def refusal(self, row: int, message: str, hint: str) -> Refusal:
        return Refusal(message, hint, f"{self.path}:{self.lines[row]}")


def _header_row(grid: Grid) -> int:
    """Return the header's index. Titles above it fill one cell, or are shorter than the rows."""
    width = Counter(map(len, grid.rows)).most_common(1)[0][0]
    for number, row in enumerate(grid.rows[:20]):
        if width == 1 or (len(row) >= width - 1 and (sum(map(bool, row)) > 1 or (width == 2 and not row[0]))):
            return number
    return 0


def _named(header: list[str], rows: list[list[str]], location: str) -> dict[str, Sequence[str]]:
    """Return the columns by name, without pandas' or R's index: it would give away the order of the rows."""
    columns: dict[str, Sequence[str]] = {}
    for name, cells in zip(header, zip(*rows, strict=False), strict=False):
        if _ROW_INDEX.fullmatch(name) and (not any(cells) or (not columns and len(set(cells)) == len(cells))):
            continue
        if not name or name in columns:
            message = f"Two columns are named {quote(name)}." if name else "A column has no name."
            if all(map(is_number, header)):
                message = "The table has no header."
            raise Refusal(message, "Give each column a name of its own.", location)
        columns[name] = cells
    return columns


def whole_if_possible(numbers: np.ndarray) -> np.ndarray:
    is_whole = np.all(np.abs(numbers) < 2**53) and np.all(numbers == np.round(numbers))
    return numbers.astype(np.int64) if is_whole else numbers
