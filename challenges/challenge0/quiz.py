"""Lectures 1 and 2: risk and PAC learning."""

QUIZ = [
    "confusion-matrix",
    "pac-quantifiers",
    "consistent-rectangle",
    "tightest-rectangle-risk",
    "consistent-sample-size",
    "finite-class-assumptions",
    "finite-class-proof",
    "finite-class-formula",
]
