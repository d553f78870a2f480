import csv
import io

import pytest
from grader.plugins.common.sheet import Sheet, read_maximum
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import File, read_table


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(st.text('aü ,;"\n=', max_size=6), min_size=3, max_size=3),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    with_notes=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_only_the_cell_changes(texts, delimiter, ending, quoting, with_notes, encoding):
    def saved(grade, encoding, with_notes=True):
        table = io.StringIO()
        rows = [
            ["Vollständiger Name", "Grade", "Note"],
            [texts[0], grade, texts[1]],
            [texts[2], "1", "x"],
            *[["a", "2", "b"]] * 9,
        ]
        writer = csv.writer(table, delimiter=delimiter, lineterminator=ending, quoting=quoting)
        writer.writerows(row if with_notes else row[:2] for row in rows)
        return table.getvalue().encode(encoding)

    file = File.of("sheet.csv", saved("0", encoding))
    values = {1: "7,50", 2: "1"} | dict.fromkeys(range(3, 12), "2")
    filled = Sheet(file, read_table(file), 0).filled(range(2 + with_notes), 1, values)
    assert filled == saved("7,50", "utf-8" if encoding == "utf-8" else "utf-8-sig", with_notes)


def test_a_sheet_in_another_code_page_is_uploaded_in_utf8():
    file = File.of("sheet.csv", "Title;\nName;Grade\nŁukasz Dvořák;".encode("cp1250"))
    filled = Sheet(file, read_table(file), 1).filled([0, 1], 1, {2: "7"})
    assert filled == "Name;Grade\nŁukasz Dvořák;7\n".encode("utf-8-sig")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("20", (20, None)),
        ("7,50", (7.5, ",")),
        ("1,000.00", (1000, ".")),
        ("1.000,00", (1000, ",")),
        ("100.00000", (100, ".")),
        ("2.000E+01", (20, ".")),
        ("1,000", None),
        ("0.00", None),
        ("(read only)", None),
    ],
)
def test_maximum(cell, expected):
    assert read_maximum(cell) == expected
