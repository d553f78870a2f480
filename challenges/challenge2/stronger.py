"""The named baselines."""

from typing import Any

import numpy as np

from .flat import WAYS, ways

NETWORKS = 5


def medium(X_train: Any, y_train: np.ndarray, X_test: Any) -> np.ndarray:
    """Fit effects that grow with the temperature outside, and an intercept for each way of the airways."""
    from grader.reference import BasisRegression

    def basis(nights: np.ndarray) -> np.ndarray:
        return np.hstack([nights, nights * nights[:, -1:], np.eye(WAYS)[ways(nights)]])

    return BasisRegression(basis).fit(X_train, y_train).predict(X_test)


def strong(X_train: Any, y_train: np.ndarray, X_test: Any) -> np.ndarray:
    """Average a few networks from different starts."""
    from grader.reference import NetworkRegressor

    known = np.asarray(X_train)
    train, test = ((np.asarray(X) - known.mean(axis=0)) / known.std(axis=0) for X in (X_train, X_test))
    level = np.mean(y_train)
    networks = (NetworkRegressor(30, lam=3e-3, max_iter=400, random_state=start) for start in range(NETWORKS))
    return level + np.mean(
        [network.fit(train, y_train - level).predict(test) for network in networks], axis=0
    )
