"""Looking people and teams up in the roster."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..model.people import Member, Student, fold, id_key, name_key


def marks(member: Member) -> Iterator[str]:
    """What tells this person from all others. A name does not."""
    if member.id:
        yield f"id:{id_key(member.id)}"
    if member.email:
        yield f"mail:{fold(member.email)}"
    yield from member.accounts


def has_official_name(member: Member) -> bool:
    """An LMS knows who owns an account. Anyone can sign a mail with any name."""
    return any(not account.startswith("mail:") for account in member.accounts)


def same_person(one: Member, other: Member) -> bool:
    """Within one team, a name is enough unless the ids differ."""
    if set(marks(one)) & set(marks(other)):
        return True
    if one.id and other.id:
        return False
    return bool(one.name and other.name and name_key(one.name) == name_key(other.name))


def resembles(one: Member, other: Member) -> bool:
    """Whether one name is the other with fewer words, initials or plainer letters."""

    def within(short: frozenset[str], full: frozenset[str]) -> bool:
        return bool(short & full) and short <= full | {word[0] for word in full if word.isalpha()}

    ours, theirs = plain_words(one.name or ""), plain_words(other.name or "")
    return within(ours, theirs) or within(theirs, ours)


def plain(text: str) -> str:
    """The same for Jürgen, Juergen and Jurgen."""
    letters = unicodedata.normalize("NFKD", fold(text)).translate(str.maketrans("øłıđ", "olid"))
    return re.sub(r"(?<=[aou])e", "", re.sub("[\u0300-\u036f]", "", letters))


@lru_cache(1 << 16)
def plain_words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\s.-]+", plain(name_key(name))))


def joined(first: Member, second: Member) -> Member:
    accounts = tuple(sorted({*first.accounts, *second.accounts}))
    return Member(first.name or second.name, first.id or second.id, first.email or second.email, accounts)


def merged(members: Iterable[Member]) -> tuple[Member, ...]:
    """One entry per person, in which the first mention has the say."""
    people: list[Member] = []
    for member in members:
        for place, known in enumerate(people):
            if same_person(known, member):
                people[place] = joined(known, member)
                break
        else:
            people.append(member)
    return tuple(people)


class Directory:
    def __init__(self, roster: Sequence[Student]) -> None:
        self.students = roster
        self.teams: dict[str, list[Student]] = {}
        self._by_mark: dict[str, list[Student]] = {}
        self._by_letters: dict[str, set[Student]] = {}
        self._by_words: dict[frozenset[str], list[Student]] = {}
        for student in roster:
            self._by_words.setdefault(plain_words(student.member.name or ""), []).append(student)
            self._by_letters.setdefault(_letters(student.team or ""), set()).add(student)
            if student.team:
                self.teams.setdefault(fold(student.team), []).append(student)
            names = [f"name:{name_key(student.member.name)}"] if student.member.name else []
            for spelling in _spellings(student.member.name or ""):
                self._by_letters.setdefault(spelling, set()).add(student)
            for mark in *marks(student.member), *names:
                self._by_mark.setdefault(mark, []).append(student)

    def find(self, member: Member, *, by_name: bool) -> Student | None:
        for mark in marks(member):
            if len(found := self._by_mark.get(mark, [])) == 1:
                return found[0]
        found = self._by_mark.get(f"name:{name_key(member.name)}", []) if by_name and member.name else []
        return found[0] if len(found) == 1 and same_person(found[0].member, member) else None

    def named(self, member: Member) -> Student | None:
        """The only student of that name, whatever the id."""
        words = plain_words(member.name or "")
        alike = self._by_words.get(words, []) if words else []
        found = self._by_mark.get(f"name:{name_key(member.name or '')}") or alike
        return found[0] if len(found) == 1 else None

    def recognise(self, member: Member) -> Student | None:
        """A student of another roster, even if the name or the id has been corrected."""
        return self.find(member, by_name=True) or self.named(member)

    def called(self, label: str) -> Student | None:
        """A student of the one team that a folder's or an account's name can mean, as "lindqvistmara"."""
        if exact := self.teams.get(fold(label)):
            return exact[0]
        # A folder named 3 is not the student whose id is 003.
        if student := self.find(Member(id=label if len(label) > 4 else None, email=label), by_name=False):
            return student
        found = self._by_letters.get(_letters(label), set()) if _letters(label) else set()
        return min(found, key=repr) if len(set(map(identity_of, found))) == 1 else None

    def completed(self, member: Member, *, by_name: bool) -> Member:
        student = self.find(member, by_name=by_name)
        return merged([student.member, member])[0] if student else member

    def team_of(self, student: Student) -> list[Student]:
        return self.teams[fold(student.team)] if student.team else [student]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _spellings(name: str) -> set[str]:
    """Run together, beginning with any of its words."""
    words = name.replace(",", " ").split()
    return {_letters("".join(words[start:] + words[:start])) for start in range(len(words))}


def identity_of(student: Student) -> str:
    """Shared by all members of a roster team."""
    if student.team:
        return f"team:{fold(student.team)}"
    return f"student:{next(marks(student.member), name_key(student.member.label))}"
