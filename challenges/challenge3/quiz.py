"""Lectures 11 to 17: support vector machines, kernels, neighbours and networks."""

QUIZ = [
    "support-vectors",
    "margin-bound-formula",
    "feature-map",
    "mercer-witness",
    "representer-proof",
    "neighbours-disagree",
    "approximation-assumptions",
    "relu-interpolation",
]
