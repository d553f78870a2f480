"""From attempts, the roster and the settings to one case per team."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..course.release import Release
from ..handins.attempt import Attempt
from ..handins.completeness import review, sheet_named
from ..handins.gathering import Progress
from ..handins.reading import CODE, Reading, read_hand_in
from ..handins.store import Store
from ..handins.work import Work
from ..model.people import Student, TeamDetails
from ..model.settings import Rules
from ..registry import describe
from ..teams.directory import Directory
from ..teams.membership import Lineup, line_up, missing_teams
from ..teams.naming import Names
from ..teams.sheets import authors, hold_borrowed_sheets
from ..teams.teams import form_teams
from ..util.files import File
from ..util.problems import Problem
from .case import Case
from .counting import count_attempts
from .decisions import apply_instructors_word, meant


def build_cases(
    store: Store, release: Release, rules: Rules, roster: Sequence[Student], progress: Progress
) -> tuple[list[Case], list[Problem]]:
    def read(attempt: Attempt) -> Reading:
        return read_hand_in(store.files(attempt.content), store.handout, attempt.content.problems)

    return cases_of(store.attempts(), read, release, rules, roster, progress)


def cases_of(
    attempts: Sequence[Attempt],
    read: Callable[[Attempt], Reading],
    release: Release,
    rules: Rules,
    roster: Sequence[Student],
    progress: Progress,
) -> tuple[list[Case], list[Problem]]:
    """The cases, and what the instructor should know about the settings."""
    directory, names = Directory(roster), Names()
    teams = [t for t in form_teams(attempts, directory) if any(a.state == "active" for a in t.attempts)]
    cases = {team.key: Case(team, rules.deadline) for team in teams}
    readings: dict[str, Reading] = {}
    for team in progress(teams, len(teams), "Reading hand-ins"):
        names.add(team, _read(cases[team.key], read, readings))
    for reference, until in rules.extensions.items():
        for case in meant(reference, names, cases):
            case.deadline = max(until, case.deadline) if case.extended and case.deadline else until
            case.extended = True
    for case in cases.values():
        by_code = rules.score_from == "code"
        case.counted = count_attempts(
            case.team.attempts,
            readings,
            case.deadline,
            extended=case.extended,
            due=rules.deadline,
            by_code=by_code,
        )
    lineups = _line_up(cases, readings, directory, release)
    names = Names()  # From here on, only what counts of a team's claims.
    for key, case in cases.items():
        case.lineup = lineups[key]
        names.add(case.team, [TeamDetails(case.lineup.name, case.lineup.members)])
        _review(case, release, rules, readings)
    for team in missing_teams(lineups, directory):
        cases[team.key] = case = Case(team, rules.deadline)
        case.lineup = Lineup(team.name, team.members, bool(team.group))
        names.add(team)
    return list(cases.values()), apply_instructors_word(rules, names, cases)


def _read(case: Case, read: Callable[[Attempt], Reading], readings: dict[str, Reading]) -> list[TeamDetails]:
    """Returns all that the team ever said of itself."""
    said: list[TeamDetails] = []
    for attempt in case.team.attempts:
        if attempt.state != "active":
            continue
        try:
            reading = read(attempt)
        except Exception as error:
            reading, case.failure = Reading(), f"Reading attempt {attempt.id[:8]} failed: {describe(error)}"
        readings[attempt.id] = reading
        said += filter(None, [reading.team.value, attempt.content.claims])
    return said


def _line_up(
    cases: dict[str, Case], readings: dict[str, Reading], directory: Directory, release: Release
) -> dict[str, Lineup]:
    teams = [case.team for case in cases.values()]
    claims = {key: _claims(case, readings) for key, case in cases.items()}
    lineups = line_up(teams, claims, directory)
    named = {key: sheet_named(case.counted.reading) for key, case in cases.items() if case.counted}
    sheets = {key: sheet for key, sheet in named.items() if sheet is not None}
    absent = [student for team in missing_teams(lineups, directory) for student in team.students]
    if found := authors(sheets, lineups, absent, release.handout):
        claims |= {key: replace(claims[key], members=(author,)) for key, author in found.items()}
        lineups = line_up(teams, claims, directory)
    for key, author in found.items():
        message = f"It names nobody, and was taken for the work of {author.label}, whose quiz sheet it has."
        lineups[key].attention.append(Problem("warning", message, "Check who else is in the team."))
    hold_borrowed_sheets(sheets, lineups, release.handout)
    return lineups


def _claims(case: Case, readings: dict[str, Reading]) -> TeamDetails:
    """A team that is late altogether is still somebody."""
    assert case.counted
    counted = case.counted
    if not counted.main:
        counted = count_attempts(case.team.attempts, readings, None, extended=True)
    return counted.reading.team.value or TeamDetails()


def _review(case: Case, release: Release, rules: Rules, readings: dict[str, Reading]) -> None:
    counted = case.counted
    assert counted
    case.attention += case.lineup.attention
    case.holds += case.lineup.holds
    if not counted.main:
        case.problems.append(Problem("error", "Nothing arrived before the deadline."))
        return
    members, aliases = case.lineup.members, case.lineup.aliases
    problems, holds = review(
        counted.reading, members, release.handout, rules.require, rules.max_team_size, aliases
    )
    if any(problem.severity == "error" for problem in counted.main.content.problems):
        # Nothing could be unpacked, so nobody knows what else is absent.
        problems, holds = list(counted.reading.predictions.problems), []
    case.problems += [*problems, *counted.problems]
    case.holds += [*holds, *counted.holds]
    if counted.main.test_checksum != release.test_checksum:
        case.holds.append(
            Problem("error", "This hand-in was made for an earlier release, with other test data.")
        )
    files: Sequence[File] = ()
    if counted.code:
        reading = readings[counted.code.id]
        unwanted = "quiz", "predictions" if reading.predictions.value is not None else None
        # Copies of the handout's data stay, since the code may look for them where they lay.
        files = [
            file
            for file, role in reading.roles().items()
            if role not in unwanted and not (role == "passed over" and file.suffix in CODE)
        ]
    code = tuple(file for file in counted.reading.code.files if file.suffix in CODE)
    predictions = counted.reading.predictions
    source = predictions.files[0].path if predictions.files else None
    case.entry = Work(case.team.key, case.lineup.name, predictions.value, tuple(files), code, source)
