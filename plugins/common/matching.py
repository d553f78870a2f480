"""Which team's grade belongs in which row of a downloaded sheet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from grader import Matcher, Member, Problem, Results, TeamResult

from .places import listing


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
    """Find each team's rows, as the roster's students are found. A row that is only likely is left alone."""
    matcher, teams = Matcher(rows), {team.key: team for team in results.teams}
    # A site may number its users in its own way. Only ids from elsewhere can show that.
    members = [member for team in results.teams for member in team.members]
    ids = [m.id for m in members if m.id and all(account.startswith("mail:") for account in m.accounts)]
    own_numbers = all(matcher.find(Member(id=each)) is None for each in ids) and (
        len(ids) > 2 or not any(map(matcher.uses_form_of, ids))
    )
    found: dict[int, set[str]] = defaultdict(set)
    by_name: list[tuple[TeamResult, Member, int | None]] = []
    for team in results.teams:
        own = set(matcher.having(*team.identities))
        for member in team.members or ([] if own else [Member(team.team)]):
            person = replace(member, id=None) if own_numbers and member.id in ids else member
            row = matcher.find(person)
            if row is not None and row in matcher.likely(replace(person, name=None)):
                own.add(row)
            elif own.isdisjoint(matcher.named(person)):
                by_name.append((team, member, row))
        for row in own:
            found[row].add(team.key)

    settled = {row for row, keys in found.items() if any(teams[key].status != "missing" for key in keys)}
    unmatched, doubtful = [], []
    for team, member, row in by_name:
        if row is not None and row not in settled:
            found[row].add(team.key)
        elif has_grade(team):
            unmatched.append(_describe(member, team))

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


def _describe(member: Member, team: TeamResult) -> str:
    if not team.members:
        return f"{team.team} (a team that names no members)"
    return f"{member.label} ({member.id + ', ' if member.id and member.name else ''}{team.team})"
