"""What `grade new` does with a folder of files: it tells what it found there, and stores it."""

from collections.abc import Iterator
from pathlib import Path

from ..course.file_store import LISTING, FileStore
from ..course.folder import Course
from ..model.dataset import Dataset
from ..util.problems import Problem
from ..util.text import first_few
from .table_folder import TableFolder


def store_folder(course: Course, name: str, folder: TableFolder) -> tuple[Path, bytes]:
    """Copy the files into the course. Return the place and the content of their listing, to be written."""
    files = [file.stripped() if folder.settings.renames_files else file for file in folder.files.values()]
    store, place = FileStore(course.private), course.private / "tables" / name / f"files{LISTING}"
    with course.lock():
        store.keep(files)
    # What `drop_files` names is only listed, so that the key still fits.
    return place, store.listing([*files, *(folder.found[name] for name in folder.dropped)], place)


def folder_notes(folder: TableFolder, dataset: Dataset) -> Iterator[Problem]:
    assert dataset.folder
    how = "under new names and without their metadata" if dataset.folder.is_renamed else "as they are"
    message = f"Teams get {dataset.folder.summary.description}, {how}."
    if dataset.file_column:
        message += f" The column '{dataset.file_column}' holds each row's path."
    yield Problem("note", message)
    if tables := [*map(repr, folder.own_tables)]:
        yield Problem(
            "note", f"Left out of the folder, as the challenge's own tables: {first_few(tables, 5)}."
        )
    yield from dataset.folder.notes
    if dataset.folder.naming_column and not dataset.file_column:
        message = f"The column '{dataset.folder.naming_column}' names files, which keep their names."
        yield Problem(
            "warning", message, "Set it as `file_column` to rename them and let the baseline see them."
        )
