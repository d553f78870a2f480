"""Lectures 1 and 2: risk and PAC learning."""

QUIZ = [
    "rare-class-risk",
    "consistent-rectangle",
    "tightest-rectangle-risk",
    "rectangle-sample-size",
    "consistent-sample-size",
    "hoeffding-sample-size",
    "finite-class-formula",
    "finite-class-budget",
]
