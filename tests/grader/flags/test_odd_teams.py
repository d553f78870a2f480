"""A team with one gross slip gets nobody flagged, and hides no copy."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from grader import Schema, metrics

SLIPS = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "flags_odd.py"))["slips"]
ROWS = 1200


def labels(count):
    def model(rng, error):
        # All err mostly in the first class, which a slip may get wholly wrong.
        wrong = rng.random(ROWS) < error * np.where(truth, 0.1, count)
        return (truth + wrong) % count

    truth = np.minimum(np.arange(ROWS) % (count + 1), count - 1)
    return truth, model


def numbers(truth, right, clip=(None, None)):
    return truth, lambda rng, error: np.clip(right + rng.normal(0, 3 * error, right.shape), *clip)


PLACES, CLASSES = np.random.default_rng(0).normal(0, 4, (ROWS, 2)), np.arange(ROWS) % 3
KINDS = {
    "two labels": (metrics.accuracy, {"classes": (0, 1)}, *labels(2)),
    "five labels": (metrics.accuracy, {"classes": tuple(range(5))}, *labels(5)),
    "groups": (metrics.adjusted_rand, {}, *labels(6)),
    "values": (metrics.rmse, {}, *numbers(PLACES[:, 0], PLACES[:, 0])),
    "embedding": (replace(metrics.rmse, resample=False), {"width": 2}, *numbers(PLACES, PLACES)),
    "one chance": (metrics.roc_auc, {"classes": (0, 1)}, *numbers(CLASSES % 2, CLASSES % 2, (0, 1))),
    "three chances": (
        metrics.log_loss,
        {"classes": (0, 1, 2)},
        *numbers(CLASSES, np.eye(3)[CLASSES], (0, 1)),
    ),
}
CASES = {
    f"{kind}: {name}": (metric, schema, truth, model, slip)
    for kind, (metric, schema, truth, model) in KINDS.items()
    for name, slip in SLIPS(Schema(metric.takes, ROWS, **schema)).items()
}


@pytest.mark.parametrize("case", CASES)
def test_an_odd_team_changes_no_flag(flags_of, case):
    (metric, schema, truth, model, slip), rng = CASES[case], np.random.default_rng(1)
    teams = {f"t{number}": (model(rng, 0.05), None) for number in range(12)}
    teams |= {"copier": teams["t0"], "odd": (slip(model(rng, 0.05), rng), None)}
    assert set(flags_of(teams, truth, model(rng, 0.12), metric, **schema)) == {"t0", "copier"}


@pytest.mark.parametrize(
    "case",
    [
        "two labels: swapped labels",
        "five labels: labels off by one",
        "groups: a cluster per point",
        "values: Fahrenheit",
        "values: kelvin",
        "values: still standardised",
        "one chance: the other class's probability",
    ],
)
def test_the_same_slip_in_two_models_is_no_copy(flags_of, case):
    (metric, schema, truth, model, slip), rng = CASES[case], np.random.default_rng(2)
    teams = {f"t{number}": (model(rng, 0.05), None) for number in range(6)}
    teams |= {f"odd {number}": (slip(model(rng, 0.05), rng), None) for number in range(2)}
    assert flags_of(teams, truth, model(rng, 0.12), metric, **schema) == {}
