"""Lecture 20: dimensionality reduction."""

QUIZ = [
    "principal-direction",
    "pca-error",
    "distortion",
    "jl-dimension",
    "jl-union-formula",
    "random-walk",
    "diffusion-distance",
    "diffusion-decay",
]
