"""Times the library's learners against scikit-learn's, fitting and predicting at the challenges' sizes.

Usage: python benchmarks/library.py [WORD ...]   (only the rows whose name holds one of the words)

The data are simulated, with the challenges' shapes. Exits with 1 if a learner misses its limit.
"""

import functools
import math
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import cluster, datasets, decomposition, ensemble, linear_model, manifold, neighbors, svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeClassifier

from grader import reference as ours

Data = tuple[np.ndarray, np.ndarray | None, np.ndarray]


@functools.cache
def stars() -> Data:
    random = np.random.default_rng(0)
    curves = np.cumsum(random.normal(size=(6157, 3197)), axis=1) / 10 + random.normal(size=(6157, 3197))
    planet = random.random(len(curves)) < 0.1
    curves[planet] = ours.add_transits(curves[planet], period=random.integers(100, 600, planet.sum()))
    spectra = ours.power_spectrum(ours.wavelet_filter(ours.standardise(curves)))
    return spectra[:5587], planet[:5587], spectra[5587:]


@functools.cache
def machine() -> Data:
    X = np.random.default_rng(1).uniform(0.4, 1, (4000, 99))
    y = (X[:, 0] > 0.5) & (X[:, 1] + X[:, 2] > 1.3) & (X[:, 3] < 0.85)
    return X[:2000], y[:2000], X[2000:]


def separable_machine() -> Data:
    X, _, test = machine()
    return X, X[:, 1] + X[:, 2] > 1.4, test


@functools.cache
def fritz() -> Data:
    random = np.random.default_rng(2)
    X = np.column_stack(
        [random.integers(0, [2] * 4 + [6] * 4 + [2] * 3, (2730, 11)), random.uniform(-5, 22, 2730)]
    )
    y = 12 + X[:, 4] + X[:, 11] * (0.2 + 0.3 * X[:, 0]) + random.normal(size=len(X))
    return X[:730], y[:730], X[730:]


@functools.cache
def faces() -> Data:
    random = np.random.default_rng(3)
    X = random.integers(0, 3, (30_000, 35 * 35), dtype=np.uint8)
    return X[:20_000], random.integers(0, 3, 20_000), X[20_000:]


@functools.cache
def moons() -> Data:
    X = datasets.make_moons(3000, noise=0.1, random_state=4)[0]
    return X, None, X


@functools.cache
def roll() -> Data:
    random = np.random.default_rng(5)
    X = datasets.make_swiss_roll(3000, noise=0.05, random_state=5)[0] @ random.normal(size=(3, 50))
    return X, None, X


@dataclass(frozen=True)
class Race:
    name: str
    data: Callable[[], Data]
    ours: Any
    theirs: Any
    limit: float = 3


STUMP = DecisionTreeClassifier(max_depth=1)
NETWORK = {"hidden_layer_sizes": (20,), "solver": "lbfgs", "random_state": 0}
SQUARES = FunctionTransformer(lambda X: np.hstack([X, X**2]))
RACES = [
    Race("1-NN", faces, ours.KNNClassifier(1), neighbors.KNeighborsClassifier(1), limit=1),
    Race("5-NN", machine, ours.KNNClassifier(5), neighbors.KNeighborsClassifier(5)),
    Race("5-NN regression", fritz, ours.KNNRegressor(5), neighbors.KNeighborsRegressor(5)),
    Race(
        "inverse distance",
        fritz,
        ours.InverseDistanceRegressor(4),
        neighbors.KNeighborsRegressor(730, weights=lambda distances: distances**-4),
    ),
    Race("linear regression", fritz, ours.LinearRegression(), linear_model.LinearRegression()),
    Race("Tikhonov regression", fritz, ours.TikhonovRegression(0.01), linear_model.Ridge(7.3)),
    Race(
        "basis regression",
        fritz,
        ours.BasisRegression(),
        make_pipeline(SQUARES, linear_model.LinearRegression()),
    ),
    Race("stump", machine, ours.DecisionStump(), STUMP),
    Race("AdaBoost", machine, ours.AdaBoost(50), ensemble.AdaBoostClassifier(STUMP, n_estimators=50)),
    Race("hard-margin SVM", separable_machine, ours.LinearSVM(math.inf), svm.SVC(kernel="linear", C=1e10)),
    Race("soft-margin SVM", machine, ours.LinearSVM(), svm.SVC(kernel="linear")),
    Race("soft-margin SVM, C = 10", machine, ours.LinearSVM(10), svm.SVC(kernel="linear", C=10)),
    Race(
        "polynomial SVM",
        machine,
        ours.KernelSVM("polynomial"),
        svm.SVC(kernel="poly", degree=2, gamma=1, coef0=1),
    ),
    Race("Gaussian SVM", machine, ours.KernelSVM(), svm.SVC()),
    Race("Gaussian SVM", stars, ours.KernelSVM(), svm.SVC()),
    Race("network classifier", machine, ours.NetworkClassifier(), MLPClassifier(**NETWORK)),
    Race("network regressor", fritz, ours.NetworkRegressor(), MLPRegressor(**NETWORK)),
    Race(
        "k-means", moons, ours.KMeans(5), cluster.KMeans(5, init="random", n_init=10, tol=0, random_state=0)
    ),
    *(
        Race(
            f"{name} linkage",
            moons,
            ours.LinkageClustering(2, name),
            cluster.AgglomerativeClustering(linkage=theirs),
        )
        for name, theirs in [("single", "single"), ("average", "average"), ("maximum", "complete")]
    ),
    Race(
        "spectral clustering",
        moons,
        ours.SpectralClustering(),
        cluster.SpectralClustering(2, affinity="nearest_neighbors"),
    ),
    Race("PCA", roll, ours.PCA(2), decomposition.PCA(2)),
    Race("PCA", faces, ours.PCA(50), decomposition.PCA(50)),
    Race("Johnson–Lindenstrauss", faces, ours.JohnsonLindenstrauss(200), GaussianRandomProjection(200)),
    Race("diffusion maps", roll, ours.DiffusionMaps(2), manifold.SpectralEmbedding(2, n_neighbors=10)),
]


def seconds(learner: Any, data: Data) -> float:
    """The least CPU time of up to five runs, so that neither threads nor other programs decide the race."""
    X, y, test = data
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        fitted = clone(learner).fit(X, y)
        for step in ("predict", "transform"):
            if hasattr(fitted, step):
                getattr(fitted, step)(test)
                break
        times.append(time.process_time() - start)
    return min(times)


def main(words: list[str]) -> int:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("| Learner | Data | Library (s) | scikit-learn (s) | Ratio | Limit |\n|---|---|---|---|---|---|")
    missed = False
    for race in RACES:
        if words and not any(word in race.name for word in words):
            continue
        mine, theirs = seconds(race.ours, race.data()), seconds(race.theirs, race.data())
        shape = " × ".join(map(str, race.data()[0].shape))
        print(
            f"| {race.name} | {shape} | {mine:.3f} | {theirs:.3f} | {mine / theirs:.2f} | {race.limit} |",
            flush=True,
        )
        missed |= mine > race.limit * theirs
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
