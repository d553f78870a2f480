"""The processor time and the memory of the default baselines on large made-up tasks, each in its own process.

python benchmarks/default_baselines.py [--model linear] [TASK ...]
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from grader import Challenge, Dataset, Metric, Seeds, metrics
from grader.authoring.attaching import among_files, attach_files
from grader.authoring.baseline import predict_baseline
from grader.authoring.default_baselines import MODELS, DefaultBaseline, with_recipes

SEEDS = Seeds(b"benchmark")
Task = tuple[Dataset, Metric]


def texts(rng: np.random.Generator, folder: Path) -> Task:
    """500,000 texts of 20 words."""
    vocabulary = np.array([f"w{number}" for number in range(100_000)], object)
    words = rng.zipf(1.2, (500_000, 20)) % len(vocabulary)
    labels = (words % 50 == 7).any(axis=1) ^ (rng.random(len(words)) < 0.1)
    table = pd.DataFrame({"text": [" ".join(vocabulary[row]) for row in words]})
    return Dataset.split(table, labels * 1, SEEDS), metrics.accuracy


def series(rng: np.random.Generator, folder: Path) -> Task:
    """3,000,000 rows: 3,000 series of 1,000 days."""
    day, shop, item = np.indices((1000, 30, 100)).reshape(3, -1)
    sales = rng.poisson(rng.gamma(2, 10, (7, 30, 100))[day % 7, shop, item]) * 1.0
    dates = pd.date_range("2020-01-01", periods=1000).astype(str)[day]
    table = pd.DataFrame({"date": dates, "shop": shop, "item": item})
    return Dataset.split(table, sales, SEEDS, times=day, test_share=0.1), metrics.rmsle


def pictures(rng: np.random.Generator, folder: Path) -> Task:
    """50,000 small JPEGs in colour, of ten classes."""
    labels, patterns = rng.integers(10, size=50_000), rng.integers(5, size=(10, 16, 16, 3))
    names = [f"{number}.jpg" for number in range(len(labels))]
    for name, label in zip(names, labels, strict=True):
        Image.fromarray(np.uint8(patterns[label] + rng.integers(100, size=(16, 16, 3)))).save(folder / name)
    dataset = Dataset.split(pd.DataFrame({"file": names}), labels, SEEDS, files=folder, file_column="file")
    return attach_files(dataset, SEEDS), metrics.accuracy


def picture_values(rng: np.random.Generator, folder: Path) -> Task:
    """The same pictures, with a value to predict."""
    dataset = pictures(rng, folder)[0]
    return replace(dataset, y_train=dataset.y_train * 1.0, y_test=dataset.y_test * 1.0), metrics.rmse


TASKS = {task.__name__: task for task in (texts, series, pictures, picture_values)}


def measure(name: str, model: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        dataset, metric = TASKS[name](np.random.default_rng(0), Path(folder))
        challenge = Challenge(name, lambda seeds: dataset, DefaultBaseline(model, metric), metric)
        with among_files(dataset):
            start = time.process_time()
            predictions = predict_baseline(with_recipes(challenge, dataset), dataset)
            seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    score = metric.score(dataset.y_test, predictions)
    return f"{name}: {seconds:.0f} s, {megabytes:.0f} MB with the data, {metric.name} {score:.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, default="linear")
    parser.add_argument("tasks", nargs="*", default=list(TASKS))
    arguments = parser.parse_args()
    for task in arguments.tasks:
        with ProcessPoolExecutor(1) as process:
            print(process.submit(measure, task, arguments.model).result(), flush=True)
