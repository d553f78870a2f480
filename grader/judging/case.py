"""A case: one team with all that is known of it before anything is scored."""

from dataclasses import dataclass, field
from datetime import datetime

from ..entry import Entry
from ..problems import Problem
from ..settings import Ruling
from .counting import Counted
from .membership import Lineup
from .teams import Team


@dataclass
class Case:
    team: Team
    deadline: datetime | None
    lineup: Lineup = field(init=False)
    counted: Counted | None = None
    """None for a team that handed nothing in."""
    entry: Entry | None = None
    problems: list[Problem] = field(default_factory=list)
    attention: list[Problem] = field(default_factory=list)
    holds: list[Problem] = field(default_factory=list)
    failure: str | None = None
    ruling: Ruling | None = None
    comment: str | None = None
    prizes: list[str] = field(default_factory=list)
    extended: bool = False
