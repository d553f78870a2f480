"""Gross slips that honest teams make, for each kind of prediction. Each spoils a good model's predictions."""

from collections.abc import Callable

import numpy as np

from grader import Schema

Slip = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def slips(schema: Schema) -> dict[str, Slip]:
    last, rows = len(schema.classes) - 1, np.arange(schema.rows)
    of_any_kind: dict[str, Slip] = {
        "shuffled rows": lambda good, rng: rng.permutation(good),
        "sorted rows": lambda good, rng: np.sort(good, axis=0),
        "one answer, but for three rows": lambda good, rng: good[np.where(rows < 3, rows, 3)],
    }
    by_kind: dict[str, dict[str, Slip]] = {
        "labels": {
            "swapped labels": lambda good, rng: last - good,
            "labels off by one": lambda good, rng: (good + 1) % (last + 1),
            "never the first label": lambda good, rng: np.maximum(good, rows > 2),
            "swapped in half of the rows": lambda good, rng: np.where(rows % 2, good, last - good),
            "random labels": lambda good, rng: rng.integers(last + 1, size=len(good)),
        },
        "groups": {
            "a cluster per point": lambda good, rng: rows,
            "a cluster per two points": lambda good, rng: rows // 2,
            "a cluster per point of one group": lambda good, rng: np.where(good, good, good.max() + 1 + rows),
            "each cluster in ten pieces": lambda good, rng: 10 * good + rows % 10,
            "random clusters": lambda good, rng: rng.integers(20, size=len(good)),
        },
        "values": {
            "Fahrenheit": lambda good, rng: 1.8 * good + 32,
            "kelvin": lambda good, rng: good + 273.15,
            "the wrong sign": lambda good, rng: -good,
            "still standardised": lambda good, rng: (good - good.mean()) / good.std(),
            "one wild value": lambda good, rng: (good.T + 1e9 * (rows == 7)).T,
        },
        "probabilities": {
            "the other class's probability": lambda good, rng: 1 - good if last == 1 else good[:, ::-1],
            "nearly even chances": lambda good, rng: 0.99 / (last + 1) + 0.01 * good,
        },
    }
    if schema.kind == "values" and schema.width > 1:
        # Moving or scaling an embedding is no slip.
        by_kind["values"] = {
            "one coordinate twice": lambda good, rng: good[:, [0, 0]],
            "one wild point": by_kind["values"]["one wild value"],
        }
    return of_any_kind | by_kind[schema.kind]
