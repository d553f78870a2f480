"""Setting attempts aside by hand."""

from collections.abc import Sequence

from ..course import Course
from ..people import fold
from ..problems import GraderError
from ..release import Release
from .attempt import Attempt
from .store import Store


def withdraw(
    course: Course, name: str, references: Sequence[str], *, reason: str | None = None, undo: bool = False
) -> list[Attempt]:
    """A reference is an attempt's id, or the name of a hand-in that has only one attempt."""
    state = "withdrawn" if undo else "active"
    with course.lock(), Store.open(course, Release.open(course, name).handout) as store, store.transaction():
        attempts, chosen = store.attempts(), []
        candidates = [attempt for attempt in attempts if attempt.state == state]
        for reference in references:
            found = [a for a in candidates if len(reference) >= 6 and a.id.startswith(reference.lower())]
            found = found or [a for a in candidates if fold(a.content.name) == fold(reference)]
            if not found:
                raise GraderError(
                    f"No {state} attempt is called '{reference}'. `grade show {name} TEAM` lists them."
                )
            if len(found) > 1:
                raise GraderError(
                    f"'{reference}' fits several attempts. Name one: {', '.join(a.id[:8] for a in found)}."
                )
            (attempt,) = found
            slot = attempt.content.place, attempt.content.child
            for other in attempts if undo and attempt.content.child else ():
                if other.state == "active" and (other.content.place, other.content.child) == slot:
                    raise GraderError(
                        f"'{reference}' has since been superseded by {other.id[:8]}. Withdraw that first."
                    )
            store.set_state(attempt.id, "active" if undo else "withdrawn", reason)
            chosen.append(attempt)
    return chosen
