"""Runs a team's files as Python or Jupyter would, and reports how that ended."""

from __future__ import annotations

import atexit
import gc
import io
import json
import os
import random
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from . import paths, shims
from .step import Step


def main(orders: str) -> None:
    """Run the orders in a Python of their own, for a team's `validate --run` without a sandbox."""
    paths.install()
    shims.install()
    # As in a fork, where these are found loaded, and so can be seeded and adapted.
    imports = json.loads(Path(orders).read_bytes())["imports"]
    for name in "numpy", "pandas", "matplotlib", "matplotlib.pyplot":
        if name == "numpy" or name in imports:
            import_module(name)
    run(Path(orders))


def run(orders_file: Path) -> NoReturn:
    status, pid, scratch = 1, os.getpid(), orders_file.parent
    try:
        orders = json.loads(orders_file.read_bytes())
        work = scratch / orders["work"]
        _set_up_process(scratch, work, orders)
        failure = None
        files = {"place_file": scratch / orders["place"], "answer_file": scratch / orders["answer"]}
        for fields in orders["steps"]:
            failure = failure or _run_step(fields.pop("launcher"), Step(**fields, work=work, **files))
        status = 1 if failure else 0
        if os.getpid() == pid:  # A fork of the team's own can end up here too.
            report = {"failure": failure, "skipped": shims.skipped[:10], "redirected": paths.redirected[:10]}
            # A lone surrogate would make the whole report unreadable.
            (scratch / orders["report"]).write_bytes(
                json.dumps(report, ensure_ascii=False).encode(errors="replace")
            )
            if not failure:
                threading._shutdown()  # type: ignore[attr-defined]
                atexit._run_exitfuncs()
    except BaseException:
        traceback.print_exc()
    finally:
        _flush_files()
        os._exit(status)


def _set_up_process(scratch: Path, work: Path, orders: dict[str, Any]) -> None:
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE"), str(scratch / "home")))
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / ".tmp")))
    del os.environ["MPLCONFIGDIR"]
    tempfile.tempdir = None
    sys.dont_write_bytecode = True
    home = (work / orders["steps"][-1]["path"]).parent
    os.chdir(home)
    sys.path[:0] = [str(home)]
    # Last of all, since the team's editor or a path on its own computer made its helpers visible.
    sys.path += map(str, sorted({work, *(file.parent for file in work.rglob("*.py"))}))
    # The team's statistics.py comes before the library's, as in a fresh Python.
    for module in home.glob("*.py"):
        if module.stem not in shims.NEVER_SHADOWED:
            sys.modules.pop(module.stem, None)
    paths.activate(scratch, home, orders["data"], orders["copies"])
    shims.activate(orders["data"])
    # Fixed seeds make most unseeded code repeatable.
    random.seed(orders["seed"])
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(orders["seed"])


def _run_step(launcher: str, step: Step) -> dict[str, Any] | None:
    try:
        import_module(f"{__package__}.{launcher}").run(step)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            return _describe(error, step.work, step.path)
    finally:
        _flush_files()
    return None


def _describe(error: BaseException, work: Path, step: str) -> dict[str, Any]:
    """Name the innermost line that the team wrote."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    location = step
    for file, line in places:
        if file.startswith(f"{step}, cell "):
            location = f"{file}, line {line}"
        elif Path(file).is_relative_to(work):
            location = f"{Path(file).relative_to(work).as_posix()}:{line}"
    with suppress(Exception):
        ours = str(Path(__file__).parent)
        theirs = traceback.format_list([frame for frame in frames if not frame.filename.startswith(ours)])
        lines = ["Traceback (most recent call last):\n", *theirs]
        os.write(
            2, "".join(lines + traceback.format_exception_only(type(error), error)).encode(errors="replace")
        )
    return {
        "kind": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": str(error.msg if isinstance(error, SyntaxError) else error)[:500],
        "location": location,
        "module": error.name if isinstance(error, ModuleNotFoundError) else None,
    }


def _flush_files() -> None:
    """Flush every open file: `os._exit` would lose what the team wrote to one that it never closed."""
    for thing in *gc.get_objects(), sys.__stdout__, sys.__stderr__:
        if issubclass(type(thing), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with suppress(Exception):
                thing.flush()  # type: ignore[union-attr]
