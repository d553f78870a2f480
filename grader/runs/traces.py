"""Jobs whose result is an answer and not a file, kept by everything that decides it."""

import base64
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal

from ..course.folder import Course
from ..util import storage
from ..util.problems import GraderError
from .dispatcher import Dispatcher
from .job import Folder, Job, Limits, Trace


@dataclass(frozen=True, kw_only=True)
class _Record:
    format: Literal[1] = 1
    environment: str
    trace: Trace
    answer: str
    """In base 64."""


class Traces:
    """Runs jobs that share `data` and `limits`, each only once. Their traces come without output files."""

    def __init__(self, course: Course, challenge: str, data: Folder, limits: Limits | None = None) -> None:
        rules = course.rules(challenge)
        self._folder = course.private / "runs" / challenge / "traces"
        self._data, self._limits = data, limits or Limits.of(rules)
        self._setting = [data.checksums(), astuple(self._limits), rules.python]

    def stored(self, jobs: Sequence[Job], environment: str | None = None) -> dict[str, Trace]:
        """Return by id the traces of the jobs that have run, in `environment` or else in any."""
        found = {}
        for job in jobs:
            try:
                record = storage.from_json(_Record, self._path(job))
                if environment in (record.environment, None):
                    found[job.id] = replace(record.trace, answer=base64.b64decode(record.answer))
            except (GraderError, ValueError):
                continue
        return found

    def run(self, jobs: Sequence[Job], dispatcher: Dispatcher, label: str) -> dict[str, Trace | Exception]:
        """Return by id each job's trace, or the failure of our machinery, which is not kept."""
        found: dict[str, Trace | Exception] = {**self.stored(jobs, dispatcher.fingerprint)}
        due = {job.id: job for job in jobs if job.id not in found}
        for name, trace in dispatcher.run(list(due.values()), self._data, label, self._limits):
            if isinstance(trace, Trace):
                trace = replace(trace, outputs={}, refused=())
                answer = base64.b64encode(trace.answer).decode()
                record = _Record(
                    environment=dispatcher.fingerprint, trace=replace(trace, answer=b""), answer=answer
                )
                storage.write(self._path(due[name]), storage.to_json(record), durable=False)
            found[name] = trace
        return found

    def _path(self, job: Job) -> Path:
        steps = [step.orders() for step in job.steps]
        content = [self._setting, job.hand_in.checksums(), steps, sorted(job.copies.items()), job.seed]
        return self._folder / f"{storage.checksum(json.dumps(content).encode())}.json"
