"""The baselines that a TOML challenge can name. At release each becomes a recipe that suits the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...model.challenge import Challenge
from ...model.dataset import Dataset
from ...model.metric import Metric
from ...model.schema import Label

MODELS = ("stump", "linear", "forest")
"""From weak to strong."""


@dataclass(frozen=True)
class DefaultBaseline:
    """One of the `MODELS`, before the tables are opened."""

    model: str
    metric: Metric
    classes: Sequence[Label] | None = None
    time: str | None = None
    """The column by which the table is split."""


def with_recipes(challenge: Challenge, dataset: Dataset) -> Challenge:
    """Return the challenge with a recipe for this data set in place of each default baseline."""

    def chosen(baseline: Any) -> Any:
        if not isinstance(baseline, DefaultBaseline):
            return baseline
        from .recipes import recipe_for

        return recipe_for(baseline, dataset.public())

    named = {name: chosen(baseline) for name, baseline in challenge.baselines.items()}
    return replace(challenge, reference=chosen(challenge.reference), baselines=named)
