"""Setting attempts aside by hand."""

from collections.abc import Sequence

from ..course.folder import Course
from ..course.release import Release
from ..handins.attempt import Attempt
from ..handins.store import Store
from ..model.people import fold
from ..teams.register import current_register
from ..util.problems import GraderError


def withdraw(
    course: Course, name: str, references: Sequence[str], *, reason: str | None = None, undo: bool = False
) -> list[Attempt]:
    """Set attempts aside, or bring them back. Each is named by its id, or by its hand-in's name."""
    state = "withdrawn" if undo else "active"
    handout = Release.open(course, name).handout
    with course.lock(), current_register(course) as register:
        register.require_answer(name)
        store = Store(register.database, handout)
        attempts, chosen = store.attempts(), []
        candidates = [attempt for attempt in attempts if attempt.state == state]
        for reference in references:
            found = [a for a in candidates if len(reference) >= 6 and a.id.startswith(reference.lower())]
            found = found or [a for a in candidates if fold(a.content.name) == fold(reference)]
            if not found:
                raise GraderError(
                    f"No {state} attempt is called '{reference}'. `grade show {name} TEAM` lists them."
                )
            # A download given with and without its worksheet is stored twice.
            if len({(a.content.files, a.content.identities, a.content.arrived) for a in found}) > 1:
                raise GraderError(
                    f"'{reference}' fits several attempts. Name one: {', '.join(a.id[:8] for a in found)}. "
                    f"`grade show {name} TEAM` tells them apart."
                )
            for attempt in found:
                if undo and (successor := _successor(attempt, attempts)):
                    raise GraderError(
                        f"'{reference}' has since been superseded by {successor.id[:8]}. Withdraw that first."
                    )
                store.set_state(attempt.id, "active" if undo else "withdrawn", reason)
            chosen += found
    return chosen


def _successor(attempt: Attempt, attempts: Sequence[Attempt]) -> Attempt | None:
    """Return what now stands in the attempt's place in a mirrored folder."""
    slot = attempt.content.place, attempt.content.child
    active = (other for other in attempts if other.state == "active" and other.content.child)
    return next((other for other in active if (other.content.place, other.content.child) == slot), None)
