"""What `grade publish` freezes for the server."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar


@dataclass(frozen=True)
class Publication:
    KIND: ClassVar = "publication"

    time: datetime
    teams: dict[str, tuple[int, ...]]
    """The students who may read each team's page, by the team's key."""


@dataclass(frozen=True)
class PublishedPage:
    """A team's page under its key, a student's own under `personal_key`, the final board under none."""

    KIND: ClassVar = "page"

    html: str


def personal_key(team: str, student: int) -> str:
    return f"{team}/{student}"
