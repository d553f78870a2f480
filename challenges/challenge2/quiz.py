"""Lectures 6 to 10: lower bounds, model selection and regression."""

QUIZ = [
    "infinite-vc-argument",
    "error-decomposition",
    "srm-choice",
    "data-roles",
    "basis-regression",
    "tikhonov-slope",
    "strong-convexity",
    "stability-assumptions",
]
