"""Does a default baseline learn, and if not, why not?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...predictions.kinds import Rankings, Text
from ...util.problems import Problem
from ..default_baselines.recipe import Recipe
from ..draft import Draft
from ..guessing import best_guess
from .context import CheckContext

OWN = "set `baseline` in the TOML file to a file of your own predictions"


def baseline_learns(context: CheckContext) -> Iterator[Problem]:
    draft, recipe = context.draft, context.draft.challenge.reference
    if not isinstance(recipe, Recipe):
        return
    if not recipe.learns:
        hint = f"By default, whoever beats guessing then passes. To ask for more, {OWN}."
        yield Problem("warning", f"The baseline only guesses. {recipe.obstacle}", hint)
    elif not isinstance(draft.scorer.kind, Rankings):  # The most popular items are meant to be one answer.
        guess = best_guess(draft.scorer, draft.dataset, draft.baseline_predictions, context.seeds)
        if guess is not draft.baseline_predictions:
            scores = f"it scores {draft.baseline:.4g}, and a guess {draft.scorer.score(guess):.4g}"
            yield Problem("warning", f"The baseline is no better than guessing: {scores}.", why_weak(draft))


def why_weak(draft: Draft) -> str:
    """Return why a default baseline does as badly as a guess, and what to do. For another, return nothing."""
    recipe, data = draft.challenge.reference, draft.dataset
    if not isinstance(recipe, Recipe):
        return ""
    if not recipe.learns:
        return f"{recipe.obstacle} Set a larger `margin` in course.toml, or {OWN}."
    if draft.schema.classes and np.mean(pd.Series(np.ravel(data.y_test)).isin(np.ravel(data.y_train))) < 0.5:
        return "Most test rows have a class that no training row has. Write the classes alike in both tables."
    cause = recipe.obstacle or "The baseline finds no pattern in the inputs that holds for the test rows."
    if isinstance(draft.scorer.kind, Text):  # The three names then mean the same.
        return f"{cause} Set a larger `margin` in course.toml, or {OWN}."
    return f"{cause} Try another of stump, linear and forest, or {OWN}."
