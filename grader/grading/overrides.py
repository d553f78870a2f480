"""An override lifts the holds that it was written for, and none that arise afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..course.database import Database
from ..util.problems import Problem
from .review import Review


@dataclass(frozen=True)
class Lifted:
    """The holds that a team had when its override first applied. It is stored under the team's key."""

    KIND: ClassVar = "lifted"

    ruling: str
    holds: tuple[str, ...]


def suspend_older_overrides(database: Database, challenge: str, teams: Sequence[Sequence[Review]]) -> None:
    """Record what each new override lifts, and take the ruling from each team that has a newer hold."""
    with database.transaction():
        known = database.all(Lifted, challenge)
        for reviews in teams:
            team = reviews[0].team
            # Where the points are set, no hold can change them.
            if not (ruling := team.ruling) or ruling.points is not None:
                if team.key in known:
                    database.delete(Lifted, challenge, team.key)
                continue
            holds = {hold.message for review in reviews for hold in (*review.holds, *review.unknown)}
            lifted, written = known.get(team.key), ruling.model_dump_json()
            if lifted and lifted.ruling == written:
                if not holds <= set(lifted.holds):
                    team.ruling = None
                    hint = "To let it settle this too, change its reason."
                    reviews[0].attention.append(
                        Problem("error", "Its override is older than this hold.", hint)
                    )
            # An override that is written in advance waits for the work.
            elif holds or team.has_handed_in:
                database.put(Lifted(written, tuple(sorted(holds))), challenge, team.key)
