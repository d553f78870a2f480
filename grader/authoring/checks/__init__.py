"""Finding what ruins a challenge before teams do. No message shows a hidden label."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ...util.problems import Problem
from ...util.seeds import Seeds
from . import columns, contents, generator, marks, order, repeats
from .trial import Trial

if TYPE_CHECKING:
    from ...registry import Registry
    from ..draft import Draft

CHECKS: dict[str, Callable[[Trial], Iterable[Problem]]] = {
    "same secret, same data": generator.repeatable,
    "another secret, other labels": generator.secret,
    "no target among the columns": columns.copies,
    "no labels in row order or ids": order.patterns,
    "no test rows from training": repeats.repeated_rows,
    "a fair pass mark": marks.fair,
    "enough test rows": marks.resolution,
    "nothing private in the handout": contents.private,
    "a baseline": contents.published,
    "sound quiz keys": contents.quiz_keys,
}


def check_draft(draft: Draft, seeds: Seeds, registry: Registry, data: Path | None = None) -> list[Problem]:
    """An error stops a release. What only looks odd is a warning."""
    trial = Trial(draft, seeds, data, registry.course_root)
    return [problem for check in CHECKS.values() for problem in check(trial)]
