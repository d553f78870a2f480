"""A case: one team with all that is known of it before anything is scored."""

from dataclasses import dataclass, field
from datetime import datetime

from ..handins.work import Work
from ..model.settings import Ruling
from ..teams.membership import Lineup
from ..teams.teams import Team
from ..util.problems import Problem
from .counting import Counted


@dataclass
class Case:
    team: Team
    deadline: datetime | None
    lineup: Lineup = field(init=False)
    counted: Counted | None = None
    """None for a team that handed nothing in."""
    entry: Work | None = None
    problems: list[Problem] = field(default_factory=list)
    attention: list[Problem] = field(default_factory=list)
    holds: list[Problem] = field(default_factory=list)
    failure: str | None = None
    ruling: Ruling | None = None
    comment: str | None = None
    prizes: list[str] = field(default_factory=list)
    extended: bool = False
