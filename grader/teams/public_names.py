"""What a team is called in public."""

import re
from collections.abc import Sequence

from ..model.people import fold, id_key
from ..util.seeds import Seeds
from .matching import plain
from .team import Team


class PublicNames:
    """A name that may be a person's, or hold a student id, gives way to a pseudonym."""

    def __init__(self, teams: Sequence[Team], seeds: Seeds) -> None:
        self._seeds, everyone = (
            seeds.child("pseudonyms"),
            [member for team in teams for member in team.claimed],
        )
        self._private = {word for member in everyone for word in _tokens(member.name or "") if len(word) > 2}
        self._private |= {id_key(member.id) for member in everyone if member.id and len(member.id) > 3}

    def of(self, team: Team) -> str:
        name, own = team.name, [word for member in team.claimed for word in _tokens(member.name or "")]
        telling = (
            re.search(r"\d{5}|@", name)
            or any(
                word in self._private or word in own or id_key(word) in self._private
                for word in _tokens(name)
            )
            or any(len(word) > 3 and _typed(word) in _typed(name) for word in own)
        )
        if team.named and not telling:
            return name
        return f"Team {self._seeds.child(team.key).secret.hex()[:6].upper()}"


def _typed(text: str) -> str:
    """Return the same for Jürgen, Juergen and Jurgen."""
    return re.sub(r"(?<=[aou])e", "", plain(text))


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))
