"""A case: one team with all that is known of it before anything is scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from ..entry import Entry
from ..files import File
from ..intake.attempt import Attempt
from ..intake.gathering import Progress
from ..intake.store import Store
from ..people import Student, TeamDetails
from ..problems import Problem, did_you_mean
from ..reading.completeness import review, sheet_named, with_sheet_corrected
from ..reading.hand_in import CODE, Reading, read_hand_in
from ..registry import describe
from ..release import Release
from ..settings import Rules, Ruling
from .counting import Counted, count_attempts
from .directory import Directory
from .membership import Lineup, line_up, missing_teams
from .naming import Names
from .sheets import authors, hold_borrowed_sheets
from .teams import Team, form_teams


@dataclass
class Case:
    team: Team
    deadline: datetime | None
    lineup: Lineup = field(init=False)
    counted: Counted | None = None
    """None for a team that handed nothing in."""
    entry: Entry | None = None
    problems: list[Problem] = field(default_factory=list)
    attention: list[Problem] = field(default_factory=list)
    holds: list[Problem] = field(default_factory=list)
    failure: str | None = None
    ruling: Ruling | None = None
    comment: str | None = None
    prizes: list[str] = field(default_factory=list)
    extended: bool = False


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
        for case in _meant(reference, names, cases):
            case.deadline = max(until, case.deadline) if case.extended and case.deadline else until
            case.extended = True
    for case in cases.values():
        by_code = rules.score_from == "code"
        case.counted = count_attempts(
            case.team.attempts, readings, case.deadline, extended=case.extended, by_code=by_code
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
    return list(cases.values()), _apply_instructors_word(rules, names, cases)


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
    lineups, sheets = line_up(teams, claims, directory), {}
    for key, case in cases.items():
        assert case.counted
        people = *lineups[key].members, *lineups[key].aliases
        reading = with_sheet_corrected(case.counted.reading, people, release.handout)
        case.counted = replace(case.counted, reading=reading)
        if (sheet := sheet_named(reading)) is not None:
            sheets[key] = sheet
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
    case.entry = Entry(case.team.key, case.lineup.name, predictions.value, tuple(files), code, source)


def _meant(reference: str, names: Names, cases: dict[str, Case]) -> list[Case]:
    keys = names.keys(reference)
    if len(keys) <= 1:
        return [cases[key] for key in keys]
    options = ", ".join(sorted(keys))
    notice = Problem("error", f"'{reference}' in course.toml fits several teams.", f"Use one of: {options}.")
    for case in (cases[key] for key in keys):
        if notice not in case.attention:
            case.attention.append(notice)
    return []


def _apply_instructors_word(rules: Rules, names: Names, cases: dict[str, Case]) -> list[Problem]:
    winners = [
        (prize, team) for prize, to in rules.prizes.items() for team in ([to] if isinstance(to, str) else to)
    ]
    granted = {
        case.team.key: until
        for name, until in rules.extensions.items()
        for case in _meant(name, names, cases)
    }
    for key, case in cases.items():
        if not case.counted:
            case.deadline = granted.get(key, case.deadline)
        elif case.extended != (key in granted):
            # The extension had to be given out before it was known which claims count.
            case.holds.append(Problem("error", "It is unclear whether an extension is meant for this team."))
            case.attention.append(Problem("error", "Its extension is in doubt.", f"Its key is '{key}'."))
    for reference, ruling in rules.overrides.items():
        for case in _meant(reference, names, cases):
            if case.ruling:
                case.failure = f"course.toml has two overrides for this team; one is '{reference}'. Keep one."
            case.ruling = ruling
            if case.counted and not case.counted.main and ruling.points is None and ruling.status != "late":
                message = "An override does not get late work scored, nor its quiz marked."
                case.attention.append(Problem("warning", message, "An extension does."))
    for reference, comment in rules.comments.items():
        for case in _meant(reference, names, cases):
            case.comment = "\n\n".join(filter(None, [case.comment, comment]))
    for prize, reference in winners:
        for case in _meant(reference, names, cases):
            case.prizes.append(prize)
    for reference in (*rules.extensions, *rules.overrides):
        for key in keys if len(keys := names.keys(reference)) > 1 else ():
            cases[key].holds.append(Problem("error", "A decision of the instructor fits more than one team."))
    notices = []
    for reference in dict.fromkeys(
        [*rules.extensions, *rules.overrides, *rules.comments, *(w for _, w in winners)]
    ):
        if not names.keys(reference):
            guess = did_you_mean(reference.casefold(), names.all())
            message = f"course.toml names '{reference}', which is no team or student so far."
            notices.append(Problem("warning", message, guess if guess.startswith("Did") else None))
    return notices
