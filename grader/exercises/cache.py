"""Finished results, in a file for each state of a team's code."""

import json
from dataclasses import astuple, dataclass
from typing import Literal

from ..course.folder import Course
from ..course.release import Release
from ..handins.definitions import code_files
from ..handins.work import Work
from ..model.exercise import ExerciseResult
from ..runs.job import Folder, Limits
from ..util import storage
from ..util.problems import GraderError
from .frozen import private_file


@dataclass(frozen=True, kw_only=True)
class _Record:
    format: Literal[1] = 1
    environment: str
    results: dict[str, ExerciseResult]
    """By the checksum of the frozen exercise, so that correcting one leaves the others' results."""


class Cache:
    def __init__(self, course: Course, release: Release) -> None:
        rules = course.rules(release.name)
        self._folder = course.private / "runs" / release.name / "exercises"
        self._setting = [astuple(Limits.of(rules)), rules.python]
        self._checksums = {
            exercise.name: release.record.files[private_file(position)]
            for position, exercise in enumerate(release.handout.manifest.exercises)
        }

    def key(self, work: Work) -> str:
        code = Folder(tuple(code_files(work.files)))
        return storage.checksum(json.dumps([self._setting, code.checksums()]).encode())

    def load(self, key: str, environment: str | None = None) -> dict[str, ExerciseResult]:
        """Return the results that still hold, by name. None do if they are damaged or from another Python."""
        try:
            record = storage.from_json(_Record, self._folder / f"{key}.json")
        except GraderError:
            return {}
        found = record.results if environment in (record.environment, None) else {}
        return {name: found[checksum] for name, checksum in self._checksums.items() if checksum in found}

    def save(self, key: str, environment: str, results: dict[str, ExerciseResult]) -> None:
        by_checksum = {self._checksums[name]: result for name, result in results.items()}
        record = _Record(environment=environment, results=by_checksum)
        storage.write(self._folder / f"{key}.json", storage.to_json(record), durable=False)
