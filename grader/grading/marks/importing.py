"""Taking filled sheets: all of their marks or none, and never one mark over another unasked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...course.database import Database
from ...course.folder import Course
from ...model.marking import Marking, work_checksum
from ...teams.register import open_register
from ...util.files import File
from ...util.problems import GraderError, Problem, errors
from ...util.text import first_few
from .corrections import History
from .records import COMMENT, Import, Packet, append, entries_by_team, marking_of, rubric_of
from .sharing import has_work
from .sheets import SheetReader

MAX_ERRORS = 20


@dataclass(frozen=True)
class Change:
    team: str
    item: str
    before: float | str | None
    after: float | str | None


def take_sheets(
    course: Course, name: str, paths: Sequence[Path], *, overrule: bool = False
) -> tuple[list[Change], list[Problem]]:
    """Store the sheets' marks, or raise with every cell that is wrong. Return what changed, and remarks.

    With `overrule`, the sheets' marks replace the stored ones, whoever gave those.
    """
    rubric = rubric_of(course, name)
    with course.lock(), open_register(course) as register, register.database.transaction():
        database, results = register.database, course.results(name)
        reader = SheetReader(results, rubric, list(database.all(Packet, name).values()))
        # Excel keeps a file ~$NAME.xlsx beside an open sheet, and *.xlsx finds that too.
        for path in (path for path in dict.fromkeys(paths) if not path.name.startswith("~$")):
            place = path.resolve()
            place = place.relative_to(course.root) if place.is_relative_to(course.root) else place
            reader.read(File.on_disk(path, str(path)), place.as_posix())
        stored = entries_by_team(database.all(Import, name).values())
        teams, problems, taken = {team.key: team for team in results.teams}, reader.problems, []
        for key, given in entries_by_team([Import(tuple(reader.entries))]).items():
            history = History(stored.get(key, []), rubric, work_checksum(teams[key].attempts), overrule)
            taken += history.admit(given, problems)
        if refused := errors(problems):
            listed = [str(problem) for problem in refused[:MAX_ERRORS]]
            listed += [f"There are {len(refused) - MAX_ERRORS} more."] if refused[MAX_ERRORS:] else []
            raise GraderError("\n".join(["No mark was taken.", *listed]))
        if idle := sorted({entry.team for entry in taken if not has_work(teams[entry.team])}):
            message = f"Marks earn nothing without a hand-in that counts: {first_few(idle, 10)}."
            problems.append(Problem("warning", message))
        if taken:
            append(database, Import(tuple(taken)), name)
        return _settle(database, name, rubric, {entry.team for entry in taken}), problems


def undo_import(course: Course, name: str) -> list[Change]:
    """Take back the last import that is not undone yet."""
    rubric = rubric_of(course, name)
    with course.lock(), open_register(course) as register, register.database.transaction():
        imports = {key: each for key, each in register.database.all(Import, name).items() if not each.undone}
        if not imports:
            raise GraderError(f"{name} has no marks to take back.")
        key, last = imports.popitem()
        register.database.put(replace(last, undone=True), name, key)
        return _settle(register.database, name, rubric, {entry.team for entry in last.entries})


def _settle(database: Database, name: str, rubric: Mapping[str, float], teams: Iterable[str]) -> list[Change]:
    """Store the teams' markings as they follow from the imports."""
    entries, changes = entries_by_team(database.all(Import, name).values()), []
    for team in sorted(teams):
        old, new = database.get(Marking, name, team) or Marking({}), marking_of(entries.get(team, []), rubric)
        if team in entries:
            database.put(new, name, team)
        else:
            database.delete(Marking, name, team)
        before, after = ({**each.under(rubric), COMMENT: each.comment or None} for each in (old, new))
        changes += [
            Change(team, item, before.get(item), after.get(item))
            for item in (*rubric, COMMENT)
            if before.get(item) != after.get(item)
        ]
    return changes
