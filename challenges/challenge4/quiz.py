"""Lectures 18 and 19: boosting and clustering."""

QUIZ = [
    "adaboost-weights",
    "weak-learning",
    "adaboost-proof",
    "linkage-height",
    "lloyd-local-optimum",
    "least-ncut",
    "ncut-vector",
    "spectral-argument",
]
