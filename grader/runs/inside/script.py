"""Runs a plain Python script."""

from __future__ import annotations

import types

from .step import RunCell, Step


def run(step: Step) -> None:
    step.run_cells(cell_runner(step.new_main()))


def cell_runner(main: types.ModuleType) -> RunCell:
    """Return a function that runs source in the module `main`."""
    return lambda label, source: exec(compile(source, label, "exec", dont_inherit=True), vars(main))
