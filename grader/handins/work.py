"""What counts of a team's attempts, for those who look at its work: re-runs and flags."""

from dataclasses import dataclass

import numpy as np

from ..util.files import File


@dataclass(frozen=True, eq=False)
class Work:
    key: str
    name: str
    predictions: np.ndarray | None
    files: tuple[File, ...] = ()
    """Without the predictions."""
    code: tuple[File, ...] = ()
    """The .py and .ipynb among the files."""
    prediction_file: str | None = None
    run: str | None = None
    """The program that team.toml names."""
