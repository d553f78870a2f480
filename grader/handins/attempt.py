"""An attempt: a hand-in as the store keeps it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from ..model.people import Member, TeamDetails
from ..util.problems import Problem

State = Literal["active", "superseded", "removed", "withdrawn"]
FOLDER = "folder"
"""The source of hand-ins that no plugin claims."""


@dataclass(frozen=True)
class StoredFile:
    path: str
    size: int
    checksum: str


@dataclass(frozen=True)
class Content:
    """All that makes an attempt what it is: the same content given again is the same attempt.

    The fields that `HandIn` has too mean the same here.
    """

    source: str
    name: str
    files: tuple[StoredFile, ...]
    identities: tuple[str, ...]
    members: tuple[Member, ...] = ()
    group: str | None = None
    claims: TeamDetails | None = None
    text: str | None = None
    arrived: datetime | None = None
    late: bool | None = None
    draft: bool = False
    problems: tuple[Problem, ...] = ()
    place: str | None = None
    child: str | None = None
    """The plain folder and the child of it that this attempt mirrors."""
    found_in: str | None = None
    """An archive among the plain hand-ins. A team may have made it, so it vouches only within itself."""
    late_by: timedelta | None = None


@dataclass(frozen=True)
class Attempt:
    id: str
    content: Content = field(repr=False)
    order: float
    recorded: datetime
    """When the run that stored it began. It orders attempts, and never decides lateness."""
    test_checksum: str
    """Of the test file that was out at that time."""
    state: State
    reason: str | None = None
