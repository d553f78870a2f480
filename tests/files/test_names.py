import pytest

from grader.authoring.file_names import FileNames, Unresolved

NAMES = [
    "train/0007.png",
    "train/cat.1.JPG",
    "train/e\u0301te\u0301.png",
    "train/5.png",
    "test/5.png",
    "test/6.png",
]


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("0007", "train/0007.png"),
        ("7", "train/0007.png"),
        ("cat.1", "train/cat.1.JPG"),
        (" CAT.1.jpg ", "train/cat.1.JPG"),
        (r".\train\cat.1.jpg", "train/cat.1.JPG"),
        (r"C:\Users\me\data\test\5.png", "test/5.png"),
        ("images/train/5", "train/5.png"),
        ("été", "train/e\u0301te\u0301.png"),
    ],
)
def test_a_file_is_found_as_people_write_it(cell, name):
    assert FileNames(NAMES).resolve([cell]) == [name]


def test_each_table_takes_the_namesake_on_its_own_side():
    assert FileNames(NAMES).resolve(["5"], "train") == ["train/5.png"]
    assert FileNames(NAMES).resolve(["5"], "test") == ["test/5.png"]


def test_test_rows_may_all_lie_in_the_training_folder():
    assert FileNames(NAMES).resolve(["7", "cat.1"], "test") == ["train/0007.png", "train/cat.1.JPG"]


def test_letter_case_decides_between_two_files():
    assert FileNames(["a.png", "A.png"]).resolve(["A", "a"]) == ["A.png", "a.png"]


@pytest.mark.parametrize(
    ("names", "cells", "side", "message"),
    [
        (NAMES, ["5"], None, "could be 'train/5.png', 'test/5.png'"),
        (NAMES, ["6", "7"], "test", "no file for '7'"),
        (NAMES, ["val/6.png"], None, "no file for 'val/6.png'"),
        (["1.png", "1.jpg"], ["1"], None, "could be"),
        (["1.png"], ["cat/1.png", "dog/1.png"], None, "both fit only '1.png'"),
    ],
)
def test_no_file_is_guessed(names, cells, side, message):
    with pytest.raises(Unresolved, match=message):
        FileNames(names).resolve(cells, side)
