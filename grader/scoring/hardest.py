"""The test rows that the class finds hardest."""

from collections.abc import Callable, Sequence

import numpy as np

from ..model.exhibits import Figure
from ..model.results import HardRow
from .diagnostics import class_labels, likeliest
from .scorer import Scorer

SHOWN = 12


def hardest_rows(
    scorer: Scorer, everyone: Sequence[np.ndarray], draw: Callable[[int], Figure | None]
) -> tuple[HardRow, ...]:
    schema, truth = scorer.schema, scorer.truth
    if not everyone or schema.kind == "groups" or truth.ndim > 1 or schema.width > 1:
        return ()
    if schema.kind == "probabilities":
        everyone = [likeliest(predictions) for predictions in everyone]
    misses = np.zeros(len(truth))
    for predictions in everyone:
        # Capped, so that one team's wild values do not choose the rows.
        misses += (
            predictions != truth if schema.classes else np.minimum(abs(predictions - truth), np.ptp(truth))
        )
    if scorer.rows is not None:
        misses[~scorer.rows] = 0
    names, found = class_labels(schema), []
    for row in np.argsort(-misses, kind="stable")[: min(SHOWN, np.count_nonzero(misses))].tolist():
        said = np.array([predictions[row] for predictions in everyone])
        if schema.classes:
            wrong = said[said != truth[row]]
            label = names[truth[row]]
            commonest = names[np.bincount(wrong).argmax()]
            summary = f"{len(wrong)} of {len(said)} teams are wrong, mostly with {commonest}"
        else:
            label, summary = f"{truth[row]:.4g}", f"the median prediction is {np.median(said):.4g}"
        found.append(HardRow(schema.ids[row] if schema.ids else str(row + 1), label, summary, draw(row)))
    return tuple(found)
