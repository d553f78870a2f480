"""Where an author's table begins, and what its columns are called."""

from collections import Counter
from collections.abc import Sequence

from ..predictions.words import is_missing
from ..tables.grids import Grid
from ..tables.numbers import is_number
from ..util.problems import Refusal
from ..util.text import clean, quote


def read_header(top: Grid, has_header: bool | None) -> tuple[list[str], int]:
    """Return the headings, and the index of the first example among the table's top rows.

    Unless `has_header` says which it is, a first row that looks like the others is refused.
    """
    start = _first_row(top)
    first, rows = top.rows[start], top.rows[start + 1 :]
    if has_header is False:
        return [f"column{number + 1}" for number in range(len(first))], start
    if not rows:
        raise Refusal("The table has a header and no rows.", "Save it again.", top.path)
    header = [clean(name) for name in first]
    header[0] = header[0].removeprefix("# ")  # As np.savetxt writes it.
    if all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows):
        header.insert(0, "")  # R leaves its row names without a heading.
    elif has_header is None and _looks_like_an_example(first, [row for row in rows if row != first]):
        raise Refusal(
            f"The table seems to have no header: {quote(', '.join(first))} looks like the rows below it.",
            f"Add a header, or give --no-header, which names the columns column1 to column{len(first)}. "
            "If it is a header, give --header. In the TOML file, that is `header = false` or `true`.",
            top.location(start),
        )
    return header, start + 1


def _first_row(top: Grid) -> int:
    """Return the index of the row below the titles, which fill one cell or are shorter than the rows."""
    width = Counter(map(len, top.rows)).most_common(1)[0][0]
    for number, row in enumerate(top.rows[:20]):
        if width == 1 or (len(row) >= width - 1 and (sum(map(bool, row)) > 1 or (width == 2 and not row[0]))):
            return number
    return 0


def _looks_like_an_example(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether some cell of the first row is like those below it, and none is clearly a heading."""
    numbers = [cell for cell in first if is_number(cell)]
    counted = [str(number) for number in range(len(numbers) + 1)]
    # These are pandas' names for columns without any, or classes.
    if (numbers and numbers == counted[:-1]) or (len(numbers) > 2 and numbers == counted[1:]):
        return False
    verdicts = {_is_like(cell, below) for cell, *below in zip(first, *rows, strict=False)}
    return True in verdicts and False not in verdicts


def _is_like(cell: str, below: Sequence[str]) -> bool | None:
    """Whether the cell could be one of those below it. Of a gap, and above free text, nobody can tell."""
    values = [value for value in below if not is_missing(value)]
    if is_missing(cell) or not values:
        return None
    if all(map(is_number, values)):
        return is_number(cell)
    if cell in values:
        return True
    is_free_text = len(set(values)) > len(values) / 2
    return None if is_free_text and cell.casefold() != "id" else False
