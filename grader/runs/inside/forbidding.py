"""Keeps a team's function from what its exercise forbids.

A whole package is withheld by the sandbox. This guards names in those that must stay, such as NumPy.
"""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn


class Forbidden(ImportError):
    """A use of something forbidden, which `name` names."""


def covering(name: str | None, forbidden: Sequence[str]) -> str | None:
    """Return the entry of `forbidden` that is this dotted name, or holds it."""
    return next((each for each in forbidden if f"{name}.".startswith(f"{each}.")), None)


def withhold(packages: Sequence[str]) -> None:
    """Make every import of these packages fail, as if they were not installed."""

    class Finder:
        def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
            if name in installed:
                raise ModuleNotFoundError(f"No module named '{name}'", name=name)

    # Libraries ask whether others are there, and expect no error for one that is not.
    installed = set(filter(_is_installed, packages))
    for name in [name for name in sys.modules if covering(name, packages)]:
        del sys.modules[name]
    sys.meta_path.insert(0, Finder())


def _is_installed(package: str) -> bool:
    try:
        return bool(importlib.util.find_spec(package))
    except ImportError:  # It is withheld already.
        return True


class _Trap:
    """Stands in for a forbidden function or class. Importing it is no use of it."""

    def __init__(self, entry: str) -> None:
        self._entry = entry

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise Forbidden(f"{self._entry} is forbidden in this exercise", name=self._entry)

    __mro_entries__ = __call__

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()


def guard(forbidden: Sequence[str], is_teams: Callable[[str], bool]) -> None:
    """Hand traps to the team's files in place of what is forbidden. Libraries go on using it."""
    packages = {name.partition(".")[0] for name in forbidden}
    loaded = 0
    by_id: dict[int, str] = {}
    """For the same function under another name."""

    class Guarded(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            if name.startswith("__") or not callable(value) or not is_teams(_caller()):
                return value
            entry = by_id.get(id(value)) or covering(f"{self.__name__}.{name}", forbidden)
            return _Trap(entry) if entry else value

    def guard_loaded() -> None:
        nonlocal loaded
        loaded = len(sys.modules)
        for name, module in list(sys.modules.items()):
            if type(module) is ModuleType and name.partition(".")[0] in packages:
                module.__class__ = Guarded
        for entry in forbidden:
            parent, _, last = entry.rpartition(".")
            if callable(value := getattr(sys.modules.get(parent), "__dict__", {}).get(last)):
                by_id[id(value)] = entry

    def guarding(load: Callable[..., Any]) -> Callable[..., Any]:
        def load_and_guard(*arguments: Any, **options: Any) -> Any:
            module = load(*arguments, **options)
            # SciPy loads its parts on first use, by `import_module`.
            if len(sys.modules) != loaded and (load is by_name or is_teams(_caller())):
                guard_loaded()
            return module

        return load_and_guard

    if forbidden:
        by_name = importlib.import_module
        builtins.__import__, importlib.import_module = guarding(builtins.__import__), guarding(by_name)
        guard_loaded()


def _caller() -> str:
    """Return the file from which the calling function was called."""
    return sys._getframe(2).f_code.co_filename
