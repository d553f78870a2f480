"""The fast reader of large tables agrees with the careful one."""

from dataclasses import replace

from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.authoring.table_cells import read_at_once, read_by_rows
from grader.tables.grids import open_table
from grader.tables.limits import Limits

HEADER = ["a", "b"]
PIECES = st.sampled_from(["a", "b", "é", " ", "\u00a0", '"', '""', '"x\ny"', '"x,\r\n"', ",", "\n", "\r", ""])
CELLS = st.lists(PIECES, max_size=2).map("".join)


def read(reader, body):
    sheet = open_table(("a,b\n" + "1,2\n" * 20 + body).encode(), Limits("t", 100, 1000, 10_000))
    top = sheet.grid(3)
    found = reader(sheet, replace(top, rows=top.rows[1:], lines=top.lines[1:]), HEADER, HEADER)
    return found and ([cells.to_pylist() for cells in found[0]], found[1].tolist())


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.tuples(CELLS, CELLS).map(",".join), max_size=3).map("\n".join))
@example('1,"never closed\n2,3')
@example('1, "x"')
@example("a,b")
def test_what_is_read_at_once_is_the_same(body):
    if fast := read(read_at_once, body):
        assert fast == read(read_by_rows, body)


def test_quoted_lines_and_empty_rows_are_read_at_once():
    (first, second), lines = read(read_at_once, '"x\r\ny", z \r\n\r\n,\r\n3,"say ""hi"""\r\n')
    assert first[-2:] == ["x\r\ny", "3"]
    assert second[-2:] == ["z", 'say "hi"']
    assert lines[-2:] == [22, 26]
