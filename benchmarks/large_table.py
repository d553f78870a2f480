"""Times each command on a challenge with five million training rows and as many test rows.

python benchmarks/large_table.py [ROWS] [FOLDER]
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

TABLES = "--train train.csv --test test.csv --solution solution.csv --id id --target fare --metric rmse"
STEPS = [
    ("new", f"new rides {TABLES}", 0),
    ("check --no-notebook", "check rides --no-notebook", 0),
    ("release", "release rides", 0),
    ("check, after the release", "check rides --no-notebook", 0),
    ("validate", "validate class/ann --handout handouts/rides", 0),
    ("validate, one wrong id", "validate wrong --handout handouts/rides", 1),
    ("validate, 100 MB of junk", "validate junk --handout handouts/rides", 1),
    ("grade one team", "rides class", 0),
]


def write_tables(rows: int) -> None:
    rng = np.random.default_rng(0)
    inputs = {f"x{number}": rng.normal(size=2 * rows).round(5) for number in range(1, 6)}
    inputs["zone"] = rng.choice(["north", "south", "east", "west"], 2 * rows)
    rule = inputs["x1"] + inputs["x2"] * inputs["x3"]
    ids = np.char.add("r", rng.permutation(2 * rows).astype(str))
    table = pa.table({"id": ids, "fare": (rule + rng.normal(size=2 * rows)).round(2)} | inputs)
    shuffled = rng.permutation(rows) + rows
    wrong = pa.table({"id": np.append(ids[shuffled[:-1]], "r"), "fare": rule[shuffled]})
    for path, part in {
        "train.csv": table[:rows],
        "test.csv": table[rows:].drop_columns("fare"),
        "solution.csv": table.select(["id", "fare"]).take(shuffled),
        "class/ann/predictions.csv": pa.table({"id": ids[shuffled], "fare": rule[shuffled]}),
        "wrong/predictions.csv": wrong,
    }.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        csv.write_csv(part, path, csv.WriteOptions(quoting_style="none"))
    Path("junk").mkdir()
    Path("junk/predictions.csv").write_bytes(b"0.5\n" * 25_000_000)


def measure(arguments: str, expected_status: int) -> str:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "grader", *arguments.split()], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_status:
        raise SystemExit(f"`grade {arguments}` did not end with status {expected_status}.")
    seconds, processor = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{seconds:.0f} | {processor:.0f} | {usage.ru_maxrss / 1e6:.1f}"


def main(rows: int, folder: str) -> None:
    os.chdir(folder)
    measure("init", 0)
    # In a process of its own, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_tables, rows).result()
    print("| Command | Seconds | Of the processor | Peak GB |\n|---|---|---|---|")
    for name, arguments, status in STEPS:
        print(f"| {name} | {measure(arguments, status)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000, sys.argv[2] if sys.argv[2:] else scratch)
