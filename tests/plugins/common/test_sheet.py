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
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_only_the_cell_changes(texts, delimiter, ending, quoting, encoding):
    def saved(grade):
        table = io.StringIO()
        rows = [
            ["Name", "Grade", "Note"],
            [texts[0], grade, texts[1]],
            [texts[2], "1", "x"],
            *[["a", "2", "b"]] * 9,
        ]
        csv.writer(table, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
        return table.getvalue().encode(encoding)

    file = File.of("sheet.csv", saved("0"))
    assert Sheet(file, read_table(file), 0).filled(1, {1: "7,50"}) == saved("7,50")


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
