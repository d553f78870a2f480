"""Which columns of a prediction file hold the answer."""

from ..tables.numbers import is_number, parse_number
from ..util.text import quote
from .class_columns import class_columns, class_named
from .frames import Column, Frame, counted, titles
from .words import Vocabulary, is_missing, names_index


def answer_columns(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """One column, a column per coordinate, or a column per class in the order of the classes."""
    schema = words.schema
    if len(columns) > schema.width:
        columns = _without_inputs(frame, columns, words)
    if schema.kind == "probabilities":
        numeric = [column for column in columns if _could_answer(column, words)]
        if by_class := class_columns(frame, columns, numeric, words):
            return by_class
    if schema.width > 1 and schema.kind == "values":
        return _coordinates(frame, columns, words)
    column = columns[0] if len(columns) == 1 else _choose(frame, columns, words)
    if len(columns) > 1 or (column.name and column.key not in (words.target, "0")):
        frame.note(f"Column {column.title} was read as the predictions.")
    if schema.kind == "probabilities" and column.name != "0" and class_named(column, words) == 0:
        first, last = (quote(str(label)) for label in schema.classes)
        raise frame.refusal(
            f"Column {column.title} is named for the class {first}.",
            f"Give the probability of the class {last}, or one column for each class.",
        )
    return [column]


def _without_inputs(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """Drop the columns that came with the test table."""
    if frame.header_line is None and len(frame.columns) == len(words.schema.test_columns) > words.width + 2:
        return _target_by_place(frame, columns, words)
    inputs = {column.key: column for column in reversed(columns) if column.key in words.features}
    rest = [column for column in columns if inputs.get(column.key) is not column]
    if not rest:
        fix = f"Add a column {quote(words.schema.target)}."
        raise frame.refusal("This is the test table, without predictions.", fix)
    if inputs:
        frame.note("The inputs from the test table were left out.")
    return rest


def _target_by_place(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    """Pick the target by its position, if the file is the whole test table saved without its header."""
    by_name = dict(zip(words.schema.test_columns, frame.columns, strict=True))
    target = by_name.get(words.schema.target)
    if target is None or target not in columns:
        return columns
    # The inputs with predictions appended have just as many columns.
    if target is not columns[-1] and _could_answer(columns[-1], words):
        return columns
    frame.note(
        f"The file has the shape of the test table; column {target.title} was read as the predictions."
    )
    return [target]


def _could_answer(column: Column, words: Vocabulary) -> bool:
    """Whether most cells could be predictions. One faulty cell must not turn the choice to another column."""
    schema = words.schema

    def fits(cell: str) -> bool:
        if schema.kind == "labels":
            return words.class_of(cell) is not None
        number = parse_number(cell)
        if is_missing(cell) or (number and number == schema.placeholder):
            return False
        return (number or 0.0).is_integer() if schema.kind == "groups" else is_number(cell.removesuffix("%"))

    sample = column.sample
    names_rows = schema.kind == "groups" and len(set(sample)) == len(sample) > 20
    return 2 * sum(map(fits, sample)) > len(sample) and not names_rows


def _choose(frame: Frame, columns: list[Column], words: Vocabulary) -> Column:
    named = [column for column in columns if column.name and words.names_answer(column.name)]
    could_be_split = frame.delimiter == "," and all(
        cell.lstrip("-").isdecimal() for column in columns[-2:] for cell in column.sample
    )
    # Whatever the header says, two whole numbers may be one number with a decimal comma.
    unnumbered = words.names_id(first := columns[0].name or "") or names_index(first)
    has_fractions = words.schema.kind in ("values", "probabilities")
    if could_be_split and (
        frame.columns[0].name is None or (len(columns) == 2 and (unnumbered or has_fractions))
    ):
        named = []
    if words.schema.kind == "probabilities" and all(len(set(column.sample)) <= 2 for column in named):
        named = []  # The name may stand above labels, with the probabilities beside them.
    fitting = [column for column in named or columns if _could_answer(column, words)]
    if named and not fitting:
        return named[0]
    if fitting and all(column.cells == fitting[0].cells for column in fitting):
        return fitting[0]
    fix = f"Keep only the column of predictions, and name it {quote(words.schema.target)}."
    if fitting:
        fix += " If the comma is a decimal comma, write a point." * could_be_split
        raise frame.refusal(f"Columns {titles(fitting)} could each be the predictions.", fix)
    firsts = [parse_number(column.cells[0].replace(",", ".")) for column in columns]
    if words.schema.kind == "labels" and all(first is not None and 0 <= first <= 1 for first in firsts):
        raise frame.refusal(
            f"Columns {titles(columns)} look like probabilities, and labels are due.",
            "Write the most probable class of each row: predict(), not predict_proba().",
        )
    raise frame.refusal(f"None of the columns {titles(columns)} holds {words.schema.kind}.", fix)


def _coordinates(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column]:
    width, given = words.schema.width, columns
    if len(columns) > width:
        columns = [column for column in columns if _could_answer(column, words)] or columns
    columns = [column for column in columns if column.name != "" and not words.names_id(column.name or "")]
    if len(columns) != width:
        raise frame.refusal(
            f"The file has {counted(len(columns), 'column')} of values and needs {width}.",
            f"Write {width} numbers for each row of the test file, with a decimal point.",
        )
    if columns != given:
        frame.note(f"Columns {titles(columns)} were read as the predictions.")
    by_key = {column.key: column for column in columns}
    if set(by_key) == set(words.coordinates) and list(by_key) != words.coordinates:
        frame.note("The columns were put in the order of their numbers.")
        return [by_key[key] for key in words.coordinates]
    return columns
