"""A downloaded table, and the same file with some cells filled in."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader import File, GraderError, Grid, decode, fold, read_table

from .places import reading

_SAVED_AS = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
_SAVED_AS += [("", "cp1252"), ("", "latin-1")]


@dataclass(frozen=True)
class Sheet:
    file: File
    grid: Grid
    header: int
    """The row of the headings. A title may stand above it."""

    @property
    def headings(self) -> list[str]:
        return self.grid.rows[self.header]

    @property
    def body(self) -> range:
        return range(self.header + 1, len(self.grid.rows))

    def column(self, *headings: str) -> int | None:
        """The first column with one of these headings, in any letter case."""
        wanted = set(map(_heading_key, headings))
        return next((i for i, text in enumerate(self.headings) if _heading_key(text) in wanted), None)

    def cell(self, row: int, column: int | None) -> str:
        cells = self.grid.rows[row]
        return cells[column] if column is not None and column < len(cells) else ""

    def check_width(self, row: int) -> None:
        """In a row with a cell too many or too few, the grade would land in another column."""
        cells = self.grid.rows[row]
        if any(cells[len(self.headings) :]) or any(self.headings[len(cells) :]):
            raise GraderError(
                f"{self.grid.location(row)}: The row has {len(cells)} cells under {len(self.headings)} "
                "headings. Give the file as it was downloaded."
            )

    def filled(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with these rows' cells replaced, and every other byte as it was."""
        data = self.file.read()
        text = decode(data)
        saved_as = [(mark, code) for mark, code in _SAVED_AS if (mark + text).encode(code, "replace") == data]
        if not saved_as or not self.grid.delimiter:
            raise GraderError(
                f"{self.file.path} is not a CSV file, and only that can be uploaded again. "
                "Give the file as it was downloaded, or save it as CSV in UTF-8."
            )
        delimiter = self.grid.delimiter
        cell = rf'(?: *"(?:[^"]|"")*+")?+[^{re.escape(delimiter)}\r\n]*+'
        target = re.compile(rf"(?:{cell}{re.escape(delimiter)}){{{column}}}({cell})")
        line_starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
        pieces, done = [], 0
        for row in sorted(values):
            if found := target.match(text, line_starts[self.grid.lines[row] - 1]):
                pieces += [text[done : found.start(1)], _quoted(values[row], found[1], delimiter)]
                done = found.end(1)
        mark, code = saved_as[0]
        result = "".join([mark, *pieces, text[done:]]).encode(code)
        self._verify(result, column, values)
        return result

    def _verify(self, result: bytes, column: int, values: Mapping[int, str]) -> None:
        expected = [
            [*cells[:column], values[row], *cells[column + 1 :]] if row in values else cells
            for row, cells in enumerate(self.grid.rows)
        ]
        if read_table(File.of(self.file.path, result)).rows != expected:
            raise GraderError(
                f"{self.file.path} cannot be filled in without changing other cells. "
                "Give the file as it was downloaded."
            )


def is_found(find: Callable[[File], Sheet | None], file: File) -> bool:
    """A file that is no table at all may be a team's, and the team is told so."""
    try:
        with reading(file):
            return find(file) is not None
    except GraderError:
        return False


def given_file(path: Path | None, what: str) -> File:
    if path is None:
        raise GraderError(f"Name {what} at the end of the command.")
    return File.on_disk(path)


def filled_name(file: File) -> str:
    return f"{Path(file.name).stem}-filled.csv"


def read_maximum(cell: str) -> tuple[float, str | None] | None:
    """A positive number as a gradebook writes it, and its decimal mark."""
    if found := re.fullmatch(r"[1-9](?:([.,])\d+)?[eE]\+?0?\d", cell):
        return float(cell.replace(",", ".")), found[1]
    found = re.fullmatch(r"(\d[\d.,'’\s]*?)(?:([.,])(\d{1,2}|\d{4,5}))?", cell)
    # "1,000" alone could be one or a thousand.
    if not found or not (found[1].isdecimal() or (found[2] and found[2] not in found[1])):
        return None
    value = float(re.sub(r"\D", "", found[1]) + "." + (found[3] or "0"))
    return (value, found[2]) if value else None


def _heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading))


def _quoted(value: str, old: str, delimiter: str) -> str:
    needs_quotes = old.lstrip().startswith('"') or delimiter in value or '"' in value
    return '"' + value.replace('"', '""') + '"' if needs_quotes else value
