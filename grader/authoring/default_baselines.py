"""The baselines that a table challenge can name. The handout's notebook shows this source."""

from typing import Any

import numpy as np


def as_numbers(X_train: Any, X_test: Any) -> tuple[Any, Any]:
    """Fill the gaps in numbers and standardise them. Give each frequent text a column of 0 and 1."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = list(X_train.select_dtypes("number"))
    texts = [name for name in X_train if name not in numbers]
    scale = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    spell = OneHotEncoder(min_frequency=5, max_categories=30, handle_unknown="infrequent_if_exist")
    columns = make_column_transformer((scale, numbers), (spell, texts), sparse_threshold=0)
    train, test = (rows.fillna(dict.fromkeys(texts, "")) for rows in (X_train, X_test))
    return columns.fit_transform(train), columns.transform(test)


def regress(X_train: Any, y_train: Any, X_test: Any, model: Any) -> Any:
    train, test = as_numbers(X_train, X_test)
    return model().fit(train, y_train).predict(test)


def classify(X_train: Any, y_train: Any, X_test: Any, model: Any, class_weight: Any = None) -> Any:
    train, test = as_numbers(X_train, X_test)
    return model().set_params(class_weight=class_weight).fit(train, y_train).predict(test)


def chances(X_train: Any, y_train: Any, X_test: Any, model: Any, classes: Any) -> Any:
    """A column of probabilities for each of the classes."""
    train, test = as_numbers(X_train, X_test)
    fitted = model().fit(train, y_train)
    known = dict(zip(fitted.classes_, fitted.predict_proba(test).T, strict=True))
    return np.column_stack([known.get(label, np.zeros(len(test))) for label in classes])


def ridge_regression() -> Any:
    from sklearn.linear_model import RidgeCV

    return RidgeCV(alphas=np.logspace(-2, 4, 7))


def logistic_regression() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


def regression_stump() -> Any:
    from sklearn.tree import DecisionTreeRegressor

    return DecisionTreeRegressor(max_depth=1, random_state=0)


def decision_stump() -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(max_depth=1, random_state=0)


def regression_forest() -> Any:
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(min_samples_leaf=3, random_state=0)


def decision_forest() -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(min_samples_leaf=3, random_state=0)


MODELS = {
    "stump": (regression_stump, decision_stump),
    "linear": (ridge_regression, logistic_regression),
    "forest": (regression_forest, decision_forest),
}
"""For values and for classes, from weak to strong."""
