"""The algorithms and theory of the course, a module per topic.

The theory needs only NumPy to load. The learners need scikit-learn, which is slow to import, so each loads
when it is first named.
"""

# ruff: noqa: F401, F403

import importlib
import typing

from .bayes import *
from .boosting import *
from .centroids import *
from .concentration import *
from .convexity import *
from .curse import *
from .cuts import *
from .distances import *
from .embeddings import *
from .graphs import *
from .growth import *
from .hyperplanes import *
from .kernels import *
from .losses import *
from .margins import *
from .networks import *
from .pac import *
from .rademacher import *
from .selection_bounds import *
from .shattering import *
from .signals import *
from .stability import *
from .stumps import *

if typing.TYPE_CHECKING:
    from .adaboost import AdaBoost
    from .clustering import KMeans, LinkageClustering
    from .erm import DecisionStump, ThresholdClassifier, TightestRectangle
    from .neighbours import InverseDistanceRegressor, KNNClassifier, KNNRegressor
    from .neural import NetworkClassifier, NetworkRegressor
    from .projections import PCA, JohnsonLindenstrauss
    from .regression import BasisRegression, LinearRegression, TikhonovRegression
    from .selection import (
        CrossValidation,
        StructuralRiskMinimisation,
        k_fold_error,
        leave_one_out_error,
        replace_one_stability,
    )
    from .spectral import DiffusionMaps, SpectralClustering
    from .svm import KernelSVM, LinearSVM
else:
    _LEARNERS = {
        "adaboost": ("AdaBoost",),
        "clustering": ("KMeans", "LinkageClustering"),
        "erm": ("DecisionStump", "ThresholdClassifier", "TightestRectangle"),
        "neighbours": ("InverseDistanceRegressor", "KNNClassifier", "KNNRegressor"),
        "neural": ("NetworkClassifier", "NetworkRegressor"),
        "projections": ("JohnsonLindenstrauss", "PCA"),
        "regression": ("BasisRegression", "LinearRegression", "TikhonovRegression"),
        "selection": (
            "CrossValidation",
            "StructuralRiskMinimisation",
            "k_fold_error",
            "leave_one_out_error",
            "replace_one_stability",
        ),
        "spectral": ("DiffusionMaps", "SpectralClustering"),
        "svm": ("KernelSVM", "LinearSVM"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _LEARNERS.items():
            if name in names:
                return getattr(importlib.import_module(f".{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *(name for names in _LEARNERS.values() for name in names)]
