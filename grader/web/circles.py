"""The part of the class that can bear on one team. Judging it alone keeps an upload quick in a large class.

Teams affect each other only through something that they share: an identity, a person, a name, or a reference
in course.toml that fits both. A circle is closed under such sharing, and may be wider than it need be.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..handins.attempt import Attempt
from ..model.people import Member, Student, TeamDetails, fold, id_key, name_key
from ..model.settings import Rules
from ..teams.directory import Directory, identity_of, marks
from ..teams.membership import line_up
from ..teams.teams import Team, form_teams, with_keys

Words = frozenset[str]


class Circles:
    def __init__(self, directory: Directory, claims_of: Callable[[Attempt], TeamDetails | None]) -> None:
        self.directory, self._claims_of = directory, claims_of
        self._students = [(student, _of_student(student)) for student in directory.students]
        self._words: dict[str, Words] = {}

    def around(
        self, own: Attempt, attempts: Sequence[Attempt], rules: Rules
    ) -> tuple[list[Attempt], list[Student]]:
        """The `attempts` and the roster's rows that are connected to `own`."""
        sent = [(attempt, self._of_attempt(attempt)) for attempt in attempts]
        links = [words for _, words in (*sent, *self._students)]
        links += map(_of_reference, (*rules.extensions, *rules.overrides))
        reached, size = set(self._find_words(own)), 0
        while size < len(reached):
            size = len(reached)
            reached.update(*[words for words in links if not reached.isdisjoint(words)])
        return (
            [attempt for attempt, words in sent if words <= reached],
            [student for student, words in self._students if words <= reached],
        )

    def _of_attempt(self, attempt: Attempt) -> Words:
        if attempt.id not in self._words:
            self._words[attempt.id] = self._find_words(attempt)
        return self._words[attempt.id]

    def _find_words(self, attempt: Attempt) -> Words:
        (team,) = form_teams([replace(attempt, state="active")], self.directory)
        names, people = [team.name, attempt.content.name], list(team.members)
        for claims in filter(None, [self._claims_of(attempt), attempt.content.claims]):
            lineup = line_up([team], {team.key: claims}, self.directory)[team.key]
            names += [lineup.name, claims.name or ""]
            people += [*lineup.members, *claims.members]
        return _words(team.identities, names, people)


def _of_student(student: Student) -> Words:
    return _words([identity_of(student)], [student.team or student.member.label], [student.member])


def _of_reference(reference: str) -> Words:
    """It may also be a team's key, which begins with the team's name."""
    person = [f"id:{id_key(reference)}", f"name:{name_key(reference)}"]
    return _words(person, [reference, reference.partition("--")[0]], [])


def _words(identities: Iterable[str], names: Sequence[str], people: Sequence[Member]) -> Words:
    words = {*identities, *map(fold, names)}
    words.update(with_keys([Team(name, ("",))])[0].key.partition("--")[0] for name in names if name)
    for person in people:
        words.update(marks(person), [f"name:{name_key(person.label)}", fold(person.email or "")])
    return frozenset(words - {""})
