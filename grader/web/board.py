"""The live board. It follows from the stored uploads alone, so a restart changes nothing."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ..course.folder import Course
from ..course.release import Release
from ..handins.attempt import SERVER, Attempt
from ..handins.reading import Reading
from ..registry import Registry
from ..scoring.ladder import Ladder, Rung
from ..teams.team import Team

log = logging.getLogger("grader.serve")


@dataclass(frozen=True)
class Step:
    """An upload that moved the team's shown score."""

    attempt: str
    time: datetime
    score: float


@dataclass(frozen=True)
class Climb:
    attempts: tuple[str, ...] = ()
    rung: Rung | None = None
    steps: tuple[Step, ...] = ()


class Board:
    def __init__(self, course: Course, release: Release, read: Callable[[Attempt], Reading]) -> None:
        scorer = replace(release.scorer(Registry(course.root)), rows=release.public_rows)
        self.ladder = Ladder.around(scorer, release.baseline_predictions)
        self.rows = len(scorer.select(release.truth))
        rung = self.ladder.climb(None, release.baseline_predictions)
        self.baseline = self.ladder.score(rung) if rung else None
        self._test_checksum, self._read = release.test_checksum, read
        self._climbs: dict[str, Climb] = {}
        self._lock = threading.Lock()

    def steps(self, team: Team) -> tuple[Step, ...]:
        uploads = self._uploads(team)
        ids = tuple(attempt.id for attempt in uploads)
        if not ids:
            return ()
        with self._lock:
            climb = self._climbs.get(ids[0], Climb())
            if climb.attempts != ids[: len(climb.attempts)]:
                climb = Climb()
            for attempt in uploads[len(climb.attempts) :]:
                climb = self._after(climb, attempt)
            self._climbs[ids[0]] = climb
        return climb.steps

    def _uploads(self, team: Team) -> Sequence[Attempt]:
        """Return the attempts that get a live score. Those that came another way are under no quota."""
        uploads = [
            attempt
            for attempt in team.attempts
            if attempt.content.source == SERVER
            and attempt.state == "active"
            and attempt.test_checksum == self._test_checksum
            and not team.deadline.is_late(attempt)
        ]
        return sorted(uploads, key=lambda attempt: attempt.order)

    def _after(self, climb: Climb, attempt: Attempt) -> Climb:
        rung, steps = climb.rung, climb.steps
        try:
            reading = self._read(attempt)
            if reading.predictions.value is not None and not reading.release:
                rung = self.ladder.climb(rung, reading.predictions.value)
            if rung and (not climb.rung or rung.mean != climb.rung.mean):
                steps += (
                    Step(attempt.id, attempt.content.arrived or attempt.recorded, self.ladder.score(rung)),
                )
        except (Exception, SystemExit):
            # A metric's exception may quote labels, and one team's upload must not take the board down.
            log.exception("Attempt %s could not be scored for the live board.", attempt.id[:8])
            rung = climb.rung
        return Climb((*climb.attempts, attempt.id), rung, steps)
