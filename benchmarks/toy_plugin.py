"""A small challenge for the scripts that need any. They put a line that sets QUIZ before it."""

PLUGIN = """
from grader import Challenge, Dataset, hookimpl, metrics

def load(seeds):
    X = seeds.rng("sample").normal(size=(600, 3)).round(4)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    return Dataset(X[:200], y[:200], X[200:], y[200:])

@hookimpl
def grader_challenges():
    return [Challenge("toy", load, lambda X, y, test: (test[:, 0] > 0).astype(int), metrics.accuracy, QUIZ)]
"""
