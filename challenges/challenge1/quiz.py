"""Lectures 3 to 5 and Atzberger's slides: the complexity of a class."""

QUIZ = [
    "bayes-error",
    "mcdiarmid-formula",
    "exact-rademacher",
    "massart-bound",
    "vc-dimensions",
    "shatter-rectangles",
    "half-plane-labelling",
    "vc-bound-formula",
]
