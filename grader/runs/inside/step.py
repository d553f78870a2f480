"""One program of a job, as its launcher sees it."""

from __future__ import annotations

import linecache
import sys
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RunCell = Callable[[str, str], None]
"""Runs a cell, given the name under which its errors are located, and its source."""


@dataclass(frozen=True)
class Step:
    path: str
    cells: list[tuple[int, str]]
    tolerated: list[int]
    arguments: Any
    seed: int
    work: Path
    """The folder to which `path` is relative."""
    place_file: Path
    """Says where the code is, for a run that is stopped from outside."""
    answer_file: Path
    """What a launcher writes here becomes `Trace.answer`, also if the run is stopped."""

    @property
    def file(self) -> Path:
        return self.work / self.path

    def new_main(self) -> types.ModuleType:
        """Make the program the process's `__main__`, and return that empty module."""
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        main.__file__ = str(self.file)
        main.__package__ = ".".join(Path(self.path).parent.parts) or None  # As under `python -m src.main`.
        sys.argv = [self.file.name]
        return main

    def label(self, number: int) -> str:
        """Return the name under which a cell's errors are located: a script's path, or a notebook's cell."""
        return f"{self.path}, cell {number}" if number else str(self.file)

    def run_cells(self, run_cell: RunCell) -> None:
        """Run the cells up to the first error that is not tolerated, as "Run All" does."""
        for number, source in self.cells:
            label = self.label(number)
            self.place_file.write_text(label if number else self.path, encoding="utf-8", errors="replace")
            linecache.cache[label] = len(source), None, source.splitlines(keepends=True), label
            try:
                run_cell(label, source)
            except Exception as error:
                if number not in self.tolerated:
                    raise
                print(f"{label}:", *traceback.format_exception_only(type(error), error), file=sys.stderr)
