"""One entry per person, though the roster, the site and the team each spell them in their own way."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..model.people import Member, Student, fold, id_key
from .directory import Directory, has_official_name, joined, marks, merged, resembles, same_person


def without_shared_addresses(claimed: Sequence[Member]) -> list[Member]:
    """A contact address that is given for everyone must not make them one person."""
    uses = Counter(fold(member.email or "") for member in set(claimed))
    return [replace(m, email=None) if m.name and uses[fold(m.email or "")] > 1 else m for m in claimed]


def student_meant(member: Member, directory: Directory, elsewhere: Collection[Student]) -> Student | None:
    """Where name and id disagree, the id is mistyped, unless the bearer of the name is in another team."""
    marked = directory.find(member, by_name=False)
    if marked and (not marked.member.name or resembles(marked.member, member)):
        return marked
    named = directory.named(member)
    if named in elsewhere and any(marks(member)):
        return marked or directory.find(member, by_name=True)
    return named or marked


def everyone(known: Sequence[Member], claimed: Sequence[Member], directory: Directory) -> tuple[Member, ...]:
    """Those whom the roster or a source vouches for, and those whom the team names."""
    known, claimed = list(merged(known)), list(merged(claimed))
    unnamed = [one for one in known if not any(_shares_a_mark(one, said) for said in claimed)]
    unknown = [said for said in claimed if not any(_shares_a_mark(one, said) for one in known)]
    pairs = [(one, said) for one in known for said in claimed if _shares_a_mark(one, said)]
    for alike in same_person, resembles:
        found = [
            (one, said)
            for one in unnamed
            for said in unknown
            if alike(one, said) and not all(directory.find(each, by_name=False) for each in (one, said))
        ]
        uses = Counter(member for pair in found for member in set(pair))
        for one, said in found:
            if uses[one] == uses[said] == 1:
                pairs.append((one, said))
                unnamed.remove(one)
                unknown.remove(said)
    people = {one: one for one in known}
    for one, said in pairs:
        people[one] = _as_one(people[one], said, directory)
    # A sender's private address is not one more member, if the team says who it is.
    senders = [one for one in unnamed if claimed and _is_sender(one, directory)]
    return merged([*(person for one, person in people.items() if one not in senders), *unknown])


def _shares_a_mark(one: Member, other: Member) -> bool:
    return not set(marks(one)).isdisjoint(marks(other))


def _is_sender(member: Member, directory: Directory) -> bool:
    """Known by nothing but an address that the roster does not have."""
    official = member.id or has_official_name(member) or directory.find(member, by_name=False)
    return bool(member.email and not official)


def _as_one(known: Member, said: Member, directory: Directory) -> Member:
    """The roster has the say, then a site, then the team, and last the name on a mail."""
    if directory.find(known, by_name=False):
        return joined(known, said)
    if directory.find(said, by_name=False) or _is_sender(known, directory):
        return joined(said, known)
    # A site may number its users in its own way, and the student id is what lasts through the term.
    other_numbering = known.id and said.id and _form(known.id) != _form(said.id)
    return joined(replace(known, id=None) if other_numbering else known, said)


def _form(student_id: str) -> tuple[bool, int]:
    key = id_key(student_id)
    return key.isdecimal(), len(key)
