"""Marks that the staff give by hand."""

from dataclasses import dataclass
from typing import ClassVar

from ..util import storage
from .results import Receipt


@dataclass(frozen=True)
class Marking:
    """One team's marks, stored under its key."""

    KIND: ClassVar = "marking"

    points: dict[str, float]
    """By item of the rubric. An item that is not marked yet is absent."""
    comment: str = ""
    work: str = ""
    """The `work_checksum` of what the marker saw."""


def work_checksum(attempts: tuple[Receipt, ...]) -> str:
    """Return a checksum of what markers read: all files of the attempts that count, but for the data."""
    unread = "predictions", "quiz", "team", "passed over"
    files = {f.checksum for each in attempts if each.counts_for for f in each.files if f.role not in unread}
    return storage.checksum(" ".join(sorted(files)).encode())[:16]
