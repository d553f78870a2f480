"""Giving a data set's files their places in the handout, and its rows the paths to them."""

import posixpath
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ..course.data_files import as_table
from ..model.data_folder import FOLDER, DataFile, DataFolder
from ..model.dataset import Dataset
from ..util import problems
from ..util.problems import GraderError, Problem, did_you_mean
from ..util.seeds import Seeds
from ..util.text import first_few
from .file_names import FileNames, Side, Unresolved, require_portable, spells, stem
from .source_folder import read_files

LETTERS = "bcdfghjklmnpqrstvwxz"
"""A new name spells no word, and no spreadsheet takes it for a number."""
USUAL_SUFFIXES = {".jpeg": ".jpg", ".tiff": ".tif", ".aiff": ".aif"}
SIDES: dict[str, Side] = {"X_train": "train", "X_test": "test", "X_spare": "test"}
Named = dict[str, list[str]]
"""For each of the data set's tables, the name of each row's file."""


def attach_files(dataset: Dataset, seeds: Seeds) -> Dataset:
    """Return the data set with `folder` in place of `files`, and the handout's paths in its file column."""
    if dataset.files is None:
        if dataset.file_column and not dataset.folder:
            raise GraderError("A Dataset with a `file_column` needs `files`: the folder that has them.")
        return dataset
    files = read_files(dataset.files)
    notes: list[Problem] = []
    column, named = _named_files(dataset, FileNames(files), notes)
    spare = named.pop("X_spare", [])
    used = {name for names in named.values() for name in names}
    is_renamed = bool(dataset.file_column and dataset.rename_files)
    if is_renamed:
        # A file that no row names could tell the labels of those that rows do.
        if unused := sorted(files.keys() - used - set(spare)):
            listed = first_few([*map(repr, unused)], 3)
            message = f"Left out, since no row names them: {problems.count(len(unused), 'file')} ({listed})."
            notes.append(Problem("note", message))
        files = {name: files[name].stripped() for name in sorted(used | set(spare))}
        paths = _new_paths({name: file for name, file in files.items() if name in used}, seeds)
    else:
        require_portable(given := files.keys() - (set(spare) - used))
        paths = {name: f"{FOLDER}/{unicodedata.normalize('NFC', name)}" for name in given}
    train, test = ([paths[name] for name in named.get(part, ())] for part in ("X_train", "X_test"))
    if spare and len(set(test)) != len(spare):
        raise GraderError("With a spare sample, each test row needs a file of its own, and a spare row.")
    folder = DataFolder(
        {path: files[name] for name, path in sorted(paths.items(), key=lambda pair: pair[1])},
        tuple(train),
        tuple(test),
        {path: files[name] for path, name in zip(test, spare, strict=False)},
        column,
        is_renamed,
        tuple(notes),
    )
    dataset = replace(dataset, files=None, folder=folder)
    return _with_paths(dataset, folder, named) if dataset.file_column else dataset


@contextmanager
def among_files(dataset: Dataset) -> Iterator[None]:
    """Work in a folder that has the data set's files, so that a baseline opens them as its notebook does."""
    if not dataset.folder:
        yield
        return
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        lay_out(dataset, Path(scratch))
        yield


def lay_out(dataset: Dataset, folder: Path) -> None:
    """Put the files into a scratch folder, as links to their sources where the system allows that."""
    files = dataset.folder.files if dataset.folder else {}
    for parent in set(map(posixpath.dirname, files)):
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path, file in files.items():
        if isinstance(file.source, Path) and file.source.is_file():
            with suppress(OSError):
                (folder / path).symlink_to(file.source)
                continue
        with (folder / path).open("wb") as copy:
            copy.writelines(file.chunks())


def _named_files(dataset: Dataset, names: FileNames, notes: list[Problem]) -> tuple[str | None, Named]:
    """Return the column that names the rows' files, and those. Any such column serves the checks."""
    tables = {part: as_table(rows) for part in SIDES if (rows := getattr(dataset, part)) is not None}

    def resolve(column: Any) -> Named:
        # After a split, the rows of every table come from the same folders.
        return {
            part: names.resolve([*map(str, table[column])], None if dataset.rename_files else SIDES[part])
            for part, table in tables.items()
        }

    shared = [name for name in tables["X_test"] if all(name in table for table in tables.values())]
    if dataset.file_column:
        if dataset.file_column not in shared:
            hint = did_you_mean(dataset.file_column, map(str, shared))
            raise GraderError(f"The inputs have no column '{dataset.file_column}'. {hint}")
        return dataset.file_column, resolve(dataset.file_column)
    for column in shared:
        cells = tables["X_test"][column]
        if column == dataset.id_column or (cells.dtype.kind == "O" and cells.is_unique):
            if not all(map(names.has, map(str, cells.iloc[:10]))):
                continue
            try:
                return column, resolve(column) | {"X_spare": []}
            except Unresolved as error:
                hint = (
                    "So the files are not searched for the rows' labels, and the baseline does not see them."
                )
                notes.append(
                    Problem("warning", f"The column '{column}' seems to name files. {error.message}", hint)
                )
    return None, {}


def _new_paths(files: Mapping[str, DataFile], seeds: Seeds) -> dict[str, str]:
    """Name each file by a keyed hash of its content, so that it keeps that name over releases."""
    paths, copies, taken = {}, dict[str, Iterator[int]](), set[str]()
    for name, file in files.items():
        for copy in copies.setdefault(file.digest.checksum, count()):
            drawn = seeds.child(f"file {file.digest.checksum} {copy}").secret
            if (new := "".join(LETTERS[byte % len(LETTERS)] for byte in drawn[:12])) not in taken:
                break
        taken.add(new)
        paths[name] = f"{FOLDER}/{new}{_suffix(name)}"
    return paths


def _suffix(name: str) -> str:
    """Return the suffix in one spelling. The end of "cat.17" is part of a name, and none."""
    suffix = posixpath.splitext(name)[1].lower()
    return USUAL_SUFFIXES.get(suffix, suffix) if re.fullmatch(r"\.[a-z][a-z0-9]{0,7}", suffix) else ""


def _with_paths(dataset: Dataset, folder: DataFolder, named: Named) -> Dataset:
    """Write the paths into the tables. Rows get their files' names as ids, if they have no others."""
    column, id_column = dataset.file_column, dataset.id_column
    taken = {*dataset.X_test.columns, dataset.target, *dataset.targets}
    if column == id_column:
        column = free_name("file", taken)
    paths = {"X_train": folder.train, "X_test": folder.test, "X_spare": folder.test}
    ids = [*map(stem, folder.test)]
    # Columns that repeat the old names would undo the renaming.
    by_name = [name for name in dataset.X_test if folder.is_renamed and _repeats_names(dataset, name, named)]
    if not id_column and len(set(ids)) == len(ids):
        id_column = free_name("id", taken - (set(by_name) - {column}))
        by_name.append(id_column)
    tables = {}
    for part in SIDES:
        if (table := getattr(dataset, part)) is None:
            continue
        stems = [*map(stem, paths[part])]
        table = table.copy()
        for name, cells in (dict.fromkeys(by_name, stems) | {column: [*paths[part]]}).items():
            table[name] = cells
        tables[part] = table
    if id_column in by_name:
        tables["X_test"] = tables["X_test"].set_axis(ids).rename_axis(id_column)  # For a PredictionFile.
    if id_column and not dataset.id_column:
        train, test = ((id_column, *header) for header in (dataset.train_header, dataset.test_header))
        dataset = replace(dataset, train_header=train, test_header=test)
    return replace(dataset, **tables, file_column=column, id_column=id_column)


def _repeats_names(dataset: Dataset, column: Any, named: Named) -> bool:
    cells: Sequence[Any] = dataset.X_test[column]
    return all(spells(str(cell), name) for cell, name in zip(cells, named["X_test"], strict=True))


def free_name(wanted: str, taken: Iterable[Any]) -> str:
    """Return a heading that differs from all that are `taken`, in any letter case."""
    folded = {str(name).casefold() for name in taken}
    return next(name for n in count(1) if (name := wanted + f"_{n}" * (n > 1)) not in folded)
