"""Runs a team's files as Python or Jupyter would, and reports how that ended."""

from __future__ import annotations

import atexit
import gc
import io
import json
import os
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from . import children, failures, paths, seeds, shims
from .step import Step


def main(orders: str) -> None:
    """Run the orders in a Python of their own, for a team's `validate --run` without a sandbox."""
    paths.install()
    shims.install()
    run(Path(orders))


def run(orders_file: Path) -> NoReturn:
    status, pid, scratch = 1, os.getpid(), orders_file.parent
    try:
        orders = json.loads(orders_file.read_bytes())
        work = scratch / orders["work"]
        _set_up_process(scratch, work, orders)
        children.prepare(orders_file)
        failure = None
        files = {"place_file": scratch / orders["place"], "answer_file": scratch / orders["answer"]}
        for fields in orders["steps"]:
            launcher, step = fields.pop("launcher"), Step(**fields, seed=orders["seed"], work=work, **files)
            failure = failure or _run_step(launcher, step)
        status = 1 if failure else 0
        if os.getpid() == pid:  # A fork of the team's own can end up here too.
            if children.any_joined(orders_file):
                seeds.note(orders["seed"])  # Nothing is known of what they drew.
            report = {
                "failure": failure,
                "skipped": shims.skipped[:10],
                "redirected": paths.redirected[:10],
                "draws": seeds.draws(),
            }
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
    paths.activate(scratch, orders)
    shims.activate(orders["data"])
    sys.stdin = io.TextIOWrapper(io.BytesIO(b"\n" * 20), "utf-8")  # "Press Enter to close."
    seeds.activate(orders["seed"])


def _run_step(launcher: str, step: Step) -> dict[str, Any] | None:
    try:
        import_module(f"{__package__}.{launcher}").run(step)
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            return failures.describe(error, step.work, step.path)
    finally:
        _flush_files()
    return None


def _flush_files() -> None:
    """Flush every open file: `os._exit` would lose what the team wrote to one that it never closed."""
    for thing in *gc.get_objects(), sys.__stdout__, sys.__stderr__:
        if issubclass(type(thing), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with suppress(Exception):
                thing.flush()  # type: ignore[union-attr]
