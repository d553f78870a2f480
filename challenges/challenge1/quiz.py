"""Lectures 3 to 5 and Atzberger's slides: the complexity of a class."""

QUIZ = [
    "bayes-error",
    "exact-rademacher",
    "rademacher-bound",
    "rademacher-argument",
    "massart-bound",
    "shatter-rectangles",
    "vc-argument",
    "sauer-sum",
]
