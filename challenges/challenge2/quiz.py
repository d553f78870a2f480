"""Lectures 6 to 10: lower bounds, model selection and regression."""

QUIZ = [
    "realisable-lower-bound",
    "chernoff-tail",
    "error-decomposition",
    "srm-choice",
    "leave-one-out",
    "basis-regression",
    "tikhonov-slope",
    "tikhonov-lambda",
]
