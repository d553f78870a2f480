"""The course as it is at this moment. The instructor's changes need no restart."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from ..course.folder import SETTINGS, Course
from ..course.release import Release
from ..teams import regrouping
from ..teams.directory import Directory
from ..util.problems import GraderError, Problem
from . import publishing, tokens
from .desk import Desk

T = TypeVar("T")
log = logging.getLogger("grader.serve")


@dataclass(frozen=True)
class Loaded:
    stamp: Hashable
    value: Any
    fault: str | None = None


class Site:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._loaded: dict[str, Loaded] = {}
        self._lock = threading.RLock()

    @property
    def course(self) -> Course:
        def load() -> Course:
            course = Course(self.root)
            course.settings  # noqa: B018  (It is read now, and kept.)
            return course

        return self._current("settings", _contents(self.root / SETTINGS), load, keep=True)

    @property
    def directory(self) -> Directory:
        stamp = _contents(*sorted(p for p in self.root.iterdir() if p.name.lower().startswith("roster.")))
        return self._current("roster", stamp, lambda: Directory(Course(self.root).roster()), keep=True)

    def directory_of(self, name: str, now: datetime) -> Directory:
        """Today's, unless the challenge keeps the teams of its time."""
        course, today = self.course, self.directory
        stamp = _contents(regrouping.path_of(course, name))
        last = self._current(f"last roster {name}", stamp, lambda: regrouping.last_used(course, name))
        stage = regrouping.stage_of(course, name, last, now)

        def load() -> Directory:
            students = regrouping.in_force(tuple(today.students), last, stage)
            return today if students == today.students else Directory(students)

        return self._current(f"roster {name}", (today, stamp, stage), load)

    @property
    def tokens(self) -> dict[str, tokens.Token]:
        """Those in force, by id."""
        course = Course(self.root)
        return self._current(
            "tokens",
            _contents(tokens.path_of(course)),
            lambda: {token.id: token for token in tokens.read_tokens(course).values() if not token.revoked},
        )

    def desk(self, name: str) -> Desk:
        course = Course(self.root)
        stamp = _contents(course.private / "releases" / name / "current")
        return self._current(f"release {name}", stamp, lambda: Desk(course, Release.open(course, name)))

    def publication(self, name: str) -> publishing.Publication | None:
        course = Course(self.root)
        try:
            status = course.publication(name).stat()
        except FileNotFoundError:
            return None
        stamp = status.st_mtime_ns, status.st_ino, status.st_size
        return self._current(f"publication {name}", stamp, lambda: publishing.read(course, name))

    def load(self) -> None:
        """So that what is broken shows at the start."""
        _ = self.directory, self.tokens, [self.desk(name) for name in self.course.released()]

    def faults(self) -> list[Problem]:
        """For the instructor."""
        hint = "The server goes on with the last version that it could read."
        return [
            Problem("error", loaded.fault, hint) for loaded in list(self._loaded.values()) if loaded.fault
        ]

    def _current(self, key: str, stamp: Hashable, load: Callable[[], T], keep: bool = False) -> T:
        """With `keep`, a slip in a file that is edited by hand does not stop the uploads."""
        with self._lock:
            last = self._loaded.get(key)
            if not last or last.stamp != stamp:
                try:
                    self._loaded[key] = Loaded(stamp, load())
                except (GraderError, OSError) as error:
                    if not (keep and last):
                        raise
                    log.error("%s The last readable version stays in force.", error)
                    self._loaded[key] = Loaded(stamp, last.value, str(error))
            return self._loaded[key].value


def _contents(*paths: Path) -> tuple[bytes | None, ...]:
    """The files are small, and a time stamp can miss a quick second change."""

    def read(path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except OSError:
            return None

    return tuple(map(read, paths))
