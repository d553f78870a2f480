"""Writing a table as .xlsx, where text stays text: an id keeps its zeros, and a name is never a formula."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime

Cell = str | float | None
MAX_WIDTH = 60


def spreadsheet_xlsx(
    title: str, rows: Sequence[Sequence[Cell]], frozen: int = 1, limits: Mapping[int, float] | None = None
) -> bytes:
    """Return a workbook in which the header and the first `frozen` columns stay in view.

    `limits` names the columns that people fill with a number, from 0 to the limit. An empty text makes
    its column wide, to write in.
    """
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    stream, limits = io.BytesIO(), limits or {}
    with Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same table gives the same bytes.
        sheet = book.add_worksheet(title)
        text, heading = (book.add_format({"num_format": "@", "bold": bold}) for bold in (False, True))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell, text if row else heading)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        for column, cells in enumerate(zip(*rows, strict=True)):
            longest = MAX_WIDTH if "" in cells else max(len(str(cell or "")) for cell in cells)
            sheet.set_column(column, column, min(MAX_WIDTH, max(8, longest) + 2))
        for column, most in limits.items():
            span = f"From 0 to {most:g}."
            rule = {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": most}
            sheet.data_validation(
                1, column, len(rows) - 1, column, rule | {"input_message": span, "error_message": span}
            )
        sheet.freeze_panes(1, frozen)
    return stream.getvalue()
