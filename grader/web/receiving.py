"""Taking an upload in. It is read, never run, and on disk before it gets its receipt."""

from __future__ import annotations

import hashlib
import logging
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, time, timedelta

from ..course.database import Database
from ..course.folder import Course
from ..handins.attempt import SERVER, Attempt, Upload, UploadKind
from ..handins.handed_out import HandedOut
from ..handins.reading import Reading
from ..handins.store import Store
from ..handins.unpacking import unpack
from ..hooks import HandIn
from ..model.settings import Rules
from ..render import moment
from ..teams.placing import Placer
from ..teams.records import Placement
from ..teams.register import Register
from ..teams.roster_changes import moved
from ..teams.tokens import Account
from ..util import storage
from ..util.files import File
from ..util.problems import Problem, Refusal, count, errors
from .served import ServedRelease

UNPACKED_FACTOR = 5
MAX_FILES = 500
MAX_NAME = 255
UNSCORED_PER_DAY = 50
UNSCORED_BYTES = 100_000_000
"""What a team can store without using its quota: once in invalid uploads, and once in follow-ups."""
SMALL = 100_000
"""Quiz answers fit in when that room is gone."""
log = logging.getLogger("grader.serve")


class Declined(Exception):
    """Nothing was stored."""

    def __init__(self, status: int, *problems: Problem) -> None:
        super().__init__(*problems)
        self.status, self.problems = status, problems

    @classmethod
    def because(cls, status: int, message: str, hint: str | None = None) -> Declined:
        return cls(status, Problem("error", message, hint))


def receive(
    served: ServedRelease,
    register: Register,
    account: Account,
    files: Sequence[File],
    arrived: datetime,
    limit: int,
    writing: threading.Lock,
) -> str:
    """Store an upload with its team, and return its id. `limit` is the largest upload in bytes."""
    course, name = register.course, served.release.name
    rules, group = course.rules(name), None if account.student else account.name
    hand_in = HandIn(account.name, files, (account.identity,), group=group, arrived=arrived)
    _refuse_excess(files, limit * UNPACKED_FACTOR, HandedOut(served.release.handout))
    # Reading takes longest, so it is done in a scratch store, where it holds up nobody else.
    reading, size = _read(served, hand_in)
    upload = Upload(kind_of(reading, rules), size, _checksum(files))
    with writing, register.database.transaction():
        records, store = served.records(register), Store(register.database, served.release.handout)
        team = (placer := Placer(records)).team_for(account)
        earlier = [records.attempts[key] for key, each in records.placements.items() if each.team == team]
        if reason := _no_room(
            upload, earlier, arrived, course, rules, served.release.handout.manifest.has_data
        ):
            raise Declined(429, reason, *own_problems(reading or Reading(), upload.kind, rules))
        content = store.keep(hand_in, SERVER)
        # Where the clock is coarse, the same file sent twice must still be two attempts.
        while not (added := store.add(content, len(records.attempts) + 1, True, upload=upload))[1]:
            content = replace(content, arrived=(arrived := arrived + timedelta(microseconds=1)))
        is_moving = account.owner in moved(records.roster, records.students.roster)
        placer.place_new(**{added[0]: Placement(owner=account.owner, during_question=is_moving)})
        if reading:
            served.remember(records.attempts[added[0]], reading)
    return added[0]


def quota_left(attempts: Sequence[Attempt], now: datetime, course: Course, rules: Rules) -> int:
    return max(0, rules.daily_quota - _used(attempts, "scored", now, course))


def next_day(now: datetime, course: Course) -> datetime:
    return datetime.combine(now.astimezone(course.zone).date() + timedelta(days=1), time(), course.zone)


def _used(attempts: Sequence[Attempt], kind: UploadKind, now: datetime, course: Course) -> int:
    """Count the uploads of this kind on the course's day."""
    times = [a.content.arrived for a in attempts if a.upload and a.upload.kind == kind and a.content.arrived]
    return [next_day(each, course) for each in times].count(next_day(now, course))


def kind_of(reading: Reading | None, rules: Rules) -> UploadKind:
    if reading is None:
        return "invalid"
    if reading.predictions.value is not None or (rules.score_from == "code" and reading.code.files):
        return "scored"
    others = reading.team, reading.code, reading.method, reading.quiz, reading.exercises
    tried = reading.predictions.files or any(problem.location for problem in reading.predictions.problems)
    return "follow-up" if not tried and any(part.value is not None for part in others) else "invalid"


def own_problems(reading: Reading, kind: UploadKind, rules: Rules) -> list[Problem]:
    """Return what is wrong with these files. A part that they lack may be in another attempt."""
    parts = reading.team, reading.code, reading.method
    quiz = reading.quiz.value.faults if reading.quiz.value else reading.quiz.problems
    excused = kind == "follow-up" or (kind == "scored" and rules.score_from == "code")
    first = [] if excused and errors(reading.predictions.problems) else reading.predictions.problems
    return [*first, *(problem for part in parts for problem in part.problems), *quiz]


def _refuse_excess(files: Sequence[File], room: int, handed_out: HandedOut) -> None:
    if any(len(file.path) > MAX_NAME for file in files):
        raise Declined.because(400, f"A file's name is longer than {MAX_NAME} characters.", "Shorten it.")
    size = 0
    # An archive that cannot be opened is an invalid upload, which the store tells of.
    with suppress(Refusal), closing(unpack(files, handed_out)) as unpacked:  # type: ignore[type-var]
        for number, file in enumerate(unpacked, 1):
            if (size := size + file.size) > room or number > MAX_FILES:
                excess = f"is larger than {room / 1e6:g} MB" if size > room else f"has over {MAX_FILES} files"
                hint = "Leave out data, models and environments."
                raise Declined.because(413, f"Unpacked, the upload {excess}.", hint)


def _read(served: ServedRelease, hand_in: HandIn) -> tuple[Reading | None, int]:
    with Database.open() as database:
        content = (store := Store(database, served.release.handout)).keep(hand_in, SERVER)
        size = sum(file.size + len(file.path) for file in content.files)
        try:
            return store.read(content), size
        except Exception:
            log.exception("An upload could not be read. It is kept, and grading will report it.")
            return None, size


def _checksum(files: Sequence[File]) -> str:
    """Return the checksum of the one file as it was sent, or else that of all their checksums."""
    sums = []
    for file in files:
        with file.open() as stream:
            sums.append(hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore[call-overload]
    return sums[0] if len(sums) == 1 else storage.checksum(" ".join(sorted(sums)).encode())


def _no_room(
    upload: Upload, earlier: list[Attempt], now: datetime, course: Course, rules: Rules, has_data: bool
) -> Problem | None:
    used = _used(earlier, upload.kind, now, course)
    tomorrow = f"The next day begins at {moment(next_day(now, course))}."
    if upload.kind == "scored":
        message = f"Your team has used today's quota of {count(rules.daily_quota, 'upload')}."
        return Problem("error", message, tomorrow) if used >= rules.daily_quota else None
    advice = "An upload with readable predictions is still taken: check yours with `grade validate`."
    advice = advice if has_data else "Check your files with `grade validate`, and leave out data."
    if used >= UNSCORED_PER_DAY:
        return Problem(
            "error", f"Your team has sent {used} {upload.kind} uploads today.", f"{advice} {tomorrow}"
        )
    stored = sum(a.upload.size for a in earlier if a.upload and a.upload.kind == upload.kind)
    if upload.size > SMALL and stored + upload.size > UNSCORED_BYTES:
        message = f"A team's {upload.kind} uploads may take {UNSCORED_BYTES // 10**6} MB in all."
        return Problem("error", message, advice)
    return None
