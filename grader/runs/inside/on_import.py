"""Adapts a library when the code imports it, without importing one that the code does not use."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


def when_imported(name: str, adapt: Callable[[Any], object]) -> None:
    """Call `adapt` with the module: now if it is loaded, and otherwise as soon as it is."""
    if name in sys.modules:
        adapt(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Watch(name, adapt))


class _Watch:
    def __init__(self, name: str, adapt: Callable[[Any], object]) -> None:
        self._name, self._adapt = name, adapt

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != self._name or not (spec := PathFinder.find_spec(name, path)) or not spec.origin:
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_adapt(module: Any) -> None:
            load(module)
            self._adapt(module)

        loader.exec_module = load_and_adapt
        return spec
