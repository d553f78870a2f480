import io
import json
import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import PngImagePlugin


def test_a_sound_folder_raises_no_doubt(album):
    album.fill("{side}/{n}.png")
    others = np.random.default_rng(1).integers(2, size=160)
    album.write({"more.csv": "image,indoors\n" + "".join(f"{n},{value}\n" for n, value in enumerate(others))})
    album.from_kaggle()
    lines = [line for line in album.check().splitlines() if "files" in line]
    assert [line[:4] for line in lines] == ["ok  "] * 4


@pytest.mark.parametrize(
    ("name", "cell", "told"),
    [
        ("{side}/{label}/{n}.png", "{n}", "the folders of"),
        ("{side}/{n}_{label}.png", "{n}_{label}", "the names of"),
    ],
)
def test_labels_in_paths_stop_a_release_until_the_files_are_renamed(album, name, cell, told):
    album.fill(name)
    album.from_kaggle(cell)
    assert (
        f"A leak: the labels can be told from {told} the test files" in album.grade("release", "pets").output
    )
    path = album.course.root / "challenges/pets.toml"
    path.write_text("shuffle = true\n" + path.read_text(encoding="utf-8"), encoding="utf-8")
    release = album.release()
    assert album.true_labels() == [("cat", "dog")[label] for label in release.truth]
    assert not any(
        label in "".join([*release.handout.index, *release.schema.ids]) for label in ("cat", "dog")
    )


def test_files_numbered_class_by_class_are_a_leak(album):
    album.labels[80:] = sorted(album.labels[80:])
    album.fill("{side}/{n}.png")
    album.from_kaggle()
    assert "told from the order of the test files' names" in album.check()


def test_a_quantity_in_the_names_is_a_leak(album):
    ages = np.random.default_rng(0).integers(1, 90, 160)
    album.write({f"{age}_0_{n}.png": album.picture(n) for n, age in enumerate(ages)})
    table = album.folder.parent / "ages.csv"
    pd.DataFrame({"photo": [f"{age}_0_{n}" for n, age in enumerate(ages)], "age": ages}).to_csv(
        table, index=False
    )
    album.new("--data", table, "--files", album.folder, "--target", "age", "--metric", "rmse")
    assert "told from the names of the test files" in album.check()


def test_times_that_tell_are_named_and_not_handed_out(album):
    album.fill("{side}/{n}.png")
    for path in album.folder.rglob("*.png"):
        os.utime(path, (0, 1e9 + 1000 * (album.labels[int(path.stem)] == "dog") + int(path.stem)))
    album.from_kaggle()
    assert "The times at which the test files were saved say something" in album.check()
    album.release()
    assert len({path.stat().st_mtime for path in album.handout.rglob("*.png")}) == 1


def test_labels_in_metadata_are_a_leak(album):
    for n, label in enumerate(album.labels):
        (note := PngImagePlugin.PngInfo()).add_text("Title", f"my {label} {n}")
        album.write({f"{n}.png": album.picture(n, pnginfo=note)})
    album.from_kaggle()
    assert "told from the metadata of the test files" in album.check()


def test_metadata_that_cannot_be_dropped_is_a_leak_after_a_split(album):
    album.write({f"{c}/{n}.tif": album.picture(n, "tiff", description=c) for n, c in enumerate(album.labels)})
    album.from_folders()
    assert "told from the metadata of the test files. Save all files anew" in album.check()


def test_labels_in_a_note_beside_each_picture_are_a_leak(album):
    album.fill("{side}/{n}.png")
    album.write({f"test/{n}.xml": f"<name>{album.labels[n]}</name>" for n in range(80, 160)})
    album.from_kaggle()
    assert "told from the notes that are named like the test files" in album.check()


def test_a_format_per_class_is_a_leak(album):
    formats = {"cat": "png", "dog": "bmp"}
    album.write({f"{c}/{n}.{formats[c]}": album.picture(n, formats[c]) for n, c in enumerate(album.labels)})
    album.from_folders()
    assert "told from the formats of the test files" in album.check()


@pytest.mark.parametrize(
    ("copies", "verdict"), [(2, "warning: 2 of the 80"), (40, "error: A leak: 40 of the 80")]
)
def test_test_files_from_training_are_found(album, copies, verdict):
    album.fill("{side}/{n}.png")
    album.write({f"test/{80 + n}.png": album.picture(n) for n in range(copies)})
    album.from_kaggle()
    assert f"{verdict} test files are also among the training files" in album.check()


def zipped(table):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("all.csv", table.to_csv(index=False))
    return content.getvalue()


def workbook(table):
    table.to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


FORMS = {
    "sorted.csv": lambda table: table.sort_values("kind").to_csv(sep=";"),
    "coded.txt": lambda table: table.assign(kind=table["kind"] == "cat").to_csv(sep="\t", header=False),
    "by_place.csv": lambda table: table["kind"][80:].to_csv(index=False),
    "by_name.json": lambda table: json.dumps(dict(table.to_numpy())),
    "book.xlsx": workbook,
    "download.zip": zipped,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_of_labels_in_the_folder_stops_a_release(album, name):
    album.fill("{side}/{n}.png")
    table = pd.DataFrame({"photo": [f"{n}.png" for n in range(160)], "kind": album.labels})
    album.write({name: FORMS[name](table)})
    album.from_kaggle()
    assert f"A leak: the file '{name}" in album.grade("release", "pets").output


@pytest.mark.parametrize("classes", [4, 50])
def test_labels_are_found_in_a_column_per_class_and_among_many_classes(album, classes):
    album.labels = [f"breed{number}" for number in np.random.default_rng(0).integers(classes, size=160)]
    album.fill("{side}/{n}.png")
    table = pd.DataFrame({"kind": album.labels})
    album.write({"all.csv": (pd.get_dummies(table) if classes == 4 else table).to_csv()})
    album.from_kaggle()
    assert "A leak: the file 'all.csv'" in album.check()


def test_a_table_with_the_target_is_pointed_out_where_no_row_can_be_matched(album):
    table = pd.DataFrame({"legs": np.arange(160) % 5, "kind": album.labels})
    table.to_csv("data.csv", index=False)
    album.write({"copy.csv": table.to_csv(index=False, sep=";")})
    album.new("--data", "data.csv", "--files", album.folder, "--target", "kind", "--metric", "accuracy")
    assert "The file 'copy.csv' has a column 'kind'." in album.check()


def test_a_damaged_picture_is_named_as_its_author_knows_it(album):
    album.fill()
    album.write({"cat/torn.png": b"\x89PNG"})
    album.from_folders()
    assert "1 picture cannot be opened: 'cat/torn.png'" in album.check()


@pytest.mark.parametrize("name", ["all.pq", "all.ndjson", "labels.csv.bak", "answers"])
def test_a_table_of_labels_is_found_under_any_name(album, name):
    album.fill("{side}/{n}.png")
    table, path = pd.DataFrame({"image": range(160), "kind": album.labels}), album.folder / name
    writers = {".pq": table.to_parquet, ".ndjson": lambda to: table.to_json(to, orient="records", lines=True)}
    writers.get(path.suffix, table.to_csv)(path)
    album.write({"weights.pt": np.random.default_rng(0).bytes(5000)})
    album.from_kaggle()
    assert f"A leak: the file '{name}' holds hidden labels" in album.check()


def test_shuffling_renames_the_files_that_the_ids_name(album):
    album.fill("{side}/{label}/{n}.png")
    album.from_kaggle("{n}", "--shuffle")
    assert not any("cat" in path for path in album.release().handout.index)
