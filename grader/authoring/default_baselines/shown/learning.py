"""From features and labels to predictions."""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight


class TunedLogisticRegression(LogisticRegression):
    """Logistic regression with the penalty that does best on a held-out third of each class."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> BaseEstimator:
        held_out = pd.Series(y).groupby(y).cumcount().to_numpy() % 3 == 2
        if held_out.any():
            weights = compute_sample_weight(self.class_weight, y[held_out])
            losses: dict[float, float] = {}
            for C in 0.0001, 0.001, 0.01, 0.1, 1, 10, 100:
                self.C = C
                chances = super().fit(X[~held_out], y[~held_out]).predict_proba(X[held_out])
                losses[C] = log_loss(y[held_out], chances, sample_weight=weights, labels=self.classes_)
                if losses[C] > 1.02 * min(losses.values()):
                    break  # It has begun to overfit.
            self.C = min(losses, key=lambda C: losses[C])
        return super().fit(X, y)


def fit_and_predict(model: BaseEstimator, features: tuple, y_train: np.ndarray) -> np.ndarray:
    """Learn from the training rows' features, and predict from those of the test rows."""
    train, test = features
    return model.fit(train, y_train).predict(test)


def class_chances(model: BaseEstimator, features: tuple, y_train: np.ndarray, classes: list) -> np.ndarray:
    """Learn from the training rows, and return for each test row the probability of each class."""
    train, test = features
    chances = pd.DataFrame(model.fit(train, y_train).predict_proba(test), columns=model.classes_)
    return chances.reindex(columns=classes, fill_value=0.0).to_numpy()


def yes_chances(model: BaseEstimator, features: tuple, y_train: np.ndarray) -> np.ndarray:
    """Learn each yes/no label on its own, and return for each test row the probability of each yes."""
    train, test = features
    columns = []
    for labels in y_train.T:
        if labels.min() == labels.max():
            columns.append(np.full(test.shape[0], float(labels[0])))
        else:
            columns.append(model.fit(train, labels).predict_proba(test)[:, 1])
    return np.column_stack(columns)


def yes_or_no(chances: np.ndarray) -> np.ndarray:
    """Answer 1 where yes is more likely than no, and otherwise 0."""
    return (chances > 0.5).astype(int)


def keep_within(predictions: np.ndarray, low: float | None, high: float | None) -> np.ndarray:
    """Move predictions into the range that the metric allows."""
    return np.clip(predictions, low, high)


def same_for_all(X_test: pd.DataFrame, answer: object) -> np.ndarray:
    """Give every test row the same answer."""
    return np.array([answer] * len(X_test), dtype=object if isinstance(answer, str) else None)


def most_popular(y_train: np.ndarray, X_test: pd.DataFrame, count: int) -> np.ndarray:
    """Give every test row the items that occur most often in the training rows, the commonest first."""
    popularity = Counter(item for items in y_train for item in items.split())
    ranking = " ".join(item for item, _ in popularity.most_common(count))
    return np.full(len(X_test), ranking, dtype=object)


def usual_answer(
    X_train: pd.DataFrame,
    y_train: np.ndarray,
    X_test: pd.DataFrame,
    column: str,
    otherwise: str | None = None,
) -> np.ndarray:
    """Give the commonest answer to the same input. A new input gets `otherwise`, or by default itself."""
    pairs = Counter(zip(X_train[column].astype("string").fillna(""), y_train, strict=True))
    usual = {given: answer for (given, answer), _ in reversed(pairs.most_common())}
    inputs = X_test[column].astype("string").fillna("")
    return np.array([usual.get(given, given if otherwise is None else otherwise) for given in inputs], object)


def logarithms(y_train: np.ndarray) -> np.ndarray:
    """Return log(1 + y), since the metric compares logarithms. `expm1` undoes it."""
    return np.log1p(y_train.clip(0))
