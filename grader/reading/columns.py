"""Which columns of a prediction file hold the answer."""

import re
from dataclasses import replace

from .frames import Column, Frame, titles
from .numbers import is_number, parse_number
from .ordering import row_numbers
from .text import quote
from .words import Vocabulary, heading_key, is_missing

_SAMPLE = 200
_WHOLE = re.compile(r"[+-]?\d+", re.ASCII)
_FRACTION = re.compile(r"\d+(?:[eE][+-]?\d+)?", re.ASCII)
_BEFORE_CLASS = (
    r"(?:(?:predicted|pred|probability|proba|prob|pr|p|class|label|score|of|x|y|{target})[\s_.:=(\[]*)*?"
)
_AFTER_CLASS = r"(?:[\s_.]+(?:probability|proba|prob|p))?[)\]]?"


def join_decimal_commas(frame: Frame, words: Vocabulary) -> Frame:
    """`19,05` is one number and not two columns, if the file itself shows that."""
    if frame.delimiter != "," or len(frame.columns) != 2 or words.schema.kind in ("labels", "groups"):
        return frame
    wholes, fractions = frame.columns
    if wholes.name or words.schema.width > 1 or not _look_split(wholes, fractions):
        return frame
    if any(
        2 * sum(words.row_of(cell) is not None for cell in set(c.cells)) > len(c.cells) > 20
        for c in frame.columns
    ):
        return frame
    padded = any(len(cell) > 1 and cell[0] == "0" for cell in fractions.cells)
    one_heading = frame.header_line is not None and len(set(wholes.cells)) < len(wholes.cells)
    below_one = (
        words.schema.kind == "probabilities"
        and {*wholes.cells} <= {"0", "1"}
        and not {*fractions.cells} <= {"0", "1"}
    )
    if not (
        padded or one_heading or below_one or ("" in fractions.cells and row_numbers(wholes.cells) is None)
    ):
        return frame
    cells = [
        f"{whole},{part}" if part else whole
        for whole, part in zip(wholes.cells, fractions.cells, strict=True)
    ]
    return replace(frame, columns=[Column(0, fractions.name, cells)], delimiter=None)


def _look_split(wholes: Column, fractions: Column) -> bool:
    return all(map(_WHOLE.fullmatch, wholes.cells)) and all(
        map(_FRACTION.fullmatch, filter(None, fractions.cells))
    )


def answer_columns(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """One column, a column per coordinate, or a column per class in the order of the classes."""
    schema = words.schema
    columns = _without_inputs(frame, columns, words)
    if schema.kind == "probabilities" and (by_class := _class_columns(frame, columns, words)):
        return by_class
    if schema.width > 1 and schema.kind == "values":
        return _coordinates(frame, columns, words)
    column = columns[0] if len(columns) == 1 else _choose(frame, columns, words)
    if len(columns) > 1 or (column.name and column.key not in (words.target, "0")):
        frame.note(f"Column {column.title} was read as the predictions.")
    if schema.kind == "probabilities" and column.name != "0" and _class_named(column, words) == 0:
        raise frame.refusal(
            f"Column {column.title} is named for the class {quote(str(schema.classes[0]))}.",
            f"Give the probability of the class {quote(str(schema.classes[1]))}, or one column for each class.",
        )
    return [column]


def _without_inputs(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """Without the columns that came with the test table."""
    schema = words.schema
    if len(columns) <= schema.width and len(columns) != len(words.features):
        return columns
    if frame.header_line is None and len(frame.columns) == len(schema.test_columns) > words.width + 2:
        return _target_by_place(frame, columns, words)
    inputs = {column.key: column for column in reversed(columns) if column.key in words.features}
    rest = [column for column in columns if inputs.get(column.key) is not column]
    if len(rest) < schema.width and (
        len(columns) == schema.width and (schema.width > 1 or columns[0].key in "xy")
    ):
        return columns
    if not rest:
        raise frame.refusal(
            "This is the test table, without predictions.", f"Add a column {quote(schema.target)}."
        )
    if inputs:
        frame.note("The columns of the test table were left out.")
    return rest


def _target_by_place(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """The whole test table, saved without its header."""
    names = words.schema.test_columns
    target = frame.columns[names.index(words.schema.target)] if words.schema.target in names else None
    # The inputs with predictions appended have just as many columns.
    if (
        target not in columns
        or target is None
        or (target is not columns[-1] and _could_answer(columns[-1], words))
    ):
        return columns
    frame.note(
        f"The file has the shape of the test table; column {target.title} was read as the predictions."
    )
    return [target]


def _could_answer(column: Column, words: Vocabulary) -> bool:
    """Judged by most of its cells, so that one faulty cell cannot turn the choice to another column."""
    schema = words.schema

    def fits(cell: str) -> bool:
        if schema.kind == "labels":
            return words.class_of(cell) is not None
        if is_missing(cell) or (
            schema.placeholder is not None and parse_number(cell) == schema.placeholder != 0
        ):
            return False
        if schema.kind == "groups":
            return (parse_number(cell) or 0.0).is_integer()
        return is_number(cell.removesuffix("%"))

    sample = column.cells[:: max(1, len(column.cells) // _SAMPLE)]
    all_distinct = len(set(sample)) == len(sample) > 20
    return 2 * sum(map(fits, sample)) > len(sample) and not (schema.kind == "groups" and all_distinct)


def _choose(frame: Frame, columns: list[Column], words: Vocabulary) -> Column:
    # A header that is one name short fits as well if the last number has a decimal comma.
    split = (
        frame.delimiter == ","
        and frame.columns[0].name == ""
        and words.schema.kind != "labels"
        and _look_split(*columns[-2:])
    )
    named = [] if split else [column for column in columns if column.name and words.names_answer(column.name)]
    fitting = [column for column in named or columns if _could_answer(column, words)]
    if named and not fitting:
        return named[0]
    if fitting and all(column.cells == fitting[0].cells for column in fitting):
        return fitting[0]
    if words.schema.kind == "labels" and not fitting and len(columns) == len(words.schema.classes):
        if all(
            0 <= (parse_number(column.cells[0]) or 0) <= 1 and is_number(column.cells[0])
            for column in columns
        ):
            raise frame.refusal(
                f"Columns {titles(columns)} look like probabilities, and labels are due.",
                "Write the most probable class of each row: predict(), not predict_proba().",
            )
    fix = f"Keep only the column of predictions, and name it {quote(words.schema.target)}."
    if not fitting:
        raise frame.refusal(f"None of the columns {titles(columns)} holds {words.schema.kind}.", fix)
    if frame.delimiter == "," and words.schema.kind != "labels" and _look_split(*fitting[-2:]):
        fix += " If the comma is a decimal comma, write a point."
    raise frame.refusal(f"Columns {titles(fitting)} could each be the predictions.", fix)


def _coordinates(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    width = words.schema.width
    if len(columns) > width:
        columns = [column for column in columns if _could_answer(column, words)] or columns
    if len(columns) != width:
        raise frame.refusal(
            f"The file has {len(columns):,} column{'s' * (len(columns) > 1)} of values and needs {width}.",
            f"Write {width} numbers for each row of the test file, with a decimal point.",
        )
    # Columns that are numbered as in the sample file go by their numbers.
    numbered = {column.key: column for column in columns}
    for first in (0, 1):
        keys = [f"{words.target}{first + i}" for i in range(width)]
        if set(keys) == set(numbered) and keys != list(numbered):
            frame.note("The columns were put in the order of their numbers.")
            return [numbered[key] for key in keys]
    return columns


def _class_named(column: Column, words: Vocabulary) -> int | None:
    """The class in a heading such as `sad`, `p_sad`, `P(sad)` or `proba_1`."""
    name = column.name or ""
    if column.key == words.target:
        return None
    if (exact := words.class_of(name)) is not None:
        return exact
    before = _BEFORE_CLASS.format(target=re.escape(words.schema.target))
    for start in range(1, min(len(name), 30)):
        if re.fullmatch(before, name[:start], re.I) and (
            rest := re.fullmatch(f"(.+?){_AFTER_CLASS}", name[start:], re.I)
        ):
            if (found := words.class_of(rest[1])) is not None and not name[start - 1 : start + 1].isalpha():
                return found
    rest = re.fullmatch(f"(.+?){_AFTER_CLASS}", name, re.I)
    return words.class_of(rest[1]) if rest else None


def _class_columns(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column] | None:
    """A column per class, or None where a single column is to be chosen for two classes."""
    classes = words.schema.classes
    everyone = list(range(len(classes)))
    listed = ", ".join(quote(str(label)) for label in classes[:10]) + ", …" * (len(classes) > 10)
    fix = f"Write one column of probabilities for each class, named {listed}."
    named = [(found, column) for column in columns if (found := _class_named(column, words)) is not None]
    if sorted(found for found, _ in named) == everyone:
        if [found for found, _ in named] != everyone:
            frame.note("The columns were matched to the classes by name.")
        if others := [column for column in columns if column not in dict(named).values()]:
            frame.note(f"Only the columns named for classes were read, not {titles(others)}.")
        return [dict(named)[position] for position in everyone]
    if len(columns) > len(classes):
        columns = [column for column in columns if _could_answer(column, words)]
    if len(classes) == 2 and not (len(columns) == 2 and _add_to_one(columns)):
        return None
    if len(columns) != len(classes):
        raise frame.refusal(
            f"The file has {len(columns):,} column{'s' * (len(columns) != 1)} for {len(classes)} classes.",
            fix,
        )
    # Names that only count the columns, such as V1, V2, V3, say nothing of classes.
    numbers = [re.sub(r"^\D*", "", heading_key(column.name or "")) for column in columns]
    counted = any(numbers == [str(first + i) for i in everyone] for first in (0, 1))
    if any(column.name for column in columns) and not counted:
        if not named or any(
            column not in columns or columns.index(column) != found for found, column in named
        ):
            raise frame.refusal(f"The columns {titles(columns)} do not tell which class each is for.", fix)
    frame.note(f"The columns were read as the classes {listed}, in this order.")
    return columns


def _add_to_one(columns: list[Column]) -> bool:
    rows = list(zip(*(column.cells[:_SAMPLE] for column in columns), strict=True))
    sums = [sum(parse_number(cell.replace(",", ".")) or 0 for cell in row) for row in rows]
    return 2 * sum(abs(total - 1) < 0.02 for total in sums) > len(sums)
