"""Quiz sheets: which variant of each question a student gets.

A release stores a pool of variants for each question, and a sheet's number picks one from each pool through
SHA-256. So a small file holds a million sheets, and they are the same on every machine.

A release that changes the questions makes a new edition. It keeps the `earlier` ones, and its sheets take the
next million numbers, so that the number on an answers file tells which questions its team was given.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

from ..model.people import id_key
from ..util.storage import require_format

FORMAT = 2
SHEETS = 999_999
EDITION = 1_000_000
Frozen = dict[str, Any]
"""The public part of a quiz or its keys, as JSON holds them."""


def sheet_of(student_id: str, public: Frozen) -> int:
    return sheets_of_student(student_id, public)[0]


def sheets_of_student(student_id: str, public: Frozen) -> list[int]:
    """Return the student's sheet in each edition, the newest first."""
    return [
        number * EDITION + 1 + _pick(each, each["sheets"], "student", id_key(student_id))
        for number, each in enumerate(editions(public))
    ][::-1]


def is_sheet(number: int, public: Frozen) -> bool:
    return (
        number // EDITION < len(editions(public))
        and 0 < number % EDITION <= edition(number, public)["sheets"]
    )


def question_names(public: Frozen) -> list[str]:
    """Return the names of all editions' questions."""
    return list(dict.fromkeys(q["name"] for each in editions(public)[::-1] for q in each["questions"]))


def variants(sheet: int, public: Frozen) -> Iterator[tuple[Frozen, int]]:
    """Each question, with the place of this sheet's variant in its pool."""
    own = edition(sheet, public)
    for question in own["questions"]:
        yield question, _pick(own, len(question["variants"]), question["name"], str(sheet))


def edition(sheet: int, frozen: Frozen) -> Frozen:
    return editions(frozen)[sheet // EDITION]


def editions(frozen: Frozen) -> list[Frozen]:
    require_format("The quiz", frozen["format"], FORMAT)
    return [*frozen.get("earlier", ()), frozen]


def first_sheet(public: Frozen) -> int:
    """Return the first sheet of the newest edition."""
    return 1 + EDITION * (len(editions(public)) - 1)


def _pick(public: Frozen, count: int, *words: str) -> int:
    message = "\0".join((public["salt"], *words)).encode(errors="replace")
    return int.from_bytes(hashlib.sha256(message).digest()) % count
