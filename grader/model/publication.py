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
    """A team's page under the team's key, or the final board under no key."""

    KIND: ClassVar = "page"

    html: str
