"""Lecture 20: dimensionality reduction."""

QUIZ = [
    "principal-direction",
    "pca-argument",
    "distortion",
    "jl-assumptions",
    "jl-proof",
    "jl-union-formula",
    "random-walk",
    "diffusion-distance",
]
