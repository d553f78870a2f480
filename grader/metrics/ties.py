"""Equal numbers, which metrics of order treat as one step."""

import numpy as np


def levels(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each value's place among the different values, from the least, and how often each occurs."""
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return level, sizes


def below(amounts: np.ndarray) -> np.ndarray:
    """Return for each level the sum of the amounts on lower levels, and half of its own."""
    return np.cumsum(amounts) - amounts / 2
