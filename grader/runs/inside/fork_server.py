"""A Python that imports libraries once and forks for every job. It never reads a label or a hand-in."""

from __future__ import annotations

import gc
import io
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from . import confine, execute, forbidding, paths, shims

# Exact names: this process is not confined, and some modules run a program when they are imported.
# Nothing may be computed here either. After any OpenMP work, forks hang.
_PARTS = {
    "numpy": "random fft",
    "pandas": "io.formats.csvs",
    "scipy": "stats linalg optimize spatial signal ndimage interpolate special sparse fft cluster",
    "sklearn": "linear_model model_selection metrics preprocessing pipeline ensemble tree svm neighbors "
    "neural_network cluster decomposition manifold feature_selection naive_bayes discriminant_analysis "
    "compose impute mixture gaussian_process kernel_ridge",
    "matplotlib": "pyplot backends.backend_agg",
    "seaborn": "",
    "IPython": "",
    "grader": "reference",
}
PRELOADABLE = {*_PARTS, *(f"{top}.{part}" for top, parts in _PARTS.items() for part in parts.split())}
# What these load on first use, which nearly every job would pay for.
_COMPANIONS = {
    "numpy": ["numpy.random", "numpy.ma", "numpy.fft", "gzip", "bz2", "lzma"],
    "pandas": ["pandas.io.formats.csvs", "pandas.io.formats.string", "pandas.io.formats.html"],
    "sklearn": [
        f"narwhals.{part}" for part in ("_pandas_like.namespace", "_namespace", "stable.v2._namespace")
    ],
    "matplotlib.pyplot": ["matplotlib.backends.backend_agg"],
    "IPython": [f"{__package__}.notebook"],
}


def main(descriptor: str, *withheld: str) -> None:
    requests = socket.socket(fileno=int(descriptor))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()
    paths.install()
    shims.install()
    forbidding.withhold(withheld)
    tried: set[str] = set()
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 2**16, 3)
        if not message:
            os._exit(0)
        modules, launchers = json.loads(message)
        wanted = PRELOADABLE.intersection(modules) | {f"{__package__}.{name}" for name in launchers}
        for name in sorted(wanted - tried):
            tried.add(name)
            _preload(name)
        gc.freeze()
        if not os.fork():
            requests.close()
            _enter_and_wait(*descriptors)
        for each in descriptors:
            os.close(each)


def _preload(name: str) -> None:
    handler = signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # An import may wait for a program.
    with suppress(Exception):  # The job meets the same error, and reports it.
        for module in name, *_COMPANIONS.get(name, ()):
            import_module(module)
        if name == "sklearn":
            # Its first check of an input searches all installed packages for plugins.
            import_module("narwhals.stable.v2.dependencies").is_into_dataframe(object())
    signal.signal(signal.SIGCHLD, handler)


def _enter_and_wait(descriptor: int, namespaces: int, output: int) -> NoReturn:
    """Enter the sandbox and wait for the job. Only children get its process ids: the job cannot see us."""
    channel = socket.socket(fileno=descriptor)
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        terms = json.loads(channel.recv(2**20))
        confine.enter(namespaces)
        if not (job := os.fork()):
            _confine_and_run(channel, output, terms)
        os.close(output)
        _send(channel, status=os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]))
    except Exception as error:
        _send(channel, error=str(error))
    finally:
        os._exit(0)


def _confine_and_run(channel: socket.socket, output: int, terms: dict[str, Any]) -> NoReturn:
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    # The old streams believe that they can seek, which breaks `sys.stdout.reconfigure`.
    sys.stdout = sys.__stdout__ = _stream(1)  # type: ignore[misc]
    sys.stderr = sys.__stderr__ = _stream(2)  # type: ignore[misc]
    confine.restrict(bytes.fromhex(terms["filter"]), terms["memory"], terms["processes"])
    if terms["lent"]:
        sys.path.insert(0, terms["lent"])
        os.environ["PYTHONPATH"] = terms["lent"]
    descriptors = [int(name) for name in os.listdir("/proc/self/fd")]  # noqa: PTH208
    _send(channel, started=True)
    channel.close()
    os.closerange(3, max(descriptors) + 1)
    gc.enable()
    execute.run(Path(terms["orders"]))


def _stream(descriptor: int) -> io.TextIOWrapper[Any]:
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)


def _send(channel: socket.socket, **message: Any) -> None:
    channel.send(json.dumps(message).encode())
