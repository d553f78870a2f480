"""Times `--run` on challenge1 against running the same scripts one after another in fresh interpreters.

Usage: python benchmarks/reruns.py [--teams 20] [--repeats 3]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

CELLS = """\
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
# %%
train, test = pd.read_csv("data_train_db.csv"), pd.read_csv("data_test_db.csv")
# %%
model = make_pipeline(StandardScaler(), LogisticRegression(C={strength}))
model.fit(train.drop(columns="Running"), train["Running"])
# %%
np.savetxt("predictions.csv", model.predict(test.drop(columns="Running")))
"""


def as_notebook(script: str) -> str:
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [empty | {"source": source} for source in script.split("# %%\n")]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


class Bench:
    def __init__(self, root: Path, teams: int) -> None:
        self.root = root
        self.scripts = [CELLS.format(strength=(number + 1) / 10) for number in range(teams)]
        # Cached bytecode and one thread for both sides.
        self.variables = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self.variables.pop("PYTHONDONTWRITEBYTECODE", None)
        self.grade("init")
        self.grade("release", "challenge1")
        self.work = shutil.copytree(root / "handouts/challenge1", root / "work")

    def python(self, folder: Path, *arguments: str) -> None:
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, env=self.variables, check=True, stdout=subprocess.DEVNULL)

    def grade(self, *arguments: str) -> None:
        self.python(self.root, "-m", "grader", *arguments)

    def team(self, number: int) -> Path:
        folder = self.root / f"submissions/team{number}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def fresh_interpreters(self) -> None:
        for number, script in enumerate(self.scripts):
            self.python(self.work, "-c", script)
            (self.work / "predictions.csv").replace(self.team(number) / "predictions.csv")

    def hand_in(self, name: str, write: Callable[[str], str]) -> None:
        for number, script in enumerate(self.scripts):
            for old in self.team(number).glob("model.*"):
                old.unlink()
            (self.team(number) / name).write_text(write(script), encoding="utf-8")

    def plain(self) -> None:
        self.grade("challenge1", "submissions")

    def run_again(self) -> None:
        self.grade("challenge1", "submissions", "--run")
        teams = json.loads((self.root / "reports/challenge1/results.json").read_bytes())["teams"]
        if [team["run"]["outcome"] for team in teams] != ["reproduced"] * len(self.scripts):
            sys.exit("Not every hand-in was reproduced, so the time means nothing.")

    def run(self) -> None:
        shutil.rmtree(self.root / "private/runs", ignore_errors=True)
        self.run_again()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def seconds(label: str, work: Callable[[], None], repeats: int = options.repeats) -> float:
        times = []
        for _ in range(repeats):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        print(f"{label:32}{statistics.median(times):7.2f} s", flush=True)
        return statistics.median(times)

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.teams)
        bench.python(bench.work, "-c", bench.scripts[0])  # Warms the disk's cache.
        serial = seconds("fresh interpreters, one by one", bench.fresh_interpreters, 1)
        bench.hand_in("model.py", str)
        plain = seconds("grading without --run", bench.plain)
        scripts = seconds("--run, scripts", bench.run)
        again = seconds("--run, nothing changed", bench.run_again)
        bench.hand_in("model.ipynb", as_notebook)
        seconds("--run, notebooks", bench.run)
    print(f"--run is {serial / scripts:.1f} times as fast as fresh interpreters (target: 6, aim: 8).")
    print(f"Unchanged, it takes {again / plain:.2f} times as long as grading without it (target: 1.3).")


if __name__ == "__main__":
    main()
