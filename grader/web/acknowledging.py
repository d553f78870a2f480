"""What a team is told of one attempt, in the browser and by `grade submit` alike."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.results import Receipt
from ..util.problems import Problem
from . import ledger
from .receiving import own_problems
from .standing import Standing

if TYPE_CHECKING:
    from .context import Visit

LATE = Problem(
    "error", "This came after your deadline.", "It is kept, and counts only if your instructor extends that."
)


@dataclass(frozen=True)
class Acknowledgement:
    receipt: Receipt
    upload: ledger.Upload | None
    """None for an attempt that came another way, such as by mail."""
    problems: tuple[Problem, ...]
    """Of these files."""
    remaining: tuple[Problem, ...]
    """Of the team's hand-in as a whole."""
    board: str | None


def acknowledge(visit: Visit, standing: Standing, attempt_id: str) -> Acknowledgement | None:
    """None unless the attempt is among the `standing`'s own."""
    receipt = next((receipt for receipt in standing.receipts if receipt.id == attempt_id), None)
    if not receipt:
        return None
    attempt = next(attempt for attempt in visit.desk.attempts() if attempt.id.startswith(attempt_id))
    with visit.desk.store() as store:
        upload = ledger.find(store, attempt.id)
    problems = [LATE] if receipt.late else []
    with suppress(Exception):  # The standing tells of an attempt that the grader fails to read.
        problems += own_problems(
            visit.desk.outline(attempt), upload.kind if upload else "scored", visit.rules
        )
    remaining = [p for p in standing.problems if p not in problems and attempt_id not in p.message]
    scored = upload and upload.kind == "scored" and not receipt.late and receipt.state == "active"
    board = _board_news(visit, standing, attempt.id) if scored and visit.desk.board else None
    return Acknowledgement(receipt, upload, tuple(problems), tuple(remaining), board)


def _board_news(visit: Visit, standing: Standing, attempt_id: str) -> str:
    for place, step in enumerate(standing.steps):
        if step.attempt == attempt_id:
            score = f"{visit.manifest.metric.name} {visit.scores.score(step.score)}"
            return f"This upload {'moved you up to' if place else 'put you on the board with'} {score}."
    return "The board did not move: this upload is not better than your best by more than noise."
