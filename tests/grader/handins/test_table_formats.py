"""Predictions in Parquet and JSON are found, and other JSON files are left alone."""

import io

import pandas as pd
import pytest

from grader import File
from grader.course.release import Release
from grader.handins.prediction_file import choose_predictions

OWN = pd.DataFrame({"target": [0, 1] * 200})
SETTINGS = File.of("config.json", b'{"depth": 3}')


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("ann.parquet", lambda to: OWN.to_parquet(to)),
        ("ann.jsonl", lambda to: OWN.to_json(to, orient="records", lines=True)),
        ("ann.json", lambda to: OWN.to_json(to, orient="records")),
        ("submission.json", lambda to: OWN.to_json(to)),
    ],
)
def test_the_predictions_are_found(toy, name, save):
    save(stream := io.BytesIO())
    part = choose_predictions([SETTINGS, File.of(name, stream.getvalue())], Release.open(toy, "toy").handout)
    assert part.value.tolist() == OWN.target.tolist()


def test_settings_are_no_broken_predictions(toy):
    (problem,) = choose_predictions([SETTINGS], Release.open(toy, "toy").handout).problems
    assert problem.message.startswith("No predictions were found.")
