"""Which team's grade belongs in which row of a downloaded sheet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader import Member, Problem, Results, TeamResult, fold, id_key, name_key

from .places import listing

Key = tuple[str, str]


@dataclass(frozen=True)
class Matches:
    teams: dict[int, TeamResult]
    """By row, for those who have a grade."""
    problems: list[Problem]


def has_grade(team: TeamResult) -> bool:
    return team.status not in ("held", "error") and team.points is not None


def share(team: TeamResult, results: Results) -> float:
    """The team's part of the full points."""
    full = results.pass_points + results.quiz_points
    return (team.points or 0) / full if full else float(team.status == "passed")


def withheld(teams: Iterable[TeamResult]) -> list[Problem]:
    names = [f"{team.team} ({team.status})" for team in teams if not has_grade(team)]
    return warn("Not exported, for want of a grade", names, "Settle these, grade, and export again.")


def warn(message: str, names: Iterable[str], hint: str | None = None) -> list[Problem]:
    """A warning that lists everyone, or none if there is nobody."""
    names = list(dict.fromkeys(names))
    return [Problem("warning", f"{message}: {listing(names, None)}.", hint)] if names else []


def match(rows: Mapping[int, Member], results: Results) -> Matches:
    """By account, id or e-mail address; failing those, by a name that is unique on both sides."""
    index = _Rows(rows)
    teams = {team.key: team for team in results.teams}
    found: dict[int, set[str]] = defaultdict(set)
    left: list[tuple[TeamResult, Member]] = []
    ids_fit = False
    for team in results.teams:
        own = index.find(("account", identity) for identity in team.identities)
        for member in team.members:
            if matched := index.of_member(member):
                own |= matched
                # An id that came with an account may be the site's own, and unlike those that teams write.
                from_site = any(not account.startswith("mail:") for account in member.accounts)
                ids_fit |= bool(member.id and not from_site and index.find([("id", id_key(member.id))]))
            else:
                left.append((team, member))
        if not own and not team.members:
            left.append((team, Member(team.team)))
        for row in own:
            found[row].add(team.key)

    settled = {row for row, keys in found.items() if any(teams[key].status != "missing" for key in keys)}
    unmatched, doubtful = [], []
    for team, member in left:
        named = index.named(member)
        if mine := [row for row in named if team.key in found.get(row, ())]:
            named = mine[:1]
        elif len(named) != 1 or named[0] in settled or (ids_fit and has_another_id(member, rows[named[0]])):
            if has_grade(team):
                unmatched.append(_describe(member, team))
            continue
        found[named[0]].add(team.key)

    graded = {}
    for row, keys in sorted(found.items()):
        candidates = [teams[key] for key in sorted(keys)]
        # The roster may not know whose an account is, and so miss a hand-in that the sheet can place.
        candidates = [team for team in candidates if team.status != "missing"] or candidates
        if len(candidates) > 1:
            doubtful.append(f"{rows[row].label} ({' or '.join(team.team for team in candidates)})")
        elif has_grade(candidates[0]):
            graded[row] = candidates[0]
    strangers = [person.label for row, person in rows.items() if row not in found]
    hint = "Enter these by hand, or correct the roster and grade again."
    problems = [
        *withheld(results.teams),
        *warn("Left as they were, since they fit several teams", doubtful, hint),
        *warn("Graded, but not found in the sheet, or not beyond doubt", unmatched, hint),
        *warn("In the sheet but in no team, and left as they were", strangers),
    ]
    return Matches(graded, problems)


class _Rows:
    def __init__(self, rows: Mapping[int, Member]) -> None:
        self.rows = rows
        self.index: dict[Key, set[int]] = defaultdict(set)
        for row, person in rows.items():
            for key in keys_of(person):
                self.index[key].add(row)

    def find(self, keys: Iterable[Key]) -> set[int]:
        return {row for key in keys for row in self.index.get(key, ())}

    def named(self, member: Member) -> list[int]:
        return sorted(self.find([("name", name_key(member.name))])) if member.name else []

    def of_member(self, member: Member) -> set[int]:
        keys, named = keys_of(member), set(self.named(member))
        if by_account := self.find(key for key in keys if key[0] == "account"):
            return by_account
        for kind in ("id", "email"):
            rows = self.find(key for key in keys if key[0] == kind)
            # A mistyped id may be another student's; the name then points to a different row.
            if named:
                rows &= named
            if len(rows) == 1:
                return rows
        return set()


def keys_of(person: Member) -> list[Key]:
    known = [("id", person.id, id_key), ("email", person.email, fold), ("name", person.name, name_key)]
    accounts = [("account", account) for account in person.accounts]
    return accounts + [(kind, key(value)) for kind, value, key in known if value]


def has_another_id(member: Member, person: Member) -> bool:
    return bool(member.id and person.id and id_key(member.id) != id_key(person.id))


def _describe(member: Member, team: TeamResult) -> str:
    if not team.members:
        return f"{team.team} (a team that names no members)"
    return f"{member.label} ({member.id + ', ' if member.id and member.name else ''}{team.team})"
