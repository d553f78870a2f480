from dataclasses import replace

import numpy as np
import pytest
from markupsafe import Markup

from grader import Bars, Challenge, Dataset, Layout, Schema, metrics
from grader.model.handout import Manifest
from grader.model.results import MetricInfo
from grader.model.settings import Rules
from grader.points.scheme import scheme_of
from grader.registry import Registry
from grader.reports.readme import render_readme

DATA = Dataset(np.zeros((1200, 5, 5)), np.zeros(1200), np.zeros((30, 5, 5)), None)
CHALLENGE = Challenge(
    "toy",
    lambda seeds: DATA,
    None,
    metrics.rmse,
    task="Predict $y$.",
    pictures=lambda data: [Bars("Sizes", ["train"], [len(data.X_train)])],
)
MANIFEST = Manifest(
    challenge="toy",
    title="A <toy>",
    release="0123",
    metric=MetricInfo("rmse", False),
    builtin_metric=True,
    baseline=1.88123456789,
    pass_mark=1.84123456789,
    layout=Layout("train.npy", "test.npy", "labels.csv"),
    schema=Schema("values", 30),
    files={},
)


def readme(rules=None, **changes):
    manifest = replace(MANIFEST, **changes)
    scheme = scheme_of(rules or Rules(), manifest, ["q1"] * len(manifest.files), None, Registry())
    page = render_readme(CHALLENGE, DATA, manifest, scheme)
    return Markup(page.split("<body>")[1]).striptags()


def test_it_tells_a_team_all_it_needs():
    rules = Rules(deadline="2027-04-16T18:00:00+02:00", comments={"Owls": "Private."})
    page = readme(rules, max_team_size=3, require=("code",))
    for part in (
        *(
            "A <toy>",
            "below 1.84123456789",
            "Predict y.",
            "Sizes",
            "1,200 rows of 5 × 5 values",
            "labels.csv",
        ),
        *("2027-04-16 18:00:00 UTC+02:00", "at most 3 members", "not run. required", "grade validate --pack"),
    ):
        assert part in page
    assert "Owls" not in page


def test_the_quiz_is_mentioned_only_where_there_is_one():
    assert "quiz" not in readme()
    assert "You get 100 for beating the pass mark" in readme()
    page = readme(files={"quiz.json": ""})
    assert "grade quiz" in page
    assert "You get 70 for beating the pass mark" in page
    assert "In proportion to your marks" in page


@pytest.mark.parametrize(
    ("schema", "sentence"),
    [
        (Schema("labels", 9, classes=(0, 1), class_names=("happy", "sad")), "one label: 0 (happy), 1 (sad)."),
        (Schema("probabilities", 9, classes=("no", "yes")), "the probability of the class yes."),
        (Schema("probabilities", 9, classes=(1, 2, 3)), "in the order 1, 2, 3."),
        (Schema("groups", 9), "the row's group"),
        (Schema("values", 9, width=2, low=0), "2 numbers, at least 0."),
        (Schema("values", 9, id_column="Id"), "the column “Id”"),
    ],
)
def test_it_says_what_a_prediction_is(schema, sentence):
    assert sentence in readme(schema=schema)
