"""Taking an upload in. It is read, never run, and on disk before it gets its receipt."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta

from ..course.folder import Course
from ..handins.reading import Reading, read_hand_in
from ..handins.store import Store
from ..handins.unpacking import unpack
from ..hooks import HandIn
from ..model.settings import Rules
from ..render import moment
from ..teams.teams import Team
from ..util import storage
from ..util.files import File
from ..util.problems import Problem, Refusal, count, errors
from . import ledger
from .desk import Desk
from .ledger import SOURCE, Kind, Upload
from .tokens import Holder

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
    desk: Desk,
    course: Course,
    holder: Holder,
    team: Team,
    files: Sequence[File],
    arrived: datetime,
    limit: int,
) -> Upload:
    """`limit` is the largest upload in bytes."""
    rules, hand_in = course.rules(desk.release.name), holder.hand_in(files, arrived)
    _refuse_excess(files, limit * UNPACKED_FACTOR)
    # Reading takes longest, so it is done in a scratch store, where it holds up nobody else.
    reading, size = _read(desk, hand_in)
    kind = kind_of(reading, rules)
    upload = Upload("", *ledger_keys(holder, team), kind, size, _checksum(files), arrived.timestamp())
    with desk.writing, desk.store() as store, store.transaction():
        earlier = ledger.of_team(store, upload.token, upload.team)
        if reason := _no_room(upload, earlier, arrived, course, rules):
            raise Declined(429, reason, *own_problems(reading or Reading(), kind, rules))
        content, position = store.keep(hand_in, SOURCE), ledger.length(store) + 1
        # Where the clock is coarse, the same file sent twice must still be two attempts.
        while not (added := store.add(content, position))[1]:
            content = replace(content, arrived=(arrived := arrived + timedelta(microseconds=1)))
        upload = replace(upload, attempt=added[0])
        ledger.add(store, upload)
        if reading:
            desk.remember(upload.attempt, reading)
    return upload


def ledger_keys(holder: Holder, team: Team) -> tuple[str, str]:
    return holder.identity, next((key for key in team.identities if key != holder.identity), holder.identity)


def kind_of(reading: Reading | None, rules: Rules) -> Kind:
    if reading is None:
        return "invalid"
    if reading.predictions.value is not None or (rules.score_from == "code" and reading.code.value):
        return "scored"
    others = reading.team, reading.code, reading.method, reading.quiz
    tried = reading.predictions.files or any(problem.location for problem in reading.predictions.problems)
    return "follow-up" if not tried and any(part.value is not None for part in others) else "invalid"


def own_problems(reading: Reading, kind: Kind, rules: Rules) -> list[Problem]:
    """What is wrong with these files. A part that they lack may be in another attempt."""
    parts = reading.team, reading.code, reading.method, reading.quiz
    excused = kind == "follow-up" or (kind == "scored" and rules.score_from == "code")
    first = [] if excused and errors(reading.predictions.problems) else reading.predictions.problems
    return [*first, *(problem for part in parts for problem in part.problems)]


def _refuse_excess(files: Sequence[File], room: int) -> None:
    if any(len(file.path) > MAX_NAME for file in files):
        raise Declined.because(400, f"A file's name is longer than {MAX_NAME} characters.", "Shorten it.")
    size = 0
    # An archive that cannot be opened is an invalid upload, which the store tells of.
    with suppress(Refusal), closing(unpack(files)) as unpacked:  # type: ignore[type-var]
        for number, file in enumerate(unpacked, 1):
            if (size := size + file.size) > room or number > MAX_FILES:
                excess = f"is larger than {room / 1e6:g} MB" if size > room else f"has over {MAX_FILES} files"
                hint = "Leave out data, models and environments."
                raise Declined.because(413, f"Unpacked, the upload {excess}.", hint)


def _read(desk: Desk, hand_in: HandIn) -> tuple[Reading | None, int]:
    with Store.open(None, desk.release.handout) as store:
        content = store.keep(hand_in, SOURCE)
        size = sum(file.size + len(file.path) for file in content.files)
        try:
            return read_hand_in(store.files(content), store.handout, content.problems), size
        except Exception:
            log.exception("An upload could not be read. It is kept, and grading will report it.")
            return None, size


def _checksum(files: Sequence[File]) -> str:
    """Of the one file as it was sent, so that a team can check it; else of all their checksums."""
    sums = []
    for file in files:
        with file.open() as stream:
            sums.append(storage.checksum(stream.read()))
    return sums[0] if len(sums) == 1 else storage.checksum(" ".join(sorted(sums)).encode())


def _no_room(
    upload: Upload, earlier: list[Upload], now: datetime, course: Course, rules: Rules
) -> Problem | None:
    used = ledger.used(earlier, upload.kind, now, course.zone)
    tomorrow = f"The next day begins at {moment(ledger.next_day(now, course.zone))}."
    if upload.kind == "scored":
        message = f"Your team has used today's quota of {count(rules.daily_quota, 'upload')}."
        return Problem("error", message, tomorrow) if used >= rules.daily_quota else None
    advice = "An upload with readable predictions is still taken: check yours with `grade validate`."
    if used >= UNSCORED_PER_DAY:
        return Problem(
            "error", f"Your team has sent {used} {upload.kind} uploads today.", f"{advice} {tomorrow}"
        )
    stored = sum(other.size for other in earlier if other.kind == upload.kind)
    if upload.size > SMALL and stored + upload.size > UNSCORED_BYTES:
        message = f"A team's {upload.kind} uploads may take {UNSCORED_BYTES // 10**6} MB in all."
        return Problem("error", message, advice)
    return None
