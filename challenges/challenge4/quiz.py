"""Lectures 18 and 19: boosting and clustering."""

QUIZ = [
    "adaboost-weights",
    "adaboost-rounds",
    "linkage-height",
    "lloyd-step",
    "lloyd-local-optimum",
    "laplacian-form",
    "least-ncut",
    "cheeger-range",
]
