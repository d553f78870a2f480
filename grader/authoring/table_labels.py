"""The labels of an author's tables, and Kaggle's solution file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model.people import fold
from ..model.schema import Kind
from ..predictions.words import loose_key
from ..util.problems import GraderError, Refusal
from ..util.text import quote
from .table_file import TableFile, whole_if_possible

USAGES = {"public", "private", "ignored"}


def read_labels(tables: Sequence[TableFile], target: str, kind: Kind) -> np.ndarray:
    """Return the labels of all tables, one after the other: numbers where all are, and otherwise text."""
    cells = [cell for table in tables for cell in table.filled(target)]
    parts = [table.numbers(target) for table in tables]
    for table, part in zip(tables, parts, strict=True):
        if part is not None and not np.isfinite(part).all():
            row = int(np.isfinite(part).argmin())
            raise table.refusal(row, f"{quote(target)} has no value.", "Fill it in, or delete the row.")
        word = table.first_word(target) if part is None else None
        if part is None and (kind == "values" or (word is not None and table.is_nearly_numbers(target))):
            hint = "Write it like -3.75, without a unit. For classes, use a metric such as accuracy."
            if kind != "values":
                hint = "Correct it. If it is a class, give the other classes words for names too."
            raise table.refusal(word or 0, f"{quote(target)} is not a plain number here.", hint)
    if any(part is None for part in parts):
        return _text_labels(cells, target)
    numbers = np.concatenate([part for part in parts if part is not None])
    if kind == "values":
        return numbers
    if len(np.unique(numbers)) > max(20, len(numbers) / 2):
        raise GraderError(f"{quote(target)} has too many values for classes. Use a metric such as rmse.")
    labels = whole_if_possible(numbers)
    # To scikit-learn, 0.5 is not a class. Adding 0 turns the -0.0 of a rounding into 0.0.
    return labels if labels.dtype.kind == "i" else np.array([f"{n + 0:.15g}" for n in labels], dtype=object)


def _text_labels(cells: Sequence[str], target: str) -> np.ndarray:
    spelling: dict[str, str] = {}
    for label in dict.fromkeys(cells):
        if (first := spelling.setdefault(fold(label), label)) != label:
            raise GraderError(
                f"{quote(target)} has both {quote(first)} and {quote(label)}, which teams' files could not "
                "tell apart. Spell each class one way."
            )
    return np.array(cells, dtype=object)


def usage_column(table: TableFile, *, strict: bool = False) -> str | None:
    """Return the name of Kaggle's Usage column. Unless `strict`, one with other values is just an input."""
    for name in table.columns:
        if name.casefold() == "usage":
            strange = [row for row, usage in enumerate(usages(table, name)) if usage not in USAGES]
            if strange and strict:
                raise table.refusal(strange[0], "This usage is unknown.", "Write Public, Private or Ignored.")
            return None if strange else name
    return None


def usages(table: TableFile, name: str) -> list[str]:
    return [cell.casefold().removesuffix("test") for cell in table.column(name)]


def unique_ids(table: TableFile, name: str) -> Sequence[str]:
    seen = set()
    for row, cell in enumerate(ids := table.filled(name)):
        if cell in seen:
            raise table.refusal(row, f"The id {quote(cell)} is repeated.", "Every row needs its own.")
        seen.add(cell)
    return ids


def joined(solution: TableFile, test: TableFile, target: str, id_column: str | None) -> TableFile:
    """The solution with its rows in the order of the test table, and its answers named `target`."""
    usage = usage_column(solution, strict=True)
    answers = [name for name in solution.columns if name not in (id_column, usage, *test.columns)]
    answer = answers[0] if target not in solution.columns and len(answers) == 1 else target
    order = _by_id(solution, test, id_column) if id_column else _by_place(solution, test, target)
    columns = {target: solution.column(answer)} | ({usage: solution.column(usage)} if usage else {})
    reordered = {name: [cells[row] for row in order] for name, cells in columns.items()}
    return replace(solution, columns=dict(reordered), lines=[solution.lines[row] for row in order])


def _by_id(solution: TableFile, test: TableFile, name: str) -> list[int]:
    given: Sequence[object] = unique_ids(solution, name)
    wanted: Sequence[object] = unique_ids(test, name)
    if set(given) != set(wanted):
        # A spreadsheet turns 007 into 7.
        loose = [[loose_key(cell) for cell in table.column(name)] for table in (solution, test)]
        if all(len(set(keys)) == len(keys) for keys in loose):
            given, wanted = loose
    sides = (test, wanted, solution, set(given)), (solution, given, test, set(wanted))
    for table, ids, other, known in sides:
        if (row := next((row for row, key in enumerate(ids) if key not in known), None)) is not None:
            message = f"The id {quote(table.column(name)[row])} is not in {other.path}."
            raise table.refusal(row, message, "Both tables need the same ids.")
    rows = {key: row for row, key in enumerate(given)}
    return [rows[key] for key in wanted]


def _by_place(solution: TableFile, test: TableFile, target: str) -> list[int]:
    if len(solution) != len(test):
        message = f"It has {len(solution)} rows, and {test.path} has {len(test)}."
        raise Refusal(message, "Give a header and one label for each test row.", solution.path)
    for name in solution.columns:
        if name != target and name in test.columns:
            pairs = zip(solution.column(name), test.column(name), strict=True)
            if any(
                loose_key(one, solution.decimal) != loose_key(other, test.decimal) for one, other in pairs
            ):
                message = f"Its column {quote(name)} is not in the order of {test.path}."
                raise Refusal(message, "Name the column that joins them as the id.", solution.path)
    return list(range(len(test)))


def without_ignored(table: TableFile, target: str, usage: Sequence[str]) -> TableFile:
    """Give each ignored row the label of a scored one, since it needs none of its own."""
    cells = table.column(target)
    scored = [cell for cell, use in zip(cells, usage, strict=True) if use != "ignored"]
    if not scored:
        raise Refusal("Every row is ignored.", "Mark some as Public or Private.", table.path)
    filled = [scored[0] if use == "ignored" else cell for cell, use in zip(cells, usage, strict=True)]
    return replace(table, columns=table.columns | {target: filled})
