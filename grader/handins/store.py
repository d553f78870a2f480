"""A challenge's attempts in the course's database. Files are kept by checksum, and nothing is deleted."""

import hashlib
import io
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import IO

from ..course.database import Database
from ..hooks import HandIn
from ..model.handout import Handout
from ..model.people import Verified
from ..util import storage
from ..util.files import MAX_PARSED_BYTES, File
from ..util.problems import Refusal
from .attempt import Attempt, Content, Declaration, Event, State, StoredFile, Upload
from .listing import enclosing_folder
from .reading import Reading, read_declaration, read_hand_in
from .unpacking import reading, unpack

CHUNK = 1 << 23


class Store:
    def __init__(self, database: Database, handout: Handout) -> None:
        self.database, self.handout = database, handout
        manifest = handout.manifest
        self._challenge, self._test_checksum = manifest.challenge, manifest.files[manifest.layout.test]
        # The release has these already, and they are most of what teams send.
        self._released = {
            manifest.files[name]: name for name in manifest.layout.files if name in manifest.files
        }
        self._opened = datetime.now(UTC)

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
            holds=tuple(hand_in.holds),
            perhaps_earlier=hand_in.perhaps_earlier,
            **origin,
        )

    def add(
        self, content: Content, order: float, verified: Verified, upload: Upload | None = None
    ) -> tuple[str, bool]:
        """Record an attempt. Return its id, and whether it is new."""
        key = storage.checksum(storage.adapter(Content).dump_json(content, exclude_defaults=True))[:16]
        if new := not self.database.get(Attempt, self._challenge, key):
            declared = self.declaration(content)
            attempt = Attempt(
                key, content, order, self._opened, self._test_checksum, verified, declared, upload
            )
            self.database.put(attempt, self._challenge, key)
        return key, new

    def set_state(self, attempt_id: str, state: State, reason: str | None = None) -> None:
        attempt = self.database.get(Attempt, self._challenge, attempt_id)
        assert attempt
        events = *attempt.events, Event(state, reason, datetime.now(UTC))
        self.database.put(replace(attempt, events=events), self._challenge, attempt_id)

    def attempts(self) -> list[Attempt]:
        return list(self.database.all(Attempt, self._challenge).values())

    def read(self, content: Content) -> Reading:
        return read_hand_in(self.files(content), self.handout, content.problems)

    def declaration(self, content: Content) -> Declaration:
        try:
            return read_declaration(self.files(content), self.handout, content)
        except Exception:  # Grading reads the same files, and reports the fault for this team alone.
            return Declaration(content.claims)

    def files(self, content: Content) -> list[File]:
        """Return the files, which are readable while the database is open.

        Folders that enclose them all are left out of the paths.
        """
        start = len(enclosing_folder([file.path for file in content.files]))
        return [
            File(file.path[start:], file.size, partial(self._get, file), file.checksum)
            for file in content.files
        ]

    def _put_all(self, files: Sequence[File]) -> list[StoredFile]:
        with self.database.transaction(), closing(unpack(files)) as unpacked:  # type: ignore[type-var]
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
