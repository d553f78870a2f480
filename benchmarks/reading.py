"""How long the prediction reader takes beside np.loadtxt, and how it fares with 100 MB of junk.

python benchmarks/reading.py
"""

import io
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from grader import File, Refusal, Schema
from grader.predictions.reader import read_predictions

ROWS = 10_000


def milliseconds(job: Callable[[], object], repeats: int = 15) -> float:
    """The least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def compare(name: str, schema: Schema, array: np.ndarray, fmt: str = "%.18e", header: str = "") -> None:
    np.savetxt(saved := io.BytesIO(), array, fmt=fmt, delimiter=",", header=header, comments="")
    data = saved.getvalue()
    ours = milliseconds(lambda: read_predictions(File.of("p.csv", data), schema))
    numpy = milliseconds(lambda: np.loadtxt(io.BytesIO(data), delimiter=",", skiprows=1 if header else 0))
    print(f"{name:<28}{ours:7.1f} ms   np.loadtxt{numpy:6.1f} ms")


def refuse(file: File, schema: Schema) -> None:
    with suppress(Refusal):
        read_predictions(file, schema)
        raise SystemExit("Junk was accepted.")


def main() -> None:
    rng = np.random.default_rng(0)
    labels, ids = rng.integers(3, size=ROWS), np.arange(ROWS) + 1
    faces = Schema("labels", ROWS, "label", (0, 1, 2))
    with_ids = replace(faces, id_column="id", ids=tuple(map(str, ids)))
    compare("savetxt labels", faces, labels)
    compare("savetxt values", Schema("values", ROWS), rng.normal(size=ROWS))
    compare("id,label", with_ids, np.c_[ids, labels], "%d", "id,label")
    compare("id,label shuffled", with_ids, rng.permutation(np.c_[ids, labels]), "%d", "id,label")
    compare("pandas index (no shortcut)", faces, np.c_[ids - 1, labels], "%d", ",0")

    table = replace(faces, test_columns=("height", "weight", "label"))
    units = {
        "noise": rng.bytes(1000),
        "lines": b"1\n",
        "cells": b"1,",
        "one word": b"x",
        "prose": b"word, " * 300 + b"\n",
    }
    for name, unit in units.items():
        for lead in (b"", b"height,weight,label\n"):
            job = partial(refuse, File.of("p.csv", lead + unit * (99_000_000 // len(unit))), table)
            spent = milliseconds(job, 1)
            tracemalloc.start()
            job()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(
                f"{name + ' below a header' * bool(lead):<28}{spent:7.1f} ms   {peak:.0f} MB besides the file"
            )


if __name__ == "__main__":
    main()
