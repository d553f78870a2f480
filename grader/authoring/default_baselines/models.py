"""The scikit-learn model behind each name of a baseline, set to suit the features."""

from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from .features import Features
from .recipe import Step
from .shown.learning import TunedLogisticRegression

ALPHAS = [0.01, 0.1, 1, 10, 100, 1000, 10_000]
FOREST_BYTES = 250_000_000


def regressor(name: str, features: Features, targets: int) -> Step:
    if not features.parts:
        return Step("model", DummyRegressor)
    if name == "stump":
        return Step("model", DecisionTreeRegressor, max_depth=1, random_state=0)
    if name == "forest":
        fewer = {"max_features": "sqrt"} if features.is_wide else {}
        return Step("model", RandomForestRegressor, **_forest(features, targets), **fewer)
    if not features.is_wide:
        return Step("model", RidgeCV, alphas=ALPHAS)
    # Leaving out one row at a time takes a dense matrix of as many columns squared, or of as many rows.
    return Step("model", RidgeCV, alphas=[*ALPHAS[1:], 100_000], cv=3)


def classifier(name: str, features: Features, classes: int, *, balanced: bool = False) -> Step:
    weights = {"class_weight": "balanced"} if balanced else {}
    if not features.parts:
        return Step("model", DummyClassifier)
    if name == "stump":
        return Step("model", DecisionTreeClassifier, max_depth=1, random_state=0, **weights)
    if name == "forest":
        return Step("model", RandomForestClassifier, **_forest(features, classes), **weights)
    if features.is_wide:
        return Step("model", TunedLogisticRegression, max_iter=300, **weights)
    return Step("model", LogisticRegression, max_iter=1000, **weights)


def _forest(features: Features, outputs: int) -> dict[str, Any]:
    """Return a forest's settings. Its 100 trees have about 0.4 nodes for each row that they draw."""
    most_rows = int(FOREST_BYTES / (100 * 0.4 * (64 + 8 * outputs)))
    fewer = {"max_samples": round(most_rows, -2)} if features.rows > most_rows + 100 else {}
    return {"min_samples_leaf": 3, "random_state": 0} | fewer
