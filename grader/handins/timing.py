"""When attempts came: their order, their lateness, and which of them may count."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..model.settings import is_late
from .attempt import Attempt


@dataclass(frozen=True)
class Deadline:
    """A challenge's deadline, and one team's extension of it."""

    due: datetime | None = None
    extension: datetime | None = None

    @property
    def time(self) -> datetime | None:
        return self.extension or self.due

    def has_passed(self, now: datetime) -> bool:
        return bool(self.time and is_late(now, self.time))

    def is_late(self, attempt: Attempt) -> bool | None:
        """Return None if nothing tells."""
        content = attempt.content
        if content.arrived and self.time:
            late = self.has_passed(content.arrived)
            return None if late and content.perhaps_earlier else late
        if self.due and content.late_by and self.has_passed(self.due + content.late_by):
            return True
        # An LMS does not know of the course's extension.
        return None if self.extension and content.late else content.late

    def eligible(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Return the attempts that are in force and on time. Drafts serve only if there is no other."""
        on_time = [attempt for attempt in in_force(attempts) if not self.is_late(attempt)]
        return [attempt for attempt in on_time if not attempt.content.draft] or on_time


def in_order(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Sort the attempts, earliest first."""
    if len({a.content.source for a in attempts}) == 1 and all(
        a.order and not a.content.arrived for a in attempts
    ):
        return sorted(attempts, key=lambda a: (a.order, a.recorded, a.id))
    return sorted(attempts, key=lambda a: (a.content.arrived or a.recorded, a.order, a.id))


def in_force(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return the active attempts, without those that came again with a worksheet that tells their timing."""

    def is_timed(attempt: Attempt) -> bool:
        return attempt.content.late is not None or bool(attempt.content.arrived) or attempt.content.draft

    active = [attempt for attempt in attempts if attempt.state == "active"]
    if all(map(is_timed, active)):
        return active
    known = {(a.content.source, a.content.fingerprint) for a in active if is_timed(a)}
    return [a for a in active if is_timed(a) or (a.content.source, a.content.fingerprint) not in known]
