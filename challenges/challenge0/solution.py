"""The baseline."""

from typing import Any

import numpy as np

from .stars import NO_PLANET, PLANET


def solve(X_train: Any, y_train: np.ndarray, X_test: Any) -> np.ndarray:
    from grader.reference import KernelSVM, add_transits, power_spectrum, standardise, wavelet_filter

    def features(curves: Any) -> np.ndarray:
        return power_spectrum(wavelet_filter(standardise(curves)))

    curves, labels = np.asarray(X_train), np.asarray(y_train)
    hosts = standardise(curves[labels == NO_PLANET][:500])
    periods = np.linspace(100, 600, len(hosts))
    artificial = add_transits(hosts, periods, start=periods / 2, depth=3, width=3)
    model = KernelSVM().fit(features(np.vstack([curves, artificial])), np.r_[labels, [PLANET] * len(hosts)])
    return model.predict(features(X_test))
