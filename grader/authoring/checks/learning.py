"""Does a default baseline learn, and if not, why not?"""

from collections.abc import Iterator

from ...predictions.kinds import Rankings
from ...util.problems import Problem
from ..default_baselines.recipe import Recipe
from ..guessing import best_guess
from .context import CheckContext

OWN = "set `baseline` in the TOML file to a file of your own predictions"


def baseline_learns(context: CheckContext) -> Iterator[Problem]:
    draft, recipe = context.draft, context.draft.challenge.reference
    if not isinstance(recipe, Recipe):
        return
    if not recipe.learns:
        hint = f"Unless you have set a mark or margin, whoever beats guessing passes. To ask for more, {OWN}."
        yield Problem("warning", f"The baseline only guesses. {recipe.obstacle}", hint)
    elif not isinstance(draft.scorer.kind, Rankings):  # The most popular items are meant to be one answer.
        guess = best_guess(draft.scorer, draft.dataset, draft.baseline_predictions, context.seeds)
        if guess is draft.baseline_predictions:
            return
        scores = f"{draft.baseline:.4g}, and a guess {draft.scorer.score(guess):.4g}"
        cause = recipe.obstacle or "It finds no pattern in the inputs that holds for the test rows."
        hint = f"Try another of stump, linear and forest, or {OWN}."
        yield Problem("warning", f"The baseline learns nothing: it scores {scores}. {cause}", hint)
