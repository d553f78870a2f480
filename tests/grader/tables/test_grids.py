import io
import zipfile

import openpyxl
import pytest

from grader import File, Refusal
from grader.tables.grids import read_table
from grader.tables.numbers import parse_number
from grader.util.text import clean, decode


def table(data):
    return read_table(File.of("t", data))


def workbook(cells, **changes):
    """An .xlsx, with a change to its XML for each part that is named."""
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved := io.BytesIO())
    with (
        zipfile.ZipFile(saved) as old,
        zipfile.ZipFile(changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            change = changes.get(name.rpartition("/")[2].removesuffix(".xml"), bytes)
            new.writestr(name, change(old.read(name)))
    return changed.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "Müller “Öz” – 5 €", "# coding: latin-1\nä", "§±×÷¬°" * 9])
def test_decode(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_clean_keeps_only_what_is_seen():
    assert clean(" \x1b[31mMu\u0308ller\x00\u202e \n 李\u200b ") == "Müller 李"


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1\u202f234", ",", 1234),
        ("−,5e1", ",", -5),
        ("1,5", ".", None),
        ("0,123", ".", None),
        ("1,234 567", ".", None),
        ("nan", ".", None),
        ("", ".", None),
    ],
)
def test_parse_number(cell, mark, value):
    assert parse_number(cell, mark) == value


@pytest.mark.parametrize(
    ("data", "delimiter", "decimal"),
    [
        (b'name,points\n\n"Doe, J",1.5\n', ",", "."),
        (b"name;points\r\n;\r\nDoe, J;1,5\r\n", ";", ","),
        (b"name\tpoints\r\r Doe, J \t1,5", "\t", ","),
        (b'name, points\n\n"Doe, J", "1,5"\n', ",", ","),
    ],
)
def test_cells_keep_their_lines(data, delimiter, decimal):
    grid = table(data)
    assert (grid.delimiter, grid.decimal, grid.lines) == (delimiter, decimal, [1, 3])
    assert (grid.rows[1][0], grid.number(grid.rows[1][1]), grid.location(1)) == ("Doe, J", 1.5, "t:3")


def test_a_sheet_keeps_its_row_numbers_and_its_text():
    grid = table(workbook({"B3": "007", "C3": 892.0, "B5": True, "C5": 0.1}))
    assert (grid.rows, grid.lines) == ([["", "007", "892"], ["", "True", "0.1"]], [3, 5])


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: workbook({"A1": 1, "B2": 2}, sheet1=lambda xml: xml.replace(b'r="B2"', b'r="XFD1048576"')),
        lambda: workbook({"A1": 1}, sheet1=lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml),
        lambda: workbook({"A1": 1}, sheet1=lambda xml: xml + b" " * 100_000_000),
        lambda: workbook({"A1": 1}, styles=lambda _: b'<sst uniqueCount="4000000000"/>'),
        lambda: workbook(
            {"A1": 1},
            styles=lambda _: b"<x><si><t>" + b"a" * 200_000 + b"</t></si></x>",
            workbook=lambda _: b"<x>" + b'<c t="s"><v>0</v></c>' * 1000 + b"</x>",
        ),
    ],
    ids=["far cell", "entities", "padding", "announced strings", "reused string"],
)
def test_a_workbook_that_would_blow_up_is_refused(bomb):
    with pytest.raises(Refusal, match="far larger"):
        table(bomb())


@pytest.mark.parametrize(
    "data", [workbook({"A1": 1})[:-40], b"\xd0\xcf\x11\xe0" + bytes(600)], ids=["cut", "xls"]
)
def test_an_unreadable_workbook_is_refused(data):
    with pytest.raises(Refusal, match="Save the table as CSV"):
        table(data)
