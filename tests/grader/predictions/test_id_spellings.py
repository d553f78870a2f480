"""Ids that are times, and an input that is named like the ids."""

import io

import pandas as pd
import pytest

from grader import File, Refusal
from grader.model.schema import Schema
from grader.predictions.reader import read_predictions
from grader.tables.grids import read_table

TIMES = pd.date_range("2030-01-11", periods=12, freq="6h")


def read(content, ids, **more):
    schema = Schema("values", len(ids), "y", id_column="id", ids=tuple(ids), **more)
    return read_predictions(File.of("p", content), schema)[0].tolist()


def reversed_file(ids):
    return pd.DataFrame({"id": ids, "y": range(len(ids))})[::-1].to_csv(index=False).encode()


@pytest.mark.parametrize("released", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M"])
@pytest.mark.parametrize(
    "spell",
    [
        lambda t: f"{t:%Y-%m-%dT%H:%M:%S}.000Z",
        lambda t: f"{t:%Y-%m-%d %H:%M}".removesuffix(" 00:00"),
        lambda t: t.tz_localize("UTC").tz_convert("America/St_Johns").isoformat(),
        lambda t: f"{t:%d.%m.%Y %H:%M}",
        lambda t: f"{t.month}/{t.day}/{t:%y %I:%M %p}",
        lambda t: f"{t:%d/%m/%Y %H:%M:%S}",
        lambda t: f"{t:%d-%b-%Y %H:%M}",
    ],
)
def test_a_moment_is_one_id_in_any_spelling(released, spell):
    assert read(reversed_file([*map(spell, TIMES)]), TIMES.strftime(released)) == list(range(12))


def test_midnight_in_a_workbook():
    pd.DataFrame({"id": TIMES, "y": range(12)})[::-1].to_excel(book := io.BytesIO(), index=False)
    assert read(book.getvalue(), TIMES.astype(str)) == list(range(12))
    assert read_table(File.of("p", book.getvalue())).rows[-1] == ["2030-01-11 00:00:00", "0"]


def test_the_ids_tell_whether_the_day_comes_first():
    assert read(reversed_file(["1/1/2030", "2/1/2030"]), ["2030-01-01", "2030-02-01"]) == [0, 1]


def test_day_and_month_are_never_guessed():
    with pytest.raises(Refusal, match="may have the day or the month first"):
        read(reversed_file(["1/2/2030", "2/1/2030"]), ["2030-01-02", "2030-02-01"])


def test_every_digit_of_a_second_counts():
    ids = ["2009-06-15 17:26:21.0000001", "2009-06-15 17:26:21.0000002"]
    assert read(reversed_file([each.replace(" ", "T") for each in ids]), ids) == [0, 1]
    with pytest.raises(Refusal, match="not in the test file"):
        read(reversed_file([ids[0], "2009-06-15 17:26:21.0000003"]), ids)


@pytest.mark.parametrize(
    "content", [b"ID,id,Y,y\n1,2,9,5\n2,1,8,4\n", b"y,Y,id,ID\n5,9,2,7\n4,8,1,7\n", b"ID,Y\n2,5\n1,4\n"]
)
def test_inputs_named_like_the_id_and_the_target(content):
    assert read(content, ["1", "2"], test_columns=("id", "ID", "Y")) == [4, 5]
