"""Which column holds the probability of which class."""

import re

from ..tables.numbers import parse_number
from ..util.text import quote
from .columns import are_in_order
from .frames import Column, Frame, counted, titles
from .words import Vocabulary

_PREFIXES = "predicted|pred|probability|proba|prob|pr|p|class|label|score|of|x|y"
_SUFFIX = re.compile(r"(?i)([ _.](probability|proba|prob|p))?[)\]]?$")


def class_named(column: Column, words: Vocabulary) -> int | None:
    """The class in a heading such as `sad`, `p_sad`, `P(sad)`, `X1` or `proba_class_1`."""
    if not (name := column.name) or column.key == words.target:
        return None
    prefix = re.compile(rf"(?i)({re.escape(words.schema.target)}|{_PREFIXES})([ _.:=(\[]+|(?=\d))")
    for _ in range(4):
        for spelling in (name, _SUFFIX.sub("", name)):
            if (position := words.class_of(spelling)) is not None:
                return position
        if not (found := prefix.match(name)):
            break
        name = name[found.end() :]
    return None


def class_columns(frame: Frame, columns: list[Column], words: Vocabulary) -> list[Column] | None:
    """Return a column per class, in order, or None if one is to be chosen for the last of two classes."""
    classes = words.schema.classes
    in_order = list(range(len(classes)))
    listed = ", ".join(quote(str(label)) for label in classes[:10]) + ", …" * (len(classes) > 10)
    fix = f"Write one column of probabilities for each class, named {listed}."
    named = {column: found for column in columns if (found := class_named(column, words)) is not None}
    if sorted(named.values()) == in_order:
        if list(named.values()) != in_order:
            frame.note("The columns were matched to the classes by name.")
        if others := [column for column in columns if column not in named]:
            frame.note(f"Only the columns that are named for classes were read, and not {titles(others)}.")
        return sorted(named, key=named.__getitem__)
    if len(columns) > len(classes):
        columns = [column for column in columns if words.could_answer(column.sample)]
    if len(classes) == 2 and not (len(columns) == 2 and _add_up_to_one(columns)):
        if list(named.values()) != [1] or len(columns) == 1:
            return None
        frame.note(f"Column {titles(list(named))} was read as the predictions.")
        return list(named)
    if len(columns) != len(classes):
        raise frame.refusal(
            f"The file has {counted(len(columns), 'column')} for {len(classes)} classes.", fix
        )
    if not are_in_order(columns, named):
        raise frame.refusal(f"The names {titles(columns)} do not tell which class each column is for.", fix)
    frame.note(f"The columns were read as the classes {listed}, in this order.")
    return columns


def _add_up_to_one(columns: list[Column]) -> bool:
    rows = zip(*(column.sample for column in columns), strict=True)
    sums = [sum(parse_number(cell.replace(",", ".")) or 0 for cell in row) for row in rows]
    return 2 * sum(abs(total - 1) < 0.02 for total in sums) > len(sums)
