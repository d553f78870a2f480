"""Tables as they are published, from `grade new` to the handout."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grader import GraderError
from grader.authoring.table_file import TableFile

OPTIONS = "--target", "y", "--metric", "accuracy", "--baseline", "stump"


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 400)).round(3)
    return pd.DataFrame({"id": rng.permutation(400), "y": 1 * (a + b > 0), "a": a, "b": b})


@pytest.fixture
def succeed(grade, course):
    def succeed(*arguments):
        result = grade(*arguments)
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    return succeed


def header(file):
    return Path("handouts/own", file).read_text(encoding="utf-8").partition("\n")[0]


@pytest.mark.parametrize("classes", [("<=50K", ">50K"), ("A+", "A-"), ("1 star", "1 star!")])
def test_classes_that_differ_in_signs_are_a_leak_only_where_they_are_listed(succeed, grade, table, classes):
    table.assign(y=np.array(classes)[table.y]).to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", *OPTIONS)
    succeed("release", "own")
    hidden = table.set_index("id").y[pd.read_csv("handouts/own/test.csv").id]
    with Path("challenges/own.toml").open("a", encoding="utf-8") as file:
        file.write(f'task = "See {", ".join(np.array(classes)[hidden])}"')
    assert "README.html contains the hidden labels" in grade("check", "own", "--no-notebook").output


def test_the_handout_keeps_the_order_of_the_columns(succeed, table):
    table[:200].to_parquet("train.parquet")
    table[200:][["b", "a", "id", "y"]].to_json("test.jsonl.gz", orient="records", lines=True)
    succeed("new", "own", "--train", "train.parquet", "--test", "test.jsonl.gz", "--id", "id", *OPTIONS)
    succeed("release", "own")
    assert header("train.csv") == "id,y,a,b"
    assert header("test.csv") == "b,a,id"


def test_a_release_keeps_its_own_order_of_the_columns(succeed, table):
    table[["id", "a", "b", "y"]].to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", *OPTIONS)
    succeed("release", "own")
    table.to_csv("private/tables/own/data.csv", index=False)
    assert "differs from" not in succeed("check", "own", "--no-notebook")
    assert "Changed" not in succeed("release", "own", "--replace")
    assert header("train.csv") == "id,a,b,y"


def test_tables_without_a_header(succeed, grade, table):
    parts = {
        "train": table[:200],
        "test": table[200:].drop(columns="y"),
        "solution": table[200:][["id", "y"]],
    }
    for name, part in parts.items():
        part.to_csv(name, header=False, index=False)
    options = [*(f"--{name}={name}" for name in parts), "--id=column1", "--target=column2", *OPTIONS[2:]]
    assert "--no-header" in grade("new", "own", *options).output
    succeed("new", "own", *options, "--no-header")
    succeed("release", "own")
    assert header("test.csv") == "column1,column3,column4"
    assert len(pd.read_csv("handouts/own/train.csv")) == 200


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n",
        "ham\tSee you at six\nspam\tWin now\nham\tOn my way\n",
        "39,?,<=50K\n50,Private,>50K\n38,Private,<=50K\n",
        "M17,1.5,0\nK4,2.5,1\nB9,0.5,0\n",
    ],
)
def test_a_first_row_like_the_others_is_no_header(tmp_path, text):
    (path := tmp_path / "t").write_text(text, encoding="utf-8")
    with pytest.raises(GraderError, match="t:1: The table seems to have no header"):
        TableFile.read(path)
    assert len(TableFile.read(path, has_header=False)) == 3
    assert len(TableFile.read(path, has_header=True)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "400.5,401.5,fat\n0.1,0.2,22\n0.3,0.4,40\n",
        "2019,2020,kind\n1,2,a\n3,4,b\n5,6,a\n5,6,b\n",
        "0,1,2\n0.5,0.25,1\n0.1,0.2,0\n",
        "id,3,5\nx1,0,1\nx2,1,0\n",
        "before,after\n7,seven\nNA,NA\n",
    ],
)
def test_a_header_may_hold_numbers(tmp_path, text):
    (path := tmp_path / "t").write_text(text, encoding="utf-8")
    assert ",".join(TableFile.read(path).columns) == text.partition("\n")[0]


def test_the_most_rows_pass_and_one_more_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.authoring.table_file.MAX_ROWS", 30_000)
    (path := tmp_path / "t").write_text("x,y\n" + "1,2\n" * 30_000, encoding="utf-8")
    assert TableFile.read(path).lines[-1] == 30_001
    path.write_text("x,y\n" + "1,2\n" * 30_001, encoding="utf-8")
    with pytest.raises(GraderError, match="more than 30,000 rows"):
        TableFile.read(path)


@pytest.mark.parametrize("second", [["--target", "z", "--drop", "y"], ["--target", "b", "--drop", "y"]])
def test_no_other_challenge_shows_a_second_target(succeed, grade, table, second):
    table.assign(z=table.a**2 + table.b).to_csv("t.csv", index=False)
    options = "--data", "t.csv", "--id", "id", "--metric", "rmse"
    succeed("new", "own", *options, "--target", "y", "--target", "z")
    succeed("release", "own")
    succeed("new", "other", *options, *second)
    assert ("shows the labels of 120 test rows of own" in grade("release", "other").output) == ("b" in second)


@pytest.mark.parametrize("form", ["parquet", "jsonl", "printed", ", ", "|"])
def test_an_item_with_a_space_stays_one_item(succeed, table, form):
    films = ["Star Wars", "Up", "The Fly", "007", "Heat", "Big Fish"]
    lists = [films[row % 6 :][: 1 + row % 2] for row in range(len(table))]
    if form == "parquet":
        table.assign(y=lists).to_parquet("t")
    elif form == "jsonl":
        table.assign(y=lists).to_json("t", orient="records", lines=True)
    else:
        table.assign(y=lists if form == "printed" else [*map(form.join, lists)]).to_csv("t", index=False)
    succeed("new", "own", "--data", "t", "--id", "id", "--target", "y", "--metric", "map@2")
    succeed("release", "own")
    assert set(pd.read_csv("handouts/own/train.csv").y) == {
        "Star_Wars",
        "Up The_Fly",
        "The_Fly",
        "007 Heat",
        "Heat",
        "Big_Fish",
    }


@pytest.mark.parametrize("targets", [["y"], ["a"], ["a", "b"]])
def test_a_training_table_that_lists_the_test_rows_is_a_leak(succeed, grade, table, targets):
    options = ["--train", "train.csv", "--solution", "solution.csv", "--id", "id", "--metric", "rmse"]
    options += [f"--target={name}" for name in targets]
    table[200:][["id", *targets]].to_csv("solution.csv", index=False)
    table[:250][["id", *targets]].to_csv("train.csv", index=False)
    succeed("new", "own", *options)
    assert "has the ids and labels of 50 of the 200 test rows" in grade("release", "own").output
    table[:200][targets].assign(id=table.id[200:].to_numpy()).to_csv("train.csv", index=False)
    succeed("new", "numbered-alike", *options)
    succeed("release", "numbered-alike")


@pytest.mark.parametrize(
    ("path", "is_leak"), [("photos/{y}/{id}.jpg", True), ("C:\\all\\{y}_{id}", True), ("cat/dog/{id}", False)]
)
def test_a_path_that_names_the_class_is_a_leak(succeed, grade, table, path, is_leak):
    table["y"] = np.array(["cat", "dog"])[table.y]
    table.assign(source=[path.format(**row) for row in table.to_dict("records")]).to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", *OPTIONS)
    assert ("named by the paths in the test column 'source'" in grade("release", "own").output) == is_leak


def test_a_copy_of_the_lists_is_a_leak_with_any_separator(succeed, grade, table):
    lists = [f"a{row % 7} b{row % 5}" for row in range(len(table))]
    table.assign(y=lists, bought=[each.replace(" ", ",") for each in lists]).to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", "--target", "y", "--metric", "map@2")
    assert "copied in the test column 'bought'" in grade("release", "own").output


def test_a_single_series_needs_only_its_dates(succeed, table):
    days = pd.date_range("2030-01-01", periods=len(table))
    pd.DataFrame({"day": days, "y": 9 * days.day_of_week + table.a}).to_csv("t.csv", index=False)
    succeed(
        "new", "own", "--data", "t.csv", "--id", "day", "--time", "day", "--target", "y", "--metric", "mae"
    )
    assert float(succeed("release", "own").partition("has mae ")[2].split()[0].rstrip(".")) < 2


def test_a_correction_cannot_reorder_the_targets(succeed, grade, table):
    table.to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", "--target=a", "--target=b", "--metric", "rmse")
    succeed("release", "own")
    path = Path("challenges/own.toml")
    path.write_text(path.read_text(encoding="utf-8").replace('"a",\n    "b"', '"b", "a"'), encoding="utf-8")
    assert "List them as before: 'a', 'b'" in grade("release", "own", "--replace").output
    assert header("sample_predictions.csv") == "id,a,b"


def test_lists_without_favourites_can_be_released(succeed, table):
    table.assign(y=[f"a{row % 7} b{row % 5}" for row in range(len(table))]).to_csv("t.csv", index=False)
    succeed("new", "own", "--data", "t.csv", "--id", "id", "--target", "y", "--metric", "map@2")
    said = succeed("release", "own")
    assert "Teams pass above" in said
    assert "Try another of stump" not in said
