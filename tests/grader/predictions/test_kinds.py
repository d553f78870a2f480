"""Several targets, ranked lists and free text: their files, and what teams are told. | ends a line."""

import csv
import io
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grader import File, GraderError, Refusal, Schema, metrics
from grader.predictions.kinds import BUILT_IN, kind_for, kind_of
from grader.predictions.reader import read_predictions
from grader.scoring.hardest import hardest_rows
from grader.scoring.scorer import Scorer
from grader.util.arrays import pack, raw, unpack

IDS = {"id_column": "id", "ids": ("7", "8", "9")}
ENERGY = Schema("values", 3, "formation", width=2, targets=("formation", "gap"), **IDS)
TAGS = Schema("yes/no labels", 3, "toxic", (0, 1), width=2, targets=("toxic", "severe toxic"), **IDS)
CHANCES = replace(TAGS, kind="yes/no probabilities")
LINES = Schema("text", 3, "after")
TEXT = replace(LINES, **IDS)
LISTS = Schema("rankings", 3, "items")
BASKETS = replace(LISTS, **IDS)


def read(schema, content):
    content = content if isinstance(content, bytes) else content.replace("|", "\n").encode()
    return read_predictions(File.of("p.csv", content), schema)


@pytest.mark.parametrize(
    ("schema", "content", "expected"),
    [
        (ENERGY, "id,gap,formation|9,6,5.5|7,2,1|8,4,3", [[1, 2], [3, 4], [5.5, 6]]),
        (ENERGY, "pred_gap,pred_formation|2,1|4,3|6,5.5", [[1, 2], [3, 4], [5.5, 6]]),
        (ENERGY, "1 2|3 4|5.5 6", [[1, 2], [3, 4], [5.5, 6]]),
        (ENERGY, ",0,1|0,1,2|1,3,4|2,5.5,6", [[1, 2], [3, 4], [5.5, 6]]),
        (ENERGY, "id;formation;other|7;1;2|8;3;4|9;5,5;6", [[1, 2], [3, 4], [5.5, 6]]),
        (TAGS, "id,Severe.Toxic,Toxic|7,no,yes|8,TRUE,False|9,1.0,1", [[1, 0], [0, 1], [1, 1]]),
        (TAGS, "1,0|0,1|1,1", [[1, 0], [0, 1], [1, 1]]),
        (CHANCES, "id,severe_toxic,toxic|7,0.9,0.8|8,0,0.1|9,0.5,1", [[0.8, 0.9], [0.1, 0], [1, 0.5]]),
        (CHANCES, "toxic,severe toxic|80%,90%|10%,0%|100%,50%", [[0.8, 0.9], [0.1, 0], [1, 0.5]]),
        (TEXT, 'id,after|9,"two|lines"|7,"a, b"|8,NA', ["a, b", "NA", "two\nlines"]),
        (TEXT, "id,after|7,007|8,|9,Total", ["007", "", "Total"]),
        (TEXT, "Our answers||id,after|7,after|8,1.50|9,[1]", ["after", "1.50", "[1]"]),
        (TEXT, "7;x y|8;a,b|9;", ["x y", "a,b", ""]),
        (TEXT, "key,Antwort|7,a|8,b|9,c", ["a", "b", "c"]),
        (TEXT, '"id","after"|"1",7,"a"|"2",8,"b"|"3",9,"c"', ["a", "b", "c"]),
        (TEXT, "id,after|7,e\u0301|8, b |9,c", ["é", "b", "c"]),
        (LINES, "yes, sir|no, madam|well, well", ["yes, sir", "no, madam", "well, well"]),
        (LINES, 'after|"yes, sir"|""|""', ["yes, sir", "", ""]),
        (LINES, "after|a\xa0b|c|d|  ", ["a b", "c", "d"]),
        (LINES, "0|a b|c d|e f", ["a b", "c d", "e f"]),
        (LINES, ",0|0,a|1,|2,c", ["a", "", "c"]),
        (LINES, "label|result|mean", ["label", "result", "mean"]),
        (BASKETS, "id,items|8,9 7|7,a  b|9,", ["a b", "9 7", ""]),
        (BASKETS, "id,items|7,\"['a', 'b']\"|8,[ 1 22]|9,[np.int64(3)]", ["a b", "1 22", "3"]),
        (BASKETS, 'id,items|7,"a,b"|8,0706 12.0|9,1.5 A', ["a b", "706 12", "1.5 A"]),
        (BASKETS, "id,top1,top2|7,a,b|8,c,|9,e,f", ["a b", "c", "e f"]),
        (LISTS, "1.000e+00 2.100e+01|3.000e+00 4.000e+00|5.000e+00 6.000e+00", ["1 21", "3 4", "5 6"]),
        (LISTS, "1,2|3,4|5,6", ["1 2", "3 4", "5 6"]),
        (LISTS, "0,1|5,2|3,4|3,6", ["5 2", "3 4", "3 6"]),
    ],
)
def test_forms(schema, content, expected):
    assert read(schema, content)[0].tolist() == expected


@pytest.mark.parametrize(
    ("schema", "content", "cause"),
    [
        (ENERGY, "id,a,b|7,1,2|8,3,4|9,5,6", "do not tell which target"),
        (ENERGY, "id,gap,form|7,1,2|8,3,4|9,5,6", "do not tell which target"),
        (ENERGY, "id,gap|7,1|8,3|9,5", "has 1 column of values and needs 2"),
        (TAGS, "id,toxic,severe toxic|7,0.7,0|8,0,1|9,1,1", "looks like a probability"),
        (CHANCES, "id,toxic,severe toxic|7,0.7,0|8,-2,1|9,1,1", "p.csv:3: '-2' is not a probability"),
        (TEXT, "id,after|7,a|8,b, c|9,d", "p.csv:3: This line has 3 cells"),
        (TEXT, "id,after|7,a|9,d", "Missing ids: '8'"),
        (TEXT, "id,after", "a header and no predictions"),
        (LINES, "after|a|b", "has 2 predictions below the header"),
        (LINES, "after|a||c", "p.csv:3: This line is empty"),
        (LINES, "a|b|c|d", "has 4 predictions and needs 3"),
        (BASKETS, "id,items|7,[1 2 ... 9]|8,1|9,2", "NumPy has left out the middle"),
    ],
)
def test_refusals(schema, content, cause):
    with pytest.raises(Refusal) as refusal:
        read(schema, content)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("(1, 22, 3)", "1 22 3"),
        ("('a',)", "a"),
        ("(np.int64(1), np.int64(2))", "1 2"),
        ("array([1, 2], dtype=int32)", "1 2"),
        ("tensor([1, 2])", "1 2"),
        ("a|b|c", "a b c"),
        ("(a) (b)", "(a) (b)"),
        ("""['Star Wars', "Ocean's 11", np.str_('Up (2009)')]""", "Star_Wars Ocean's_11 Up_(2009)"),
    ],
)
def test_no_item_is_lost_to_the_way_that_a_list_is_printed(cell, expected):
    content = pd.DataFrame({"id": [7, 8, 9], "items": cell}).to_csv(index=False)
    assert read(BASKETS, content.encode())[0].tolist() == [expected] * 3


@pytest.mark.parametrize("schema", [LISTS, BASKETS, LINES])
def test_row_numbers_without_a_header_are_no_part_of_an_answer(schema):
    assert read(schema, "0,a b|1,a|2,c")[0].tolist() == ["a b", "a", "c"]


@pytest.mark.parametrize("schema", [BASKETS, TEXT])
@pytest.mark.parametrize(
    "content",
    [
        "9 1 2|7 4 5|8 1 5",
        "7.0e+00 1|8.0e+00 1|9.0e+00 2",
        '"x"|"1" "a b"|"2" "c"|"3" "d"',
        "a,9|b,7|c,8",
        "2,a|0,b|1,c",
    ],
)
def test_ids_that_cling_to_the_answers_are_refused(schema, content):
    with pytest.raises(Refusal, match="would count as part of the answer"):
        read(schema, content)


def test_a_named_column_of_lists_may_start_with_each_number_once():
    assert read(LISTS, "items|2 1|3 1|1 2")[0].tolist() == ["2 1", "3 1", "1 2"]


def test_an_array_of_items_is_a_list_per_row():
    np.save(saved := io.BytesIO(), np.array([[1, 2], [3, 4], [5, 6]]))
    assert read(LISTS, saved.getvalue())[0].tolist() == ["1 2", "3 4", "5 6"]


SCRAPS = [*"ab é,;\t|\"'\n#-01[]", "NA", "Total", "id", "after", "1,5", "0.5", "sep=;", "a\n```\nb", "語"]


@pytest.mark.parametrize("seed", range(300))
def test_any_text_that_pandas_saves_is_read_as_it_was(seed):
    rng, rows = random.Random(seed), 3 + seed % 30
    answers = ["".join(rng.choices(SCRAPS, k=rng.randrange(6))).strip() for _ in range(rows)]
    schema, table = replace(LINES, rows=rows), pd.DataFrame({"after": answers})
    if has_ids := rng.random() < 0.6:
        schema = replace(schema, id_column="id", ids=tuple(f"r{row}" for row in range(rows)))
        table = table.assign(id=schema.ids)[rng.sample(["id", "after"], 2)].sample(frac=1, random_state=seed)
    options = {"sep": rng.choice(",,;\t") if has_ids else ",", "index": rng.random() < 0.3}
    content = table.to_csv(quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **options)
    assert read(schema, content.encode())[0].tolist() == answers


@pytest.mark.parametrize("seed", range(100))
def test_named_columns_are_matched_in_any_order(seed):
    rng, names = np.random.default_rng(seed), ("y1", "y2", "0", "A", "a")[: 2 + seed % 4]
    kind = ("values", "yes/no labels", "yes/no probabilities")[seed % 3]
    classes = (0, 1) * (kind != "values")
    schema = Schema(kind, 25, names[0], classes, width=len(names), targets=names)
    values = rng.random((25, len(names))).round(0 if kind == "yes/no labels" else 4)
    table = pd.DataFrame(values, columns=names)[rng.permutation(names)]
    content = table.to_csv(index=bool(seed % 2))
    assert read(schema, content)[0].tolist() == values.tolist()


def test_text_is_stored_without_a_pickle_and_compared_by_content():
    texts = np.array(["a", "", "語\0" * 1000], object)
    assert unpack(pack(texts)).tolist() == texts.tolist()
    assert raw(texts) == raw(unpack(pack(texts)))
    assert raw(np.array(["ab", "c"], object)) != raw(np.array(["a", "bc"], object))


def test_true_items_that_no_file_could_tell_apart_are_refused():
    with pytest.raises(GraderError, match="'007' and '7'"):
        kind_of(LISTS).encode_truth(np.array(["007", "7", "1"], object), "y_test")


def test_only_some_kinds_have_several_targets():
    assert kind_for(metrics.roc_auc, several_targets=True) is BUILT_IN["yes/no probabilities"]
    with pytest.raises(GraderError, match="scores one target"):
        kind_for(metrics.exact_match, several_targets=True)
    with pytest.raises(GraderError, match="Did you mean 'labels'"):
        kind_for(replace(metrics.accuracy, takes="label"))


def diagnosed(schema, truth, predictions, baseline=None):
    arrays = [np.array(each, object if isinstance(each[0], str) else None) for each in (truth, predictions)]
    exhibits = kind_of(schema).diagnose(*arrays, arrays[0] if baseline is None else baseline)
    return {each.title: getattr(each, "rows", None) or list(getattr(each, "values", ())) for each in exhibits}


def test_a_clustering_is_told_what_it_merged_and_split():
    truth = np.repeat([0, 1, 2, 3], [50, 40, 30, 20])
    own = np.repeat([0, 1, 2, 2, 3, 4], [26, 24, 40, 30, 19, 1])
    told = diagnosed(Schema("groups", 140), truth, own)
    assert told["Your groups and the true ones"] == [
        ["A", 0, 26, 24, 0, 0],
        ["B", 40, 0, 0, 0, 0],
        ["C", 30, 0, 0, 0, 0],
        ["D", 0, 0, 0, 19, 1],
    ]
    assert told["Merged and split"] == [
        ["Merged", "Your group 1 joins much of the true groups B and C."],
        ["Split", "The true group A is spread over your groups 2 and 3."],
    ]
    assert "Merged and split" not in diagnosed(Schema("groups", 140), truth, truth)


def test_a_group_per_row_tells_nothing_of_single_rows():
    told = diagnosed(Schema("groups", 40), np.arange(40) % 2, np.arange(40))
    assert told["Your groups and the true ones"] == [["A", 20], ["B", 20]]


def test_lists_are_told_where_their_right_items_stand():
    told = diagnosed(LISTS, ["a", "b c", "d"], ["a x", "x x c", "y"])
    assert told["Your first right item"] == [1, 0, 1, 0, 0, 0, 1]
    assert [row[1] for row in told["Your lists"]] == [2, 4, 1, 0.5]


def test_text_is_told_how_it_differs():
    answers = ["two men", "Two Men", "two-men.", "", "two", "the two men", "six men"]
    told = diagnosed(LINES, ["two men"] * 14, answers * 2)
    assert told["How your answers differ"] == [2] * 7
    assert told["By length"] == [["2 or 3 words", 14, 0.1429, 1]]


def test_each_target_has_its_figures():
    truth = np.array([[1, 0], [1, 1], [0, 1], [0, 0]])
    told = diagnosed(TAGS, truth, np.array([[1, 0], [0, 1], [0, 1], [0, 1]]))
    assert told["By label"] == [["toxic", 2, 1, 0.5, 0.6667], ["severe toxic", 2, 0.6667, 1, 0.8]]
    told = diagnosed(CHANCES, truth, truth * [0.5, -0.5] + [0, 0.75])
    assert told["By label"] == [["toxic", 1, 1, 0.5, 0.25], ["severe toxic", 0, 1, 0.5, 0.5]]
    told = diagnosed(ENERGY, truth, truth + np.array([2, -1]), truth + 3)
    assert told["By target"] == [["formation", 2, 3, 1], ["gap", 1, 3, 0]]


@pytest.mark.parametrize(
    ("schema", "metric", "truth", "said", "told"),
    [
        (ENERGY, "rmse", [[1, 2], [3, 4], [5, 6]], [[1, 2], [4, 5], [5, 6]], ("3, 4", "prediction is 4, 5")),
        (TAGS, "f1", [[1, 0], [1, 0], [0, 0]], [[1, 0], [1, 1], [0, 0]], ("toxic", "about severe toxic")),
        (CHANCES, "roc_auc", [[1, 0], [0, 0], [0, 1]], [[1, 0], [0.7, 0], [0, 1]], ("none", "about toxic")),
        (TEXT, "exact_match", ["a", "b", "c"], ["a", "x", "c"], ("b", "mostly with 'x'")),
        (BASKETS, "map@2", ["a", "b c", ""], ["a b", "a b", "a"], ("b c", "not start with a right item")),
    ],
)
def test_the_hardest_row(schema, metric, truth, said, told):
    truth, said = (np.array(each, object if isinstance(each[0], str) else None) for each in (truth, said))
    (row,) = hardest_rows(Scorer(metrics.built_in(metric), schema, truth), [said, said], lambda row: None)
    assert row.row == "8"
    assert row.truth == told[0]
    assert row.summary.endswith(told[1])
