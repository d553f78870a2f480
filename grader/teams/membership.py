"""Who is in each team, once its own claims are heard, and who is in none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..model.people import Member, Student, TeamDetails, fold, id_key, name_key
from ..util.problems import Problem
from .directory import Directory, has_official_name, identity_of, joined, marks, plain_words
from .recognising import everyone, student_meant, without_shared_addresses
from .teams import Team, with_keys


@dataclass
class Lineup:
    name: str
    members: tuple[Member, ...]
    named: bool
    """False where the name is only that of a file or a sender."""
    attention: list[Problem] = field(default_factory=list)
    holds: list[Problem] = field(default_factory=list)
    """What the team is told. It names no other team."""
    aliases: tuple[Member, ...] = ()
    """Members under a second id, such as a mistyped one. Their quiz sheet may follow from it."""


def line_up(
    teams: Sequence[Team], claims: Mapping[str, TeamDetails], directory: Directory
) -> dict[str, Lineup]:
    said = {team.key: claims.get(team.key) or TeamDetails() for team in teams}
    surely_in = {team.key: _surely_in(team, said[team.key], directory) for team in teams}
    placed = set().union(*surely_in.values())
    lineups = {}
    for team in teams:
        named = set(map(directory.named, (*team.members, *said[team.key].members)))
        elsewhere = (placed & named) - surely_in[team.key]
        lineups[team.key] = _lineup(team, said[team.key], directory, elsewhere)
    vouched = {team.key: _vouched_marks(team) for team in teams}
    # A name stands in for a missing id, so that leaving the id out hides nobody.
    nameless = {
        mark for lineup in lineups.values() for m in lineup.members if not any(marks(m)) for mark in _marks(m)
    }
    places: dict[str, dict[str, Member]] = {}
    for key, lineup in lineups.items():
        for member in *lineup.members, *lineup.aliases:
            by_name = {f"name:{name_key(member.name)}"} & nameless if member.name else set()
            for mark in {*_marks(member), *by_name}:
                places.setdefault(mark, {})[key] = member
    for mark, found in sorted(places.items()):
        sure = [key for key in found if mark in vouched[key]]
        for key, member in found.items() if len(found) > 1 else ():
            others = ", ".join(sorted(lineups[other].name for other in found if other != key)[:5])
            hint = "Withdraw a duplicate. If they are one team, say so in the roster's team column."
            notice = Problem("warning", f"{member.label} is also named in: {others}.", hint)
            if notice not in lineups[key].attention:
                lineups[key].attention.append(notice)
                # A claim by another team does not hold up the team that the student is known to be in.
                if sure != [key]:
                    lineups[key].holds.append(Problem("error", f"{member.label} is in more than one team."))
    return lineups


def _vouched_marks(team: Team) -> set[str]:
    official = [member.name for member in team.members if member.id or has_official_name(member)]
    official += [student.member.name for student in team.students]
    names = {f"name:{name_key(name)}" for name in official if name}
    return names | {mark for member in team.members for mark in marks(member)}


def _marks(member: Member) -> list[str]:
    """A lone first name tells nobody apart."""
    full_name = member.name and " " in name_key(member.name)
    return list(marks(member)) or ([f"name:{name_key(member.label)}"] if full_name else [])


def _surely_in(team: Team, claims: TeamDetails, directory: Directory) -> set[Student]:
    marked = (directory.find(member, by_name=False) for member in claims.members)
    return {*team.students, *filter(None, marked)}


def _lineup(team: Team, claims: TeamDetails, directory: Directory, elsewhere: Collection[Student]) -> Lineup:
    def as_listed(member: Member) -> Member:
        student = student_meant(member, directory, elsewhere)
        return joined(student.member, member) if student else member

    written = without_shared_addresses(claims.members)
    claimed = list(map(as_listed, written))
    known = [as_listed(member) if has_official_name(member) else member for member in team.members]
    students = team.students or _adopted(claimed, claims.name, directory)
    members = everyone([*(student.member for student in students), *known], claimed, directory)
    ids = {id_key(member.id) for member in members if member.id}
    renumbered = [m for m in (*team.members, *written) if m.id and id_key(m.id) not in ids]
    aliases = tuple(
        Member(m.name, m.id) for m in renumbered if not directory.find(Member(id=m.id), by_name=False)
    )
    roster_team = next((student.team for student in students if student.team), None)
    name = roster_team or claims.name or team.group
    lineup = Lineup(name or team.name, members, bool(name), aliases=aliases)
    for member in written:
        if member in renumbered:
            message = f"The id {member.id} is not the one on record for {member.label}; the name decided."
            lineup.attention.append(Problem("warning", message, "Check who is meant."))
    if directory.students and not members:
        hint = "Name its folder after a student, or add its address or name to the roster."
        lineup.attention.append(
            Problem("warning", "It names no members, so no student gets its grade.", hint)
        )
    for member in members if directory.students else ():
        student = directory.find(member, by_name=True)
        if not student:
            lineup.attention.append(
                Problem("warning", f"{member.label} is not on the roster.", "Check the id.")
            )
        elif student.team and student.team != roster_team:
            lineup.attention.append(Problem("warning", f"The roster has {member.label} in {student.team}."))
            lineup.holds.append(Problem("error", f"{member.label} is in another team on the roster."))
    for said, listed in zip(written, (member.name for member in claimed), strict=True):
        if listed and said.name and not plain_words(said.name) & plain_words(listed):
            message = f"The id given for {said.name} is that of {listed} on the roster."
            lineup.attention.append(Problem("warning", message, "Check who is meant."))
    return lineup


def _adopted(claimed: Sequence[Member], name: str | None, directory: Directory) -> Sequence[Student]:
    """The one roster team that the claims point to. That fills in its members, and merges nothing."""
    students = [student for member in claimed if (student := directory.find(member, by_name=True))]
    teams = {fold(student.team) for student in students if student.team}
    if not claimed and name:
        teams = {fold(name)}
    return directory.teams.get(teams.pop(), ()) if len(teams) == 1 else ()


def missing_teams(lineups: Mapping[str, Lineup], directory: Directory) -> list[Team]:
    present = {
        directory.find(member, by_name=True) for lineup in lineups.values() for member in lineup.members
    }
    absent: dict[str, list[Student]] = {}
    for student in directory.students:
        if student not in present:
            absent.setdefault(identity_of(student), []).append(student)
    teams = [
        Team(
            students[0].team or students[0].member.label,
            (identity,),
            members=tuple(student.member for student in students),
            students=tuple(students),
            group=students[0].team,
        )
        for identity, students in absent.items()
    ]
    return with_keys(teams, list(lineups))
