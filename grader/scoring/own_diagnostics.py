"""The diagnostics that a challenge's plugin brings."""

import numpy as np
from pydantic_core import to_json

from ..model.challenge import Diagnostic
from ..model.exhibits import Exhibit
from ..util.storage import adapter
from .scorer import Scorer


def exhibit_of(diagnostic: Diagnostic, scorer: Scorer, predictions: np.ndarray) -> Exhibit:
    """Return the diagnostic's exhibit with Python's numbers for NumPy's, checked before it is stored."""
    exhibit = diagnostic(scorer.as_written(scorer.truth), scorer.as_written(predictions))
    if not isinstance(exhibit, Exhibit | dict):
        raise TypeError(f"it returned a {type(exhibit).__name__}, not a Table, Bars or Figure")
    return adapter(Exhibit).validate_json(
        to_json(exhibit, fallback=lambda v: v.tolist(), inf_nan_mode="null")
    )
