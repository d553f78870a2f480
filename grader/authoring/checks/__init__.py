"""Finding what ruins a challenge before teams do. No message shows a hidden label."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ...model.challenge import Challenge
from ...registry import Registry
from ...util.problems import Problem
from ...util.seeds import Seeds
from ..draft import Draft
from ..notebook_check import check_notebook
from . import columns, contents, generator, order, pass_mark, quiz, repeats
from .context import CheckContext

Check = Callable[[CheckContext], Iterable[Problem]]
CHECKS: dict[str, Check] = {
    "same secret, same data": generator.same_secret_same_data,
    "another secret, other labels": generator.other_secret_other_labels,
    "no target among the columns": columns.target_in_columns,
    "no labels in row order or ids": order.labels_in_order_or_ids,
    "no test rows from training": repeats.repeated_rows,
    "a fair pass mark": pass_mark.fair_pass_mark,
    "enough test rows": pass_mark.enough_test_rows,
    "nothing private in the handout": contents.private_in_handout,
    "a baseline": contents.baseline_is_shown,
    "sound quiz keys": contents.quiz_keys,
    "marks that need the idea": quiz.marks_need_the_idea,
}
ALL_CHECKS = CHECKS | {"a notebook that runs": lambda context: check_notebook(context.draft)}
WITHOUT_DATA = {contents.private_in_handout, contents.quiz_keys, quiz.marks_need_the_idea}
"""The checks that homework gets too."""


def checks_for(challenge: Challenge, *, notebook: bool) -> dict[str, Check]:
    """Return the checks that apply to the challenge, by their titles."""
    checks = ALL_CHECKS if notebook else CHECKS
    return {title: check for title, check in checks.items() if challenge.has_data or check in WITHOUT_DATA}


def check_draft(draft: Draft, seeds: Seeds, registry: Registry, data: Path | None = None) -> list[Problem]:
    """Run every check. An error stops a release; what only looks odd is a warning."""
    context = CheckContext(draft, seeds, data, registry.course_root)
    checks = checks_for(draft.challenge, notebook=False)
    return [problem for check in checks.values() for problem in check(context)]
