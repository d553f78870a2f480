"""Cells run by IPython in this very process: a kernel would cost more than most notebooks do."""

from __future__ import annotations
import __future__

import ast
import asyncio
import builtins
import inspect
import os
import sys
import types
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from . import shims
from .step import RunCell, Step

_FOR_THE_SCREEN = "matplotlib", "config", "load_ext", "reload_ext", "autoreload", "autosave", "gui", "pinfo"


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def init_virtualenv(self) -> None:
        pass

    def init_completer(self) -> None:
        pass

    def system(self, command: str) -> None:
        self.user_ns["_exit_code"] = os.system(self.var_expand(command, depth=1))

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """Run a magic, or skip an unknown one: those of the kernel, Colab and extensions are not needed."""
        if self.find_line_magic(magic_name) or magic_name in self.magics_manager.lazy_magics:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        print(f"%{magic_name} was skipped.")
        return None

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Raise the error, which `%run` and its like would print and then carry on."""
        if error := sys.exc_info()[1]:
            raise error


def _new_shell(main: types.ModuleType) -> InteractiveShell:
    _Shell.clear_instance()
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=config, user_module=main, user_ns=vars(main))
    magics = shell.magics_manager.magics["line"]
    magics.update(dict.fromkeys(_FOR_THE_SCREEN, lambda line: None))
    for name in "pip", "conda", "mamba", "micromamba", "uv":
        magics[name] = lambda line, name=name: shims.skipped.append(f"%{name} {line}"[:200])
    main.exit = main.quit = builtins.exit  # type: ignore[attr-defined]
    return shell


def run(step: Step) -> None:
    step.run_cells(cell_runner(step.new_main()))


def cell_runner(main: types.ModuleType) -> RunCell:
    """Return a function that runs a cell, magics and all, in the module `main`."""
    shell, flags = _new_shell(main), ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def run_cell(label: str, source: str) -> None:
        nonlocal flags
        # IPython drops leading blank lines, which would shift the line numbers.
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        python = "\n" * blank + shell.transform_cell(source)
        code = compile(python, label, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag  # It holds for the later cells too.
        with shell.builtin_trap:
            if inspect.iscoroutine(pending := eval(code, vars(main))):
                asyncio.run(pending)
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")

    return run_cell
