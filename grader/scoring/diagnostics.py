"""What a team's page shows of its mistakes: the kind's diagnostics, and those of the challenge."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pydantic_core import to_json

from ..model.challenge import Diagnostic
from ..model.exhibits import Exhibit
from ..util.storage import adapter
from .scorer import Scorer


def diagnose(
    scorer: Scorer, own: Sequence[Diagnostic], predictions: np.ndarray, baseline: np.ndarray
) -> tuple[list[Exhibit], dict[str, BaseException]]:
    """Return the exhibits, and the error of each diagnostic that failed. That costs nobody a grade."""
    exhibits: list[Exhibit] = []
    faults: dict[str, BaseException] = {}

    def add(name: str, diagnostic: Callable[..., Any], *arrays: np.ndarray) -> None:
        try:
            found = diagnostic(*arrays)
            exhibits.extend([_plain(each) for each in (found if isinstance(found, list) else [found])])
        except (Exception, SystemExit) as error:
            faults[name] = error

    add(
        f"of {scorer.kind.name}",
        scorer.kind.diagnose,
        *map(scorer.select, (scorer.truth, predictions, baseline)),
    )
    for number, diagnostic in enumerate(own, 1):
        name = getattr(diagnostic, "__name__", str(number))
        add(name, diagnostic, scorer.as_written(scorer.truth), scorer.as_written(predictions))
    return exhibits, faults


def _plain(exhibit: Any) -> Exhibit:
    """Return the exhibit with Python's numbers for NumPy's, checked before it is stored."""
    if not isinstance(exhibit, Exhibit | dict):
        raise TypeError(f"it returned a {type(exhibit).__name__}, not a Table, Bars or Figure")
    return adapter(Exhibit).validate_json(
        to_json(exhibit, fallback=lambda v: v.tolist(), inf_nan_mode="null")
    )
