"""Stand-ins for what only works on the team's own computer, such as pip or Colab, so that a run goes on."""

from __future__ import annotations

import builtins
import os
import re
import subprocess
import sys
import types
import warnings
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from .on_import import when_imported

skipped: list[str] = []
NEVER_SHADOWED = frozenset({"__main__", "os", "io", "sys", "site", "abc", "stat", "codecs", "time"})
_INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|apt|apt-get)(\.exe)?\s+(-\S+\s+)*(un)?install\b")


def _is_skipped(command: Any) -> bool:
    text = " ".join(map(str, command)) if isinstance(command, (list, tuple)) else str(command)
    if found := _INSTALLS.search(text):
        skipped.append(text[found.start() :][:200])
    return bool(found)


def install() -> None:
    """Make commands that install packages do nothing."""
    system, start = os.system, subprocess.Popen.__init__

    def start_unless_installing(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        if _is_skipped(args):
            args = "exit 0" if options.get("shell") else [sys.executable, "-S", "-c", ""]
        start(self, args, *rest, **options)

    os.system = lambda command: 0 if _is_skipped(command) else system(command)
    subprocess.Popen.__init__ = start_unless_installing  # type: ignore[method-assign]


def activate(data: list[str]) -> None:
    warnings.filterwarnings("ignore", message=".*non-interactive, and thus cannot be shown")
    # pandas would refuse a folder from another computer before `paths` sees the file.
    when_imported("pandas.io.common", lambda module: setattr(module, "check_parent_directory", _nothing))
    # Asking for TkAgg or Qt is an error where there is no screen.
    when_imported("matplotlib", lambda module: setattr(module, "use", _nothing))
    when_imported("matplotlib.pyplot", _stay_off_screen)
    sys.meta_path.append(_Colab(data))
    vars(builtins).setdefault("display", print)  # Left over in a script that was a notebook.


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _stay_off_screen(pyplot: Any) -> None:
    switch = pyplot.switch_backend
    pyplot.switch_backend = lambda newbackend: switch("agg")


class _Colab:
    """Stands in for `google.colab`, where it is not installed."""

    def __init__(self, data: list[str]) -> None:
        def upload(*args: Any, **kwargs: Any) -> dict[str, bytes]:
            return {path.name: path.read_bytes() for path in files}

        files = [Path(name).absolute() for name in data]
        self._modules: dict[str, dict[str, Any]] = {
            "google": {},
            "google.colab": {},
            "google.colab.drive": {"mount": _nothing, "flush_and_unmount": _nothing},
            "google.colab.files": {"download": _nothing, "upload": upload},
        }

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in self._modules else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        pass

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(self._modules[module.__name__])
