"""A way to score predictions, and what statistics may be done with it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from .schema import Kind


@dataclass(frozen=True, eq=False)
class Metric:
    """A named `score(truth, predictions)` of arrays. With probabilities, the truth is a class's position."""

    name: str
    score: Callable[[np.ndarray, np.ndarray], float]
    _: KW_ONLY
    higher_is_better: bool
    takes: Kind
    resample: bool
    """Whether the score still means the same on rows drawn with replacement."""
    description: str = ""
    coded: bool = False
    """Get labels as their positions among the classes, not as they are written."""
    per_row: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    finish: Callable[[float], float] = float

    @classmethod
    def mean(
        cls,
        name: str,
        per_row: Callable[[np.ndarray, np.ndarray], np.ndarray],
        *,
        higher_is_better: bool,
        takes: Kind,
        finish: Callable[[float], float] = float,
        description: str = "",
        coded: bool = False,
    ) -> Self:
        """Make a metric: the mean of a number per row, through an increasing function such as the root."""
        return cls(
            name,
            lambda truth, predictions: finish(float(np.mean(per_row(truth, predictions)))),
            higher_is_better=higher_is_better,
            takes=takes,
            resample=True,
            description=description,
            coded=coded,
            per_row=per_row,
            finish=finish,
        )

    @property
    def sign(self) -> int:
        """1 or -1, so that a score times this is higher when it is better."""
        return 1 if self.higher_is_better else -1
