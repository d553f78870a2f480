"""The append-only store of a challenge's attempts: one SQLite file, with files kept by checksum."""

from __future__ import annotations

import hashlib
import io
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..hooks import HandIn
from ..model.handout import Handout
from ..util import storage
from ..util.files import MAX_PARSED_BYTES, File
from ..util.problems import GraderError, Refusal
from .attempt import Attempt, Content, State, StoredFile
from .listing import enclosing_folder
from .unpacking import reading, unpack

if TYPE_CHECKING:
    from ..course.folder import Course

FORMAT = 1
CHUNK = 1 << 23
TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS chunks (checksum TEXT, part INTEGER, deflated BLOB, PRIMARY KEY (checksum, part));
CREATE TABLE IF NOT EXISTS attempts (
    id TEXT PRIMARY KEY, content TEXT, position REAL, recorded TEXT, test_checksum TEXT);
CREATE TABLE IF NOT EXISTS events (attempt TEXT, state TEXT, reason TEXT, time TEXT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Store:
    def __init__(self, database: sqlite3.Connection, handout: Handout) -> None:
        self.database, self.handout = database, handout
        manifest = handout.manifest
        self._test_checksum = manifest.files[manifest.layout.test]
        data = manifest.layout.train, manifest.layout.test, manifest.layout.labels
        # The release has these already, and they are most of what teams send.
        self._released = {manifest.files[name]: name for name in data if name in manifest.files}
        self._opened = datetime.now(UTC)

    @classmethod
    @contextmanager
    def open(cls, course: Course | None, handout: Handout) -> Iterator[Store]:
        """Without a course, a scratch store that vanishes."""
        path: Path | str = ""
        if course:
            path = course.private / "attempts" / f"{handout.manifest.challenge}.sqlite"
            path.parent.mkdir(exist_ok=True)
        with closing(
            sqlite3.connect(path, timeout=120, isolation_level=None, check_same_thread=False)
        ) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise GraderError(
                    f"{path} has format {version}, from a later version. Upgrade challenge-grader."
                )
            if not version:
                database.executescript(TABLES)
            yield cls(database, handout)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when it ends. It can be nested."""
        nested = self.database.in_transaction
        self.database.execute("SAVEPOINT step" if nested else "BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            if self.database.in_transaction:
                for statement in ("ROLLBACK TO step", "RELEASE step") if nested else ("ROLLBACK",):
                    self.database.execute(statement)
            raise
        self.database.execute("RELEASE step" if nested else "COMMIT")

    def keep(self, hand_in: HandIn, source: str, **origin: str | None) -> Content:
        """Store the files. If they cannot be unpacked, they are kept as they came, with the cause."""
        problems = hand_in.problems
        try:
            files = self._put_all(hand_in.files)
        except Refusal as refusal:
            problems, files = (*problems, refusal.problem), self._salvage(hand_in.files)
        return Content(
            source,
            hand_in.name,
            tuple(sorted(files, key=lambda file: file.path)),
            tuple(sorted(hand_in.identities)),
            tuple(hand_in.members),
            hand_in.group,
            hand_in.claims,
            hand_in.text,
            hand_in.arrived and hand_in.arrived.astimezone(UTC),
            hand_in.late,
            hand_in.draft,
            tuple(problems),
            late_by=hand_in.late_by,
            **origin,
        )

    def add(self, content: Content, order: float = 0) -> tuple[str, bool]:
        """The attempt's id, and whether it is new."""
        record = storage.adapter(Content).dump_json(content, exclude_defaults=True)
        attempt_id = storage.checksum(record)[:16]
        row = attempt_id, record, order, self._opened.isoformat(), self._test_checksum
        added = self.database.execute("INSERT OR IGNORE INTO attempts VALUES (?, ?, ?, ?, ?)", row)
        return attempt_id, added.rowcount == 1

    def set_state(self, attempt_id: str, state: State, reason: str | None = None) -> None:
        row = attempt_id, state, reason, datetime.now(UTC).isoformat()
        self.database.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)

    def attempts(self) -> list[Attempt]:
        events = self.database.execute("SELECT attempt, state, reason FROM events ORDER BY rowid")
        latest = {attempt: (state, reason) for attempt, state, reason in events}
        return [
            Attempt(
                key,
                _parsed(content),
                order,
                datetime.fromisoformat(at),
                test,
                *latest.get(key, ("active", None)),
            )
            for key, content, order, at, test in self.database.execute("SELECT * FROM attempts ORDER BY id")
        ]

    def files(self, content: Content) -> list[File]:
        """Readable while the store is open. Folders that enclose them all are left out of the paths."""
        start = len(enclosing_folder([file.path for file in content.files]))
        return [
            File(file.path[start:], file.size, partial(self._get, file), file.checksum)
            for file in content.files
        ]

    def _put_all(self, files: Sequence[File]) -> list[StoredFile]:
        with self.transaction(), closing(unpack(files)) as unpacked:  # type: ignore[type-var]
            return [self._put(file) for file in unpacked]

    def _salvage(self, files: Sequence[File]) -> list[StoredFile]:
        kept, room = [], MAX_PARSED_BYTES
        for file in files[:1000]:
            if not file.link and file.size <= room:
                try:
                    kept.append(self._put(file))
                    room -= file.size
                except Refusal:
                    continue
        return kept

    def _put(self, file: File) -> StoredFile:
        with tempfile.SpooledTemporaryFile(64 << 20) as copy:
            digest = hashlib.sha256()
            with reading(file), file.open() as stream:
                while chunk := stream.read(CHUNK):
                    digest.update(chunk)
                    copy.write(chunk)
            stored = StoredFile(file.path, copy.tell(), digest.hexdigest())
            have = self.database.execute(
                "SELECT 1 FROM chunks WHERE checksum = ?", [stored.checksum]
            ).fetchone()
            if not have and stored.checksum not in self._released:
                copy.seek(0)
                for part, chunk in enumerate(iter(partial(copy.read, CHUNK), b"")):
                    row = stored.checksum, part, zlib.compress(chunk, 1)
                    self.database.execute("INSERT INTO chunks VALUES (?, ?, ?)", row)
        return stored

    def _get(self, file: StoredFile) -> IO[bytes]:
        if name := self._released.get(file.checksum):
            return (self.handout.folder / name).open("rb")
        content = io.BytesIO() if file.size <= MAX_PARSED_BYTES else tempfile.TemporaryFile()  # noqa: SIM115
        query = "SELECT deflated FROM chunks WHERE checksum = ? ORDER BY part"
        for (deflated,) in self.database.execute(query, [file.checksum]).fetchall():
            content.write(zlib.decompress(deflated))  # zlib checks each chunk against its own checksum.
        if content.tell() != file.size:
            raise FileNotFoundError(f"The store lacks {file.path}.")
        content.seek(0)
        return content


@lru_cache(1 << 14)
def _parsed(record: bytes) -> Content:
    """The server lists the attempts after every upload, and they never change."""
    return storage.adapter(Content).validate_json(record)
