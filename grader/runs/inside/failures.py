"""Describes the error that ended a program, in the fields of `Failure`."""

from __future__ import annotations

import os
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

_OURS = str(Path(__file__).parent)


class Failed(Exception):
    """Raised by a launcher that has described the error itself."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields


def describe(error: BaseException, work: Path, step: str) -> dict[str, Any]:
    """Print the traceback, and return the error with the innermost line that the team wrote."""
    if isinstance(error, Failed):
        return error.fields
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    location, lines, depth = step, [], 0
    for position, (file, line) in enumerate(places, 1):
        if file.startswith(f"{step}, cell "):
            location = f"{file}, line {line}"
        elif Path(file).is_relative_to(work):
            location = f"{Path(file).relative_to(work).as_posix()}:{line}"
        else:
            continue
        lines.append(line)
        depth = position
    library = None
    with suppress(Exception):
        theirs = traceback.format_list([frame for frame in frames if not frame.filename.startswith(_OURS)])
        told = ["Traceback (most recent call last):\n", *theirs]
        told += traceback.format_exception_only(type(error), error)
        os.write(2, "".join(told).encode(errors="replace"))
        library = _library_behind(error, depth)
    return {
        "kind": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": str(error.msg if isinstance(error, SyntaxError) else error)[:500],
        "location": location,
        "module": error.name if isinstance(error, ModuleNotFoundError) else None,
        "line": (lines and lines[0]) or 1,
        "library": library,
    }


def _library_behind(error: BaseException, depth: int) -> tuple[str, str] | None:
    """Return the library that refused the team's call, and its version. Its frames start at `depth`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = [frame.f_globals.get("__name__") for frame in frames[depth:]]
    if isinstance(error, ImportError):
        modules.append(error.name)
    elif isinstance(error, AttributeError):
        owner = getattr(error, "obj", None)
        modules += (
            type(owner).__module__,
            getattr(owner, "__module__", None),
            getattr(owner, "__name__", None),
        )
    elif isinstance(error, TypeError) and (called := re.match(r"(\w+)[\w.]*\(\) ", str(error))):
        # A wrong argument is refused before the function has a frame. Only the message names it.
        named = (getattr(module, "__dict__", {}).get(called[1]) for module in list(sys.modules.values()))
        modules += (getattr(thing, "__module__", None) for thing in named)
    for name in (str(module).partition(".")[0] for module in modules):
        found = getattr(sys.modules.get(name), "__dict__", {})
        if "__version__" in found and "-packages" in str(found.get("__file__")):
            return name, str(found["__version__"])
    return None
