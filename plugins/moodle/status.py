"""The worksheet's status, such as "Submitted for grading - 3 hours late", in four languages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from grader import fold

State = Literal["submitted", "draft", "reopened", "nothing", "unknown"]

_STATES: dict[State, str] = {
    "submitted": "submitted for grading|zur bewertung abgegeben|remis pour évaluation|enviado para calificar",
    "draft": "draft|entwurf|brouillon|borrador",
    "reopened": "reopened|erneut geöffnet|rouvert|re-?abierto",
    "nothing": "(no|new) submission|(keine|neue) abgabe|pas de travail|non remis|nouveau travail"
    "|(sin|nueva) (entrega|envío)|no entregado",
}
_LATE = re.compile(r"\blate\b|spät|retard|tarde|después|retras")
# The only remark with a date is an extension.
_DATE = re.compile(r"\b20\d\d\b")
_UNITS = {
    r"year|jahr|an\b|ans\b|année|año": timedelta(days=365),
    r"day|tag|jour|día": timedelta(days=1),
    r"hour|stunde|heure|hora": timedelta(hours=1),
    r"min": timedelta(minutes=1),
    r"se[ckg]|s\b": timedelta(seconds=1),
}


@dataclass(frozen=True)
class Status:
    state: State = "unknown"
    late: bool = False
    delay: timedelta | None = None
    """Moodle gives the two largest units, so the work may be a little later still."""
    extended: bool = False
    """Moodle has another due date for this student, from which it counts the delay."""


def read_status(cell: str, overridden: bool = False) -> Status:
    first, *remarks = re.split(" [-–—] ", fold(cell))
    state: State = next((state for state, words in _STATES.items() if re.match(words, first)), "unknown")
    if state not in ("submitted", "draft"):
        # A time here tells how long ago the due date was, or when the teacher reopened the attempt.
        return Status(state)
    extended = overridden or any(map(_DATE.search, remarks))
    timed = [remark for remark in remarks if re.search(r"\d", remark) and not _DATE.search(remark)]
    if late := next(filter(_LATE.search, (first, *timed)), None):
        return Status(state, True, _duration(late), extended)
    return Status() if timed and state == "submitted" else Status(state, extended=extended)


def _duration(remark: str) -> timedelta | None:
    found = ((re.search(rf"\b(\d{{1,3}}) (?:{words})", remark), unit) for words, unit in _UNITS.items())
    return sum((int(number[1]) * unit for number, unit in found if number), timedelta()) or None


def shared_status(statuses: Sequence[Status]) -> Status:
    """The status of a submission that these students share. One member's extension covers it."""
    for state in _STATES:
        if own := [status for status in statuses if status.state == state]:
            late = all(status.late for status in own)
            delay = min(filter(None, (status.delay for status in own)), default=None) if late else None
            return Status(state, late, delay, any(status.extended for status in own))
    return Status()
