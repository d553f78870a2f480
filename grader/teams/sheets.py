"""What the number of a quiz sheet tells of a team that leaves student ids out."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..handins.completeness import sheets_of
from ..model.handout import Handout
from ..model.people import Member, Student
from ..util.problems import Problem
from .membership import Lineup


def authors(
    sheets: Mapping[str, int], lineups: Mapping[str, Lineup], absent: Sequence[Student], handout: Handout
) -> dict[str, Member]:
    """For a team that names nobody, the student in no team whose sheet it answered."""
    nameless = {key: sheet for key, sheet in sheets.items() if not lineups[key].members}
    owners: dict[int, list[Member]] = {}
    for student in absent if nameless else ():
        for sheet in sheets_of([student.member], handout):
            owners.setdefault(sheet, []).append(student.member)
    return {key: owners[sheet][0] for key, sheet in nameless.items() if len(owners.get(sheet, ())) == 1}


def hold_borrowed_sheets(sheets: Mapping[str, int], lineups: Mapping[str, Lineup], handout: Handout) -> None:
    """Leaving the ids out is no way to hand in another team's answers."""
    own = {key: sheets_of([*lineup.members, *lineup.aliases], handout) for key, lineup in lineups.items()}
    owned, uses = set().union(*own.values()), Counter(sheets.values())
    for key, sheet in sheets.items():
        if sheet not in own[key] and (sheet in owned or uses[sheet] > 1):
            lineups[key].holds.append(Problem("error", f"Quiz sheet {sheet} is another team's too."))
