"""What scoring a class costs in each metric: every team's score, interval and two comparisons.

The figures are CPU seconds, without reading the files. The memory is the most that one team's estimate takes
beyond its predictions.
"""

import argparse
import time
import tracemalloc

import numpy as np

from grader import Metric, Schema, metrics
from grader.scoring.scorer import Scorer


def task(metric: Metric, rows: int) -> tuple[Scorer, np.ndarray, np.ndarray]:
    """Return a scorer for two classes, one value or short texts, and the predictions of two teams."""
    rng = np.random.default_rng(0)
    truth = rng.random(rows)
    arrays = [truth, *((truth + rng.random(rows)) / 2 for _ in range(2))]
    if metric.takes in ("labels", "probabilities"):
        rounded = len(arrays) if metric.takes == "labels" else 1
        arrays[:rounded] = [each.round().astype(int) for each in arrays[:rounded]]
    elif metric.takes != "values":
        words = np.array([f"item{n} item{n + 1} item{n + 2}" for n in range(20)], object)
        arrays = [words[(20 * each).astype(int)] for each in arrays]
    return Scorer(metric, Schema(str(metric.takes), rows, classes=(0, 1)), arrays[0]), arrays[1], arrays[2]


def cost(metric: Metric, rows: int, teams: int) -> tuple[float, float]:
    """Return the seconds and the megabytes."""
    scorer, baseline, predictions = task(metric, rows)
    other, start = scorer.estimate(baseline), time.process_time()
    for _ in range(teams):
        estimate = scorer.estimate(predictions)
        for _ in range(2):
            scorer.compare(estimate, other)
    seconds = time.process_time() - start
    tracemalloc.start()
    scorer.estimate(predictions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--teams", type=int, default=20)
    options = parser.parse_args()
    print("| Metric | Seconds | MB |\n|---|---|---|")
    for metric in *metrics.BUILT_IN.values(), metrics.map_at(3), metrics.ndcg_at(3):
        if metric.resample:
            seconds, megabytes = cost(metric, options.rows, options.teams)
            print(f"| `{metric.name}` | {seconds:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
