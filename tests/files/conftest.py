import io
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from grader import Course
from grader.course.release import Release


class Album:
    """Writes small pictures of two classes, of which the dogs are brighter, and makes "pets" of them."""

    def __init__(self, course, grade):
        self.course, self.grade, self.folder = course, grade, course.root.parent / "album"
        self.labels = ["cat", "dog"] * 80
        np.random.default_rng(0).shuffle(self.labels)

    def picture(self, number, format="png", **options):
        level = 100 + 16 * (self.labels[number % 160] == "dog")
        rng = np.random.default_rng(number)
        pixels = rng.normal(level + rng.normal(0, 8), 20, (6, 6)).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(content := io.BytesIO(), format, **options)
        return content.getvalue()

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def fill(self, name="{label}/{n}.png", numbers=range(160)):
        """`name` can use n, label and side, which is "test" from the 80th picture on."""
        sides = {n: "train" if n < 80 else "test" for n in numbers}
        names = {n: name.format(n=n, label=self.labels[n % 160], side=sides[n]) for n in numbers}
        self.write({path: self.picture(n) for n, path in names.items()})

    def table(self, name, cell="{n}", numbers=range(160)):
        rows = "".join(f"{cell.format(n=n, label=self.labels[n])},{self.labels[n]}\n" for n in numbers)
        (path := self.folder.parent / name).write_text(f"image,kind\n{rows}", encoding="utf-8")
        return path

    def new(self, *options, name="pets"):
        return self.grade("new", name, *options)

    def from_folders(self, name="pets"):
        return self.new("--folders", self.folder, name=name)

    def from_table(self, cell="{n}", *options):
        table = self.table("labels.csv", cell)
        return self.new("--data", table, "--files", self.folder, *COMMON, *options)

    def from_kaggle(self, cell="{n}", *options):
        train, test = (
            self.table("train.csv", cell, range(80)),
            self.table("solution.csv", cell, range(80, 160)),
        )
        return self.new(
            "--train", train, "--solution", test, "--id", "image", "--files", self.folder, *COMMON, *options
        )

    def release(self, *options, name="pets"):
        done = self.grade("release", name, *options)
        assert done.exit_code == 0, done.output
        return Release.open(Course(self.course.root), name)

    def check(self):
        return self.grade("check", "pets", "--no-notebook").output

    def use_the_folder_itself(self):
        """As an instructor does to correct or add files."""
        path = self.course.root / "challenges/pets.toml"
        text = path.read_text(encoding="utf-8").replace("../private/tables/pets/files.listing", "../../album")
        path.write_text(text, encoding="utf-8")

    @property
    def handout(self):
        return self.course.handout("pets")

    def rows(self, side, name="pets"):
        return pd.read_csv(self.course.handout(name) / f"{side}.csv", dtype=str)

    def contents(self, side, name="pets"):
        return [(self.course.handout(name) / path).read_bytes() for path in self.rows(side, name)["file"]]

    def true_labels(self):
        known = {self.picture(n): label for n, label in enumerate(self.labels)}
        return [known[content] for content in self.contents("test")]

    def zipped(self):
        with zipfile.ZipFile(self.handout.with_suffix(".zip")) as archive:
            return {entry.filename.removeprefix("pets/"): archive.read(entry) for entry in archive.infolist()}


COMMON = "--target", "kind", "--metric", "accuracy"


@pytest.fixture
def album(course, grade):
    return Album(course, grade)


@pytest.fixture(scope="session")
def released_once():
    return []


@pytest.fixture
def pets(album, released_once, tmp_path, tmp_path_factory):
    """The album, released from a folder per class."""
    if released_once:
        shutil.copytree(released_once[0], tmp_path, dirs_exist_ok=True)
    else:
        album.fill()
        album.from_folders()
        album.release()
        released_once.append(shutil.copytree(tmp_path, tmp_path_factory.mktemp("pets") / "copy"))
    album.released = Release.open(album.course, "pets")
    return album
