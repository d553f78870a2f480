import json
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from grader import Challenge, Dataset, File, GraderError, Layout, Seeds, metrics
from grader.authoring.draft import prepare
from grader.predictions.reader import read_predictions
from grader.reference import KNNClassifier
from grader.registry import Registry

HIDDEN_WEIGHTS = (0.31337, -1.0, 0.5, 0.0)
CUT = 0.25


def hidden_rule(X):
    return X @ np.array(HIDDEN_WEIGHTS)


def loader(shape=lambda X: X, label=lambda y: (y > 0).astype(int), **options):
    def load(seeds):
        X = seeds.rng("sample").normal(size=(120, 4))
        return Dataset.split(shape(X), label(hidden_rule(X)), seeds, test_share=0.3, **options)

    return load


def as_lists(seeds):
    data = loader()(seeds)
    return Dataset(*(part.tolist() for part in (data.X_train, data.y_train, data.X_test, data.y_test)))


def unlabelled(truth):
    def load(seeds):
        X = seeds.rng("sample").normal(size=(60, 3))
        return Dataset(None, None, X, truth(X))

    return load


def mixed(X):
    """With all that a careless `read_csv` would change."""
    country = np.where(X[:, 1] > 0, "NA", "DE")
    code = np.where(X[:, 2] > 0, "007", "7")
    return pd.DataFrame(
        {"id": [f"{n:04}" for n in range(len(X))], "it's": X[:, 0], "in": country, "code": code}
    )


def three_classes(y):
    return np.array(["NA", "01", "high"])[np.digitize(y, [-0.5, 0.5])]


def above(values):
    return (values > CUT).astype(int)


def by_column(X_train, y_train, X_test, column=0):
    return above(-X_test[:, column])


class Mean(BaseEstimator):
    def __init__(self, shift=0.0):
        self.shift = shift

    def fit(self, X, y):
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return self.mean_ + self.shift * above(X[:, 0])


ENCODED = make_pipeline(
    make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include=np.number)), (OneHotEncoder(), ["in", "code"])
    ),
    LogisticRegression(C=3),
)
CASES = {
    "estimator": (loader(), KNNClassifier(k=3), metrics.accuracy, {}),
    "function": (loader(), by_column, metrics.f1, {}),
    "partial": (loader(), partial(by_column, column=1), metrics.f1, {}),
    "lambda": (loader(), lambda X, y, X_test: above(X_test[:, 1]), metrics.accuracy, {}),
    "own estimator": (loader(label=np.array), Mean(shift=2), metrics.rmse, {}),
    "function in a pipeline": (
        loader(label=np.array),
        make_pipeline(FunctionTransformer(np.tanh), FunctionTransformer(above), Ridge()),
        metrics.mae,
        {},
    ),
    "placeholder": (loader(), by_column, metrics.f1, {"layout": Layout(target_first=True, placeholder=2)}),
    "images": (
        loader(lambda X: X.reshape(-1, 2, 2), three_classes),
        KNNClassifier(k=1),
        metrics.accuracy,
        {"layout": Layout("a.npy", "b.npy", "labels.csv")},
    ),
    "text and ids": (loader(mixed, three_classes, id_column="id"), ENCODED, metrics.log_loss, {}),
    "first class positive": (loader(), LogisticRegression(), metrics.roc_auc, {"classes": [1, 0]}),
    "two outputs": (loader(label=lambda y: np.column_stack([y, y**2])), Ridge(), metrics.rmse, {}),
    "unseeded": (
        loader(label=np.array),
        make_pipeline(StandardScaler(), RandomForestRegressor(3)),
        metrics.rmse,
        {},
    ),
    "a column of labels": (loader(label=lambda y: y[:, None]), Ridge(), metrics.rmse, {}),
    "lists": (as_lists, LogisticRegression(), metrics.accuracy, {}),
    "clusters": (
        unlabelled(lambda X: X[:, 0] > 0),
        KMeans(2, random_state=0),
        metrics.adjusted_rand,
        {"margin": 0.1},
    ),
    "coordinates": (unlabelled(lambda X: X[:, :2]), PCA(2), metrics.rmse, {}),
}


def draft_of(load, reference, metric=metrics.accuracy, **fields):
    return prepare(Challenge("sample", load, reference, metric, **fields), Seeds(b"notebook"), Registry())


def cells_of(draft):
    notebook = nbformat.reads(draft.files["baseline.ipynb"].decode(), as_version=4)
    nbformat.validate(notebook)
    return [(cell.cell_type, cell.source) for cell in notebook.cells]


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(draft):
        monkeypatch.chdir(tmp_path)
        for name, content in draft.files.items():
            Path(name).write_bytes(content)
        exec(
            "\n".join(source for kind, source in cells_of(draft) if kind == "code"), {"__name__": "__main__"}
        )
        return read_predictions(File.on_disk(Path("predictions.csv")), draft.schema)[0]

    return run


@pytest.mark.parametrize("case", CASES)
def test_the_notebook_writes_the_predict_baseline(case, run):
    *parts, fields = CASES[case]
    draft = draft_of(*parts, **fields)
    np.testing.assert_allclose(run(draft), draft.baseline_predictions, rtol=1e-9, atol=1e-12)
    assert b"hidden_rule" not in draft.files["baseline.ipynb"]
    assert draft_of(*parts, **fields).files["baseline.ipynb"] == draft.files["baseline.ipynb"]


def uses_the_rule(X_train, y_train, X_test):
    return above(hidden_rule(X_test))


def uses_the_weights(X_train, y_train, X_test):
    return above(X_test[:, 0] * HIDDEN_WEIGHTS[0])


def holding(answers):
    return lambda X_train, y_train, X_test: answers


@pytest.mark.parametrize(
    "reference",
    [
        uses_the_rule,
        uses_the_weights,
        make_pipeline(FunctionTransformer(hidden_rule), FunctionTransformer(np.vstack), LogisticRegression()),
        holding(np.arange(36) % 2),
    ],
)
def test_what_makes_the_data_is_never_shown(reference, run):
    draft = draft_of(loader(), reference)
    text = draft.files["baseline.ipynb"].decode()
    assert "is not part of this handout" in text
    assert not any(word in text for word in ("0.31337", "hidden_rule", "HIDDEN", "answers"))
    assert len(run(draft)) == 36


def test_a_lambda_is_shown_without_its_neighbour():
    load, solve = lambda seeds: loader()(seeds.child("a hidden purpose")), lambda X, y, T: above(T[:, 0])
    text = draft_of(load, solve).files["baseline.ipynb"].decode()
    assert "lambda X, y, T: above(T[:, 0])" in text
    assert "hidden purpose" not in text


def test_percent_cells(tmp_path):
    script = "import os\r\n# %% [markdown]\r\n# # Größe\r\n#\r\n# $x$\r\n\r\n"
    script += "# %% Fit\r\n# kept\r\nx = 1\r\n# %%\r\n"
    (tmp_path / "lesson.py").write_bytes(script.encode("utf-8-sig"))
    draft = draft_of(loader(), by_column, notebook=tmp_path / "lesson.py")
    assert cells_of(draft) == [
        ("code", "import os"),
        ("markdown", "# Größe\n\n$x$"),
        ("code", "# kept\nx = 1"),
    ]
    assert json.loads(draft.files["baseline.ipynb"])["metadata"]["kernelspec"]["name"] == "python3"


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ({"metric": "accuracy"}, "must be a Metric"),
        ({"reference": Ridge}, r"Write Ridge\(\)"),
        ({"notebook": Path("mine.ipynb")}, "as a .py file"),
        ({"notebook": "mine.py"}, "taken as text"),
        ({"task": "task.md"}, "taken as text"),
    ],
)
def test_an_authors_slip_is_named(slip, words):
    with pytest.raises(TypeError, match=words):
        Challenge(**{"name": "a", "load": loader(), "reference": Ridge(), "metric": metrics.rmse} | slip)


def test_the_order_of_train_test_split_is_refused():
    def load(seeds):
        data = loader()(seeds)
        return Dataset(data.X_train, data.X_test, data.y_train, data.y_test)

    with pytest.raises(GraderError, match="X_train, y_train, X_test, y_test, in this order"):
        draft_of(load, LogisticRegression())
