"""Which team the instructor means by a name, and what a team is called in public."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..model.people import Member, TeamDetails, fold, id_key, name_key
from ..util.seeds import Seeds
from .directory import has_official_name, plain
from .teams import Team, by_mail


class Names:
    """What is vouched for comes before what is claimed, so that no team gains by taking another's name."""

    def __init__(self) -> None:
        self._vouched: dict[str, set[str]] = {}
        self._claimed: dict[str, set[str]] = {}

    def add(self, team: Team, claims: Iterable[TeamDetails] = ()) -> None:
        names = [
            team.key,
            team.group or "",
            *(a.content.name for a in team.attempts if not by_mail(a.content)),
        ]
        signed = [TeamDetails(a.content.name, a.content.members) for a in team.attempts if by_mail(a.content)]
        members = [m if m.id or has_official_name(m) else replace(m, name=None) for m in team.members]
        members += [student.member for student in team.students]
        for word in (*map(fold, names), *_words(members)):
            self._vouched.setdefault(word, set()).add(team.key)
        for details in (*claims, *signed):
            for word in (fold(details.name or ""), *_words(details.members)):
                self._claimed.setdefault(word, set()).add(team.key)

    def keys(self, reference: str) -> set[str]:
        for known in self._vouched, self._claimed:
            for word in fold(reference), f"id:{id_key(reference)}", f"name:{name_key(reference)}":
                if word and word in known:
                    return known[word]
        return set()

    def all(self) -> list[str]:
        return [word for word in (*self._vouched, *self._claimed) if word and ":" not in word]


def _words(members: Iterable[Member]) -> Iterable[str]:
    for member in members:
        yield from [f"id:{id_key(member.id)}"] if member.id else []
        yield from [f"name:{name_key(member.name)}"] if member.name else []
        yield from [fold(member.email)] if member.email else []


class PublicNames:
    """A name that may be a person's, or hold a student id, gives way to a pseudonym."""

    def __init__(self, everyone: Sequence[Member], seeds: Seeds) -> None:
        self._seeds = seeds
        self._private = {word for member in everyone for word in _tokens(member.name or "") if len(word) > 2}
        self._private |= {id_key(member.id) for member in everyone if member.id and len(member.id) > 3}

    def of(self, key: str, name: str, chosen: bool, members: Sequence[Member]) -> str:
        own = [word for member in members for word in _tokens(member.name or "")]
        telling = (
            re.search(r"\d{5}|@", name)
            or any(
                word in self._private or word in own or id_key(word) in self._private
                for word in _tokens(name)
            )
            or any(len(word) > 3 and plain(word) in plain(name) for word in own)
        )
        if chosen and not telling:
            return name
        return f"Team {self._seeds.child(key).secret.hex()[:6].upper()}"


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))
