"""Attempts become one team only through what a source or the roster vouches for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..handins.attempt import FOLDER, Attempt, Content
from ..model.people import Member, Student
from ..util import storage
from .directory import Directory, has_official_name, identity_of, merged


@dataclass(frozen=True)
class Team:
    """Nothing here comes from what the team says of itself."""

    name: str
    identities: tuple[str, ...]
    attempts: tuple[Attempt, ...] = ()
    members: tuple[Member, ...] = ()
    students: tuple[Student, ...] = ()
    """The roster's rows for these members and their team-mates."""
    group: str | None = None
    """The name that the roster or the source gives it."""
    key: str = ""


def form_teams(attempts: Sequence[Attempt], directory: Directory) -> list[Team]:
    """Also those whose attempts are all set aside, so that keys stay as they were."""
    root: dict[str, str] = {}

    def find(identity: str) -> str:
        while root.setdefault(identity, identity) != identity:
            root[identity] = root[root[identity]]
            identity = root[identity]
        return identity

    students = {attempt.id: _students(attempt.content, directory) for attempt in attempts}
    links = {
        attempt.id: [*attempt.content.identities, *map(identity_of, students[attempt.id])] or [attempt.id]
        for attempt in attempts
    }
    for attempt in attempts:
        # An attempt that is set aside joins nobody, so withdrawing undoes a wrong merge.
        joined = [*links[attempt.id], *_copy_identity(attempt.content)] if attempt.state == "active" else []
        for identity in joined:
            root[find(identity)] = find(joined[0])
    grouped: dict[str, list[Attempt]] = {}
    for attempt in sorted(attempts, key=lambda attempt: (attempt.content.name, attempt.id)):
        grouped.setdefault(find(links[attempt.id][0]), []).append(attempt)
    teams = []
    for own in grouped.values():
        active = [attempt for attempt in own if attempt.state == "active"] or own
        on_roster = [
            mate for a in active for student in students[a.id] for mate in directory.team_of(student)
        ]
        named = [*(student.team for student in on_roster), *(attempt.content.group for attempt in active)]
        group = next(filter(None, named), None)
        members = [
            directory.completed(m, by_name=has_official_name(m)) for a in active for m in a.content.members
        ]
        teams.append(
            Team(
                group or active[0].content.name,
                tuple(sorted({identity for attempt in active for identity in links[attempt.id]})),
                tuple(own),
                merged([*(student.member for student in on_roster), *members]),
                tuple(dict.fromkeys(on_roster)),
                group,
            )
        )
    return with_keys(teams)


def by_mail(content: Content) -> bool:
    """Then its name is whatever the sender likes to be called."""
    return any(identity.startswith("mail") for identity in content.identities)


def _students(content: Content, directory: Directory) -> list[Student]:
    found = [directory.find(member, by_name=has_official_name(member)) for member in content.members]
    if not any(found) and (
        label := content.group or (not content.members and not by_mail(content) and content.name)
    ):
        found.append(directory.called(label))
    return [student for student in found if student]


def _copy_identity(content: Content) -> list[str]:
    """The same files under the same name are one hand-in, though the folder was moved or unzipped."""
    if content.source != FOLDER or not content.files:
        return []
    return [f"copy:{content.name}:{fingerprint(content)}"]


def fingerprint(content: Content) -> str:
    return storage.checksum(" ".join(sorted(file.checksum for file in content.files)).encode())


def with_keys(teams: Sequence[Team], taken: Sequence[str] = ()) -> list[Team]:
    """A plain key goes to a name that is vouched for and unique; any other gets a tag."""
    slugs = [_slug(team.name) for team in teams]
    in_play = [
        not team.attempts
        or any(a.state == "active" and (team.group or not by_mail(a.content)) for a in team.attempts)
        for team in teams
    ]
    uses = Counter([*taken, *(slug for slug, playing in zip(slugs, in_play, strict=True) if playing)])
    keyed = []
    for team, slug, playing in zip(teams, slugs, in_play, strict=True):
        plain = playing and slug and uses[slug] == 1 and not storage.is_reserved(slug)
        tag = storage.checksum(team.identities[0].encode())[:8]
        keyed.append(replace(team, key=slug if plain else f"{slug or 'team'}--{tag}"))
    return keyed


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:40].strip("-")
