import csv

from grader.runs.data_rows import read_rows, write_rows


def test_a_long_text_survives_and_the_limit_for_hand_ins_stays():
    limit = csv.field_size_limit()
    table = b'id,text\n007,"a, ' + b"b" * limit + b'"\n'
    assert write_rows("test.csv", read_rows("test.csv", table)) == table
    assert csv.field_size_limit() == limit
