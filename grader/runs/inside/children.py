"""Makes the Pythons that the code starts, such as a pool's workers, behave as the first one does."""

from __future__ import annotations

import itertools
import json
import os
import re
import sys
import types
import zlib
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from . import paths, seeds, shims
from .on_import import when_imported

_NUMBERS = ".children"
"""A folder with a mark for each Python that has joined the run."""


def prepare(orders_file: Path) -> None:
    """Have every Python that is started from here call `join_run`."""
    search_path = str(Path(__file__).with_name("startup")), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    os.environ["GRADER_ORDERS"] = str(orders_file)
    when_imported("multiprocessing.spawn", _adapt_spawning)
    if sys.platform == "linux":
        when_imported("multiprocessing.context", _fork_by_default)


def join_run(orders_file: Path) -> None:
    orders = json.loads(orders_file.read_bytes())
    # Workers of one pool are alike, and must not all draw the same random numbers.
    kind = zlib.crc32(ascii([re.sub(r"\d", "", Path(word).name) for word in sys.argv]).encode())
    for number in itertools.count():
        with suppress(FileExistsError):
            (orders_file.with_name(_NUMBERS) / f"{kind}-{number}").mkdir(parents=True)
            break
    seeds.activate(zlib.crc32(f"{orders['seed']} {kind} {number}".encode()))
    paths.install()
    paths.activate(orders_file.parent, orders)
    shims.install()
    shims.activate(orders["data"])


def any_joined(orders_file: Path) -> bool:
    return orders_file.with_name(_NUMBERS).exists()


def _fork_by_default(context: Any) -> None:
    """Keep what Linux did before Python 3.14, which code that was written on Colab or Kaggle counts on."""
    context._default_context._default_context = context._concrete_contexts["fork"]


def _adapt_spawning(spawn: Any) -> None:
    """Keep a spawned process from running the program again, unless it is a script that expects that."""
    prepare_child = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        data = prepare_child(name)
        main = Path(data.get("init_main_from_path", ""))
        if main.suffix and not (main.suffix == ".py" and b"__main__" in main.read_bytes()):
            del data["init_main_from_path"]
            spawn.reduction.ForkingPickler.reducer_override = _by_value
        return data

    spawn.get_preparation_data = get_preparation_data


def _by_value(pickler: Any, thing: Any) -> Any:
    """Send the program's own functions and classes whole, since the other process cannot import them."""
    if not isinstance(thing, (types.FunctionType, type)) or thing.__module__ != "__main__":
        return NotImplemented
    cloudpickle = import_module("cloudpickle")
    return cloudpickle.loads, (cloudpickle.dumps(thing),)
