"""Who may sign in. A token is shown once, and only its hash is kept."""

from __future__ import annotations

import hmac
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ..course.folder import Course
from ..hooks import HandIn
from ..model.people import Member, Student, fold
from ..teams.directory import Directory, identity_of
from ..util import storage
from ..util.files import File

ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"
"""Without the characters that are mistaken for each other."""
LENGTH, ID_LENGTH = 28, 8


@dataclass(frozen=True)
class Holder:
    """A team, a student who is in none on the roster, or the instructor."""

    name: str
    identity: str
    student: Member | None = None

    @classmethod
    def of(cls, student: Student) -> Holder:
        if student.team:
            return cls.team(student.team)
        return cls(student.member.label, f"token:{identity_of(student)}", student.member)

    @classmethod
    def team(cls, name: str) -> Holder:
        return cls(name, f"token:{fold(name)}")

    @classmethod
    def called(cls, name: str, directory: Directory) -> Holder:
        student = directory.called(name) or directory.find(Member(id=name), by_name=False)
        return cls.of(student) if student else cls.team(" ".join(name.split()))

    def hand_in(self, files: Sequence[File] = (), arrived: datetime | None = None) -> HandIn:
        """A team's members are looked up at grading. Stored here, one who changed teams would merge both."""
        if self.student:
            member = replace(self.student, accounts=(self.identity,))
            return HandIn(self.name, files, (self.identity,), members=(member,), arrived=arrived)
        return HandIn(self.name, files, (self.identity,), group=self.name, arrived=arrived)


INSTRUCTOR = Holder("Instructor", "instructor")


@dataclass(frozen=True)
class Token:
    holder: Holder
    id: str
    """The first characters, which say whose token is being tried. The rest is the secret."""
    digest: str
    issued: datetime
    revoked: bool = False

    def accepts(self, typed: str) -> bool:
        return not self.revoked and hmac.compare_digest(self.digest, _digest(typed))


@dataclass(frozen=True, kw_only=True)
class Record:
    format: Literal[1] = 1
    tokens: tuple[Token, ...] = ()


def new_token(holder: Holder) -> tuple[Token, str]:
    """What to keep, and what to give to the holder."""
    text = "-".join("".join(secrets.choice(ALPHABET) for _ in range(4)) for _ in range(LENGTH // 4))
    return Token(holder, id_of(text), _digest(text), datetime.now(UTC)), text


def plain(typed: str) -> str:
    """Without what mail programs and keyboards do to a token."""
    return re.sub("[^a-z0-9]", "", fold(typed))


def id_of(typed: str) -> str:
    return plain(typed)[:ID_LENGTH]


def _digest(typed: str) -> str:
    """A token is random and long, so a slow hash would add nothing."""
    return storage.checksum(plain(typed).encode())


def path_of(course: Course) -> Path:
    return course.private / "tokens.json"


def read_tokens(course: Course) -> dict[str, Token]:
    """By the holder's identity."""
    record = storage.from_json(Record, path_of(course)) if path_of(course).exists() else Record()
    return {token.holder.identity: token for token in record.tokens}


@contextmanager
def changing_tokens(course: Course) -> Iterator[dict[str, Token]]:
    """With a lock of its own, since a revocation cannot wait for a long grading run."""
    from filelock import FileLock

    with FileLock(course.private / "tokens.lock"):
        tokens = read_tokens(course)
        yield tokens
        storage.write(path_of(course), storage.to_json(Record(tokens=tuple(tokens.values()))))
