"""One release on the server. What its pages say comes from the code that grades it later."""

from __future__ import annotations

import hashlib
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..course.folder import Course
from ..course.release import Release
from ..grading.case import Case
from ..grading.cases import cases_of
from ..handins.attempt import Attempt
from ..handins.reading import Reading, read_hand_in
from ..handins.store import Store
from ..model.people import Student, TeamDetails
from ..model.settings import Rules
from ..teams.directory import Directory
from ..teams.naming import PublicNames
from ..util.problems import Problem
from . import ledger
from .board import Board
from .circles import Circles


@dataclass(frozen=True)
class Situation:
    """All teams, as `grade NAME` would find them now."""

    course: Course
    directory: Directory
    began: float
    attempts: list[Attempt]
    cases: list[Case]
    notices: list[Problem]

    @cached_property
    def handed_in(self) -> dict[str, Case]:
        """By each identity that is vouched for."""
        return {identity: case for case in self.cases if case.counted for identity in case.team.identities}

    @cached_property
    def _names(self) -> PublicNames:
        everyone = [member for case in self.cases for member in case.lineup.members]
        return PublicNames(everyone, self.course.seeds.child("pseudonyms"))

    def public_name(self, case: Case) -> str:
        return self._names.of(case.team.key, case.lineup.name, case.lineup.named, case.lineup.members)


class Desk:
    def __init__(self, course: Course, release: Release) -> None:
        self.course, self.release = course, release
        self.board = Board(course, release, self.read) if release.handout.manifest.live else None
        self.writing = threading.Lock()
        """SQLite would make waiting writers sleep, and serve them in no order."""
        self._judging, self._listing, self._circling = threading.Lock(), threading.Lock(), threading.Lock()
        self._attempts: list[Attempt] = []
        self._version: tuple[int | None, int] | None = None
        self._circles: Circles | None = None
        self._readings: dict[str, Reading] = {}
        self._last: Situation | None = None
        with self.store() as store:
            ledger.prepare(store)

    def store(self) -> AbstractContextManager[Store]:
        return Store.open(self.course, self.release.handout)

    def attempts(self) -> list[Attempt]:
        """The same list for as long as the store stays the same."""
        query = "SELECT (SELECT max(rowid) FROM attempts), (SELECT count(*) FROM events)"
        with self._listing, self.store() as store:
            if (version := store.database.execute(query).fetchone()) != self._version:
                self._attempts, self._version = store.attempts(), version
            return self._attempts

    def situation(self, course: Course, directory: Directory) -> Situation:
        """No older than this call. Requests that wait together share one judging."""
        asked = time.perf_counter()
        with self._judging:
            last, began = self._last, time.perf_counter()
            attempts = last.attempts if last and last.began > asked else self.attempts()
            if not (
                last and last.course is course and last.directory is directory and last.attempts is attempts
            ):
                attempts = self.attempts()
                judged = self.judge(attempts, course.rules(self.release.name), directory.students)
                self._last = last = Situation(course, directory, began, attempts, *judged)
            return last

    def circle(self, own: Attempt, rules: Rules, directory: Directory) -> tuple[list[Attempt], list[Student]]:
        attempts = self.attempts()
        with self._circling:
            if not self._circles or self._circles.directory is not directory:
                self._circles = Circles(directory, self._claims)
            return self._circles.around(own, attempts, rules)

    def _claims(self, attempt: Attempt) -> TeamDetails | None:
        """From the few files that can hold them, so that a restart need not parse all predictions first."""
        files = [
            f for f in attempt.content.files if f.path.lower().endswith((".toml", "team.txt", ".toml.txt"))
        ]
        try:
            content = replace(attempt.content, files=tuple(files))
            return self.read(replace(attempt, content=content)).team.value if files else None
        except Exception:  # Judging reports it, to that team alone.
            return None

    def judge(
        self, attempts: Sequence[Attempt], rules: Rules, roster: Sequence[Student]
    ) -> tuple[list[Case], list[Problem]]:
        return cases_of(attempts, self.outline, self.release, rules, roster, lambda items, *_: items)

    def read(self, attempt: Attempt) -> Reading:
        with self.store() as store:
            return read_hand_in(store.files(attempt.content), store.handout, attempt.content.problems)

    def outline(self, attempt: Attempt) -> Reading:
        """A reading that is kept, so that no attempt is parsed twice. Its files cannot be opened."""
        if attempt.id not in self._readings:
            self.remember(attempt.id, self.read(attempt))
        return self._readings[attempt.id]

    def remember(self, attempt_id: str, reading: Reading) -> None:
        """Judging only asks whether predictions differ, so their hash will do, and a term's fit in memory."""
        if (values := reading.predictions.value) is not None:
            digest = np.frombuffer(
                hashlib.sha256((values + 0).tobytes()).digest(), np.uint8
            )  # -0.0 + 0 is 0.0.
            reading = replace(reading, predictions=replace(reading.predictions, value=digest))
        self._readings[attempt_id] = reading
