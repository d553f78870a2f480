"""Finished runs, one file each, named after everything that decides the result."""

import base64
import json
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal

from ..course.folder import Course
from ..course.release import Release
from ..handins.work import Work
from ..model.results import Flag, RunResult
from ..util import storage
from ..util.arrays import pack, raw, unpack
from ..util.problems import GraderError, Problem
from .job import Folder, Limits
from .verdict import Rerun


@dataclass(frozen=True, kw_only=True)
class _Record:
    format: Literal[1] = 1
    environment: str
    result: RunResult
    predictions: str | None
    """An .npy file in base 64."""
    flags: tuple[Flag, ...]
    attention: tuple[Problem, ...]
    undecided: bool
    output: str | None
    scores: tuple[float | None, ...] = ()
    needs_seeds: bool = False


class Cache:
    def __init__(self, course: Course, release: Release) -> None:
        rules = course.rules(release.name)
        self.folder = course.private / "runs" / release.name
        self._setting = [release.record.files, astuple(Limits.of(rules)), rules.python]

    def key(self, work: Work) -> str:
        """Hash the setting, the files and the handed-in predictions, with which the run is compared."""
        files = Folder(work.files).checksums()
        predictions = None if work.predictions is None else storage.checksum(raw(work.predictions))
        basis = [self._setting, files, predictions, work.prediction_file, *filter(None, [work.run])]
        return storage.checksum(json.dumps(basis).encode())

    def load(self, key: str, environment: str | None = None) -> Rerun | None:
        """Return the stored run. None, so that it runs again, if damaged or of another format or Python."""
        try:
            fields = dict(vars(storage.from_json(_Record, self._path(key))))
            if saved := fields["predictions"]:
                fields["predictions"] = unpack(base64.b64decode(saved))
        except (GraderError, ValueError, EOFError):
            return None
        del fields["format"]
        return Rerun(**fields) if environment in (fields.pop("environment"), None) else None

    def save(self, key: str, environment: str, rerun: Rerun) -> None:
        saved = None if rerun.predictions is None else base64.b64encode(pack(rerun.predictions)).decode()
        fields: dict[str, Any] = vars(rerun) | {"predictions": saved}
        del fields["missing_tool"]  # Such a run is never kept.
        record = _Record(environment=environment, **fields)
        storage.write(self._path(key), storage.to_json(record), durable=False)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"
