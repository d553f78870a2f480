"""The sheets of an .xlsx workbook as text, once it is known that they fit in memory."""

import io
import re
import zipfile
from contextlib import suppress
from datetime import date, datetime
from xml.parsers import expat

from ..util.files import MAX_PARSED_BYTES
from ..util.problems import Refusal

MAX_CELLS = 5_000_000
MAX_PARTS = 1000
MAX_SHEETS = 50
_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d{1,7})")
_SAVE_AS_CSV = "Save the table as CSV."


def read_workbook(path: str, data: bytes, max_cells: int) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, from row 1."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    max_cells = min(max_cells, MAX_CELLS)
    try:
        workbook = CalamineWorkbook.from_filelike(_vetted(path, data, max_cells))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        if len(names) > MAX_SHEETS:
            raise _too_large(path)
        sheets, characters = {}, 0
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            timed = {place for row in rows for place, value in enumerate(row) if isinstance(value, datetime)}
            sheets[name] = [[_text(value, place in timed) for place, value in enumerate(row)] for row in rows]
            max_cells -= sum(map(len, rows))
            characters += sum(len(cell) for row in sheets[name] for cell in row)
            if max_cells < 0 or characters > MAX_PARSED_BYTES:
                raise _too_large(path)
        return sheets
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # Each layer has its own errors, and a panic in calamine is not an Exception.
        raise Refusal(
            "The file is not a readable .xlsx workbook: it is damaged, has a password, or has another format "
            "such as .xls or .ods.",
            _SAVE_AS_CSV,
            path,
        ) from None


def has_percentages(data: bytes) -> bool:
    """Whether a workbook that has been read shows any cell as a percentage."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        styles = archive.read("xl/styles.xml")
        used = set(
            re.findall(rb'numFmtId="(\d+)"', styles.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0])
        )
        custom = (re.search(rb'numFmtId="(\d+)"', tag) for tag in re.findall(rb"<numFmt [^>]*%[^>]*", styles))
        return not used.isdisjoint({b"9", b"10", *(found[1] for found in custom if found)})
    return False


def _text(value: object, among_times: bool) -> str:
    if among_times and type(value) is date:
        return f"{value} 00:00:00"  # calamine takes midnight for a date alone.
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def _too_large(path: str) -> Refusal:
    return Refusal("The workbook is far larger than the table that is asked for.", _SAVE_AS_CSV, path)


def _vetted(path: str, data: bytes, max_cells: int) -> io.BytesIO:
    """A copy with only the parts that were measured. calamine ends the process if it runs out of memory."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        source.getinfo("xl/workbook.xml")
        parts = [part for part in source.infolist() if part.filename.endswith((".xml", ".rels"))]
        if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_PARSED_BYTES:
            raise _too_large(path)
        gauge = _Gauge(path, max_cells)
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            with source.open(part) as stream:
                content = stream.read(part.file_size)
            gauge.measure(content)
            target.writestr(part.filename, content)
    copy.seek(0)
    return copy


class _Gauge:
    """Measures what a small file can blow up to: the rectangle around its cells, and reused strings."""

    def __init__(self, path: str, max_cells: int) -> None:
        self.path, self.max_cells = path, max_cells
        self.elements = self.characters = 0
        self.string_lengths: list[int] = []

    def measure(self, xml: bytes) -> None:
        self.row = self.cell_row = self.column = self.height = self.width = 0
        self.in_string = self.in_shared_cell = False
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = lambda *_: self._require(False)
        parser.Parse(xml, True)

    def _require(self, fits: bool) -> None:
        if not fits:
            raise _too_large(self.path)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        self._require(self.elements <= 5 * self.max_cells + 100_000)
        match name.rpartition(":")[2]:
            case "sst":
                self._require(int(attributes.get("uniqueCount", 0)) <= self.max_cells)
            case "si":
                self.in_string = True
                self.string_lengths.append(0)
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            case "c":
                self.in_shared_cell = attributes.get("t") == "s"
                self.column += 1
                self.cell_row = self.row
                if reference := _REFERENCE.fullmatch(attributes.get("r", "")):
                    letters = reversed(reference[1].upper())
                    self.column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters))
                    self.cell_row = int(reference[2])
                else:
                    self._require("r" not in attributes)
            case "v" | "is" | "f":
                # Checked at a value, as formatting alone takes no room.
                self.height, self.width = max(self.height, self.cell_row), max(self.width, self.column)
                self._require(self.height * self.width <= self.max_cells)

    def _text(self, text: str) -> None:
        if self.in_string:
            self.string_lengths[-1] += len(text)
        elif self.in_shared_cell and text.strip().isdecimal():
            self.characters += self.string_lengths[int(text)]
            self._require(self.characters <= MAX_PARSED_BYTES)
