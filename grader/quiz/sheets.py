"""Quiz sheets: which variant of each question a student gets.

A release stores a pool of variants for each question, and a sheet's number picks one from each pool through
SHA-256. So a small file holds a million sheets, and they are the same on every machine.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

from ..model.people import id_key
from ..util.storage import require_format

FORMAT = 2
SHEETS = 999_999
Frozen = dict[str, Any]
"""The public part of a quiz or its keys, as JSON holds them."""


def sheet_of(student_id: str, public: Frozen) -> int:
    return 1 + _pick(public, public["sheets"], "student", id_key(student_id))


def question_names(public: Frozen) -> list[str]:
    return [question["name"] for question in _questions(public)]


def variants(sheet: int, public: Frozen) -> Iterator[tuple[Frozen, int]]:
    """Each question, with the place of this sheet's variant in its pool."""
    for question in _questions(public):
        yield question, _pick(public, len(question["variants"]), question["name"], str(sheet))


def _questions(public: Frozen) -> list[Frozen]:
    require_format("The quiz", public["format"], FORMAT)
    return public["questions"]


def _pick(public: Frozen, count: int, *words: str) -> int:
    message = "\0".join((public["salt"], *words)).encode(errors="replace")
    return int.from_bytes(hashlib.sha256(message).digest()) % count
