"""How large a table may be."""

from dataclasses import dataclass

from ..util.problems import Refusal

MAX_ROWS = 5_000_000
MAX_CELLS = 300_000_000
MAX_BYTES = 1_000_000_000
SPARE_ROWS = 100
"""Room beside the rows for a header, and for titles and empty lines around it."""


@dataclass(frozen=True)
class Limits:
    """The most that the file at `path` may hold, once it is unpacked."""

    path: str
    rows: int
    cells: int
    size: int

    def require_rows(self, count: int, noun: str = "rows") -> None:
        if count > self.rows + SPARE_ROWS:
            raise self.refusal(f"more than {self.rows:,} {noun}")

    def require_cells(self, count: int) -> None:
        if count > self.cells:
            raise self.refusal(f"more than {self.cells:,} cells")

    def require_size(self, size: int) -> None:
        if size > self.size:
            raise self.refusal(f"more than {self.size / 1e6:,.0f} MB when it is unpacked")

    def refusal(self, amount: str) -> Refusal:
        return Refusal(f"The file has {amount}.", "Save only what is needed.", self.path)
