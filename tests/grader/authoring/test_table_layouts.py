"""The forms in which competitions publish their tables."""

import numpy as np
import pytest

from grader import GraderError, Seeds
from grader.authoring.baseline import inputs
from grader.authoring.table_data import TableData
from grader.authoring.table_settings import settings_from
from grader.predictions.kinds import BUILT_IN

SEEDS = Seeds(b"layouts")
LABELS = {"train": "id,x,a,b\n1,5,0,1\n2,6,1,1\n3,7,0,0\n", "test": "id,x\n4,8\n5,9\n6,1\n"}
AUTHORS = {"train": "id,x,y\n1,5,Poe\n2,6,Shelley\n3,7,Wells\n", "test": "id,x\n4,8\n5,9\n"}
TOKENS = {
    "train": "sentence,token,class,before,y\n0,0,DIGIT,7,seven\n0,1,PLAIN,NA,NA\n",
    "test": "sentence,token,before\n0,0,null\n0,1,007\n2,0,x\n",
    "solution": "id,y\n2_0,\n0_0,null\n0_1,007\n",
}


@pytest.fixture
def load(tmp_path):
    def load(tables, kind="labels", **keys):
        for key, content in tables.items():
            (tmp_path / f"{key}.csv").write_text(content, encoding="utf-8")
        values = {key: f"{key}.csv" for key in tables} | {"id": "id", "target": "y", "metric": "any"} | keys
        return TableData(settings_from(values, "own.toml"), tmp_path, BUILT_IN[kind]).dataset(SEEDS)

    return load


@pytest.mark.parametrize(("kind", "dtype"), [("probabilities", np.int64), ("values", float)])
def test_several_targets_are_all_hidden(load, kind, dtype):
    data = load(LABELS | {"solution": "id,b,a\n6,0,0\n5,1,1\n4,0,1\n"}, kind, target=["a", "b"])
    assert data.targets == ("a", "b")
    assert list(data.X_train) == list(data.X_test) == ["id", "x"]
    assert data.y_train.tolist() == [[0, 1], [1, 1], [0, 0]]
    assert data.y_test.tolist() == [[1, 0], [1, 1], [0, 0]]
    assert data.y_test.dtype == dtype


def test_several_labels_may_be_words(load):
    data = load(LABELS | {"solution": "id,a,b\n4,TRUE,no\n5,False,Yes\n6,1.0,0\n"}, target=["a", "b"])
    assert data.y_test.tolist() == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize("target", [["a", "b"], "a"])
def test_rows_of_minus_one_are_ignored(load, target):
    data = load(LABELS | {"solution": "id,a,b\n4,-1,-1\n5,1,1\n6,0,0\n"}, target=target)
    assert data.usage.tolist() == ["ignored", "scored", "scored"]
    assert data.y_test.min() == 0


@pytest.mark.parametrize(
    ("train", "kind"), [("id,x,y\n1,5,-1\n2,6,1\n", "labels"), ("id,x,y\n1,5,0\n2,6,1\n", "values")]
)
def test_minus_one_can_be_a_label(load, train, kind):
    data = load(LABELS | {"train": train, "solution": "id,y\n4,-1\n5,1\n6,0\n"}, kind)
    assert data.usage is None
    assert data.y_test.tolist() == [-1, 1, 0]


def test_the_solution_may_write_yes_and_no_in_other_words(load):
    data = load(LABELS | {"train": "id,x,y\n1,5,False\n2,6,True\n", "solution": "id,y\n4,1\n5,0\n6,1\n"})
    assert data.y_test.tolist() == ["True", "False", "True"]


def test_a_solution_with_a_column_per_class(load):
    data = load(AUTHORS | {"solution": "id,wells,Poe,Shelley\n5,1,0,0\n4,0,0,1\n"}, "probabilities")
    assert data.y_test.tolist() == ["Shelley", "Wells"]


def test_an_id_of_two_columns_and_text_as_it_is_written(load):
    data = load(TOKENS, "text")
    assert data.X_test["id"].tolist() == ["0_0", "0_1", "2_0"]
    assert data.y_test.tolist() == ["null", "007", ""]
    assert data.y_train.tolist() == ["seven", "NA"]


def test_columns_that_only_the_training_table_has_are_no_inputs(load):
    data = load(TOKENS | {"solution": "id,class,y\n2_0,A,a\n0_0,B,b\n0_1,C,c\n"}, "text")
    assert list(data.X_train) == ["sentence", "token", "class", "before"]
    assert list(data.X_test) == ["sentence", "token", "before", "id"]
    assert list(inputs(data.X_train, data)) == list(inputs(data.X_test, data))


def test_ranked_lists_have_single_spaces(load):
    data = load(AUTHORS | {"solution": "id,y\n4, 07  3\t1\n5,\n"}, "rankings")
    assert data.y_test.tolist() == ["07 3 1", ""]


@pytest.mark.parametrize("train", [{}, {"train": "id,y\na,0.1\n"}])
def test_a_solution_alone_names_the_rows(load, train):
    data = load(train | {"solution": "id,note,y\n1_1_2,dark,0.5\n1_1_1,light,1\n"}, "values")
    assert data.X_test.to_dict("list") == {"id": ["1_1_2", "1_1_1"]}
    assert data.y_test.tolist() == [0.5, 1]
    assert (data.X_train is None) == (data.y_train is None) == (not train)


def test_id_beside_upper_case_id(load):
    tables = {"train": "id,ID,y\n1,7,a\n2,7,b\n", "test": "id,ID\n3,8\n4,8\n", "solution": "id,y\n4,a\n3,b\n"}
    data = load(tables)
    assert data.X_test["ID"].tolist() == [8, 8]
    assert data.y_test.tolist() == ["b", "a"]


def test_an_id_that_only_the_test_table_has(load):
    data = load({"train": "x,y\n1,a\n2,b\n", "test": "ID,x,y\n3,8,a\n4,9,b\n"})
    assert list(data.X_train) == ["x"]
    assert data.X_test["id"].tolist() == ["3", "4"]


@pytest.mark.parametrize(
    ("tables", "keys", "message"),
    [
        (
            LABELS | {"solution": "id,a,b\n4,1,1\n5,-1,0\n6,0,0\n"},
            {"target": ["a", "b"]},
            "csv:3: 'a' is neither",
        ),
        (LABELS | {"solution": "id,a\n4,1\n5,1\n6,0\n"}, {"target": ["a", "b"]}, "There is no column 'b'"),
        (AUTHORS | {"solution": "id,y\n4,0\n5,2\n"}, {}, "None of its classes in 'y' occurs in train.csv"),
        (LABELS, {"target": ["a", "a"]}, "given twice"),
        (LABELS, {"target": ["a", "b"], "positive": 0}, "leave out positive"),
        (
            AUTHORS | {"solution": "id,Poe,Shelley,Wells\n4,1,0,0\n5,1,1,0\n"},
            {},
            "csv:3: .* exactly one class",
        ),
        (AUTHORS | {"solution": "id,p1,p2,p3\n4,1,0,0\n5,0,1,0\n"}, {}, "none for 'Poe'"),
        ({"solution": "id,y\n1,a\n2,b\n"}, {"id": None}, "name their column as id"),
        (
            TOKENS | {"test": "sentence,token\n0,1\n1,0\n", "solution": "id,y\n0_1,a\n1_0,b\n"},
            {},
            "in several ways",
        ),
    ],
)
def test_refusals_name_the_cause(load, tables, keys, message):
    with pytest.raises(GraderError, match=message):
        load(tables, **keys)
