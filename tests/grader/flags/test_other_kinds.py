"""Copies are found, and honest teams left alone, where a prediction is several labels, a list or a text."""

import numpy as np
import pytest

from grader import metrics

ROWS = 1200
TAGS = np.random.default_rng(0).integers(2, size=(ROWS, 3))
WORDS = np.array([f"w{row % 400}" for row in range(ROWS)], object)
SEVERAL = {"classes": (0, 1), "width": 3, "targets": ("a", "b", "c")}


def flipped(labels, share, rng):
    return np.where(rng.random(labels.shape) < share, 1 - labels, labels)


def blurred(chances, size, rng):
    return np.clip(chances + rng.normal(0, size, chances.shape), 0, 1)


def reworded(words, share, rng):
    return np.where(rng.random(ROWS) < share, "x " + words, words)


@pytest.mark.parametrize(
    ("kind", "metric", "truth", "spoil", "schema"),
    [
        ("yes/no labels", metrics.f1_micro, TAGS, flipped, SEVERAL),
        ("yes/no probabilities", metrics.roc_auc, TAGS, blurred, SEVERAL),
        ("values", metrics.rmse, TAGS * 1.0, blurred, SEVERAL | {"classes": ()}),
        ("text", metrics.exact_match, WORDS, reworded, {}),
        ("rankings", metrics.map_at(3), WORDS, reworded, {}),
    ],
)
def test_only_the_copy_and_its_source_are_flagged(flags_of, kind, metric, truth, spoil, schema):
    rng = np.random.default_rng(1)
    teams = {f"team {number}": (spoil(truth, 0.2, rng), None) for number in range(7)}
    teams["copier"] = spoil(teams["team 0"][0], 0.01, rng), None
    flags = flags_of(teams, truth, spoil(truth, 0.4, rng), metric, kind=kind, **schema)
    assert set(flags) == {"team 0", "copier"}
