"""One release on the server. What its pages say comes from the code that grades it later."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..course import Course
from ..intake.attempt import Attempt
from ..intake.store import Store
from ..judging.cases import Case, cases_of
from ..judging.directory import Directory
from ..judging.naming import PublicNames
from ..people import Student
from ..problems import Problem
from ..reading.hand_in import Reading, read_hand_in
from ..release import Release
from ..settings import Rules
from . import ledger
from .board import Board


@dataclass(frozen=True)
class Situation:
    """All teams, as `grade NAME` would find them now."""

    course: Course
    directory: Directory
    version: tuple[int, int]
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
        self._judging = threading.Lock()
        self._readings: dict[str, Reading] = {}
        self._last: Situation | None = None
        with self.store() as store:
            ledger.prepare(store)

    def store(self) -> AbstractContextManager[Store]:
        return Store.open(self.course, self.release.handout)

    def situation(self, course: Course, directory: Directory) -> Situation:
        """No older than this call. Requests that wait together share one judging."""
        wanted = self._version()
        with self._judging:
            last = self._last
            same_rules = last and last.course is course and last.directory is directory
            if not (last and same_rules and last.version >= wanted):
                version = self._version()
                with self.store() as store:
                    attempts = store.attempts()
                judged = self.judge(attempts, course.rules(self.release.name), directory.students)
                self._last = last = Situation(course, directory, version, attempts, *judged)
            return last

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

    def _version(self) -> tuple[int, int]:
        """The store only grows."""
        query = "SELECT coalesce((SELECT max(rowid) FROM attempts), 0), (SELECT count(*) FROM events)"
        with self.store() as store:
            return store.database.execute(query).fetchone()
