"""Lectures 11 to 17: support vector machines, kernels, neighbours and networks."""

QUIZ = [
    "support-vectors",
    "separating-line",
    "margin-loss",
    "kernel-distance",
    "mercer-witness",
    "neighbours-disagree",
    "curse-formula",
    "relu-interpolation",
]
