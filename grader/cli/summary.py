"""A grading run, as the terminal shows it."""

from collections import Counter
from collections.abc import Iterator

from ..course.folder import Course
from ..grading.run import Grading
from ..model.results import Results, TeamResult
from ..reports.grades import UNDECIDED
from ..teams.matching import may_be_same
from ..util.problems import count, errors
from .common import say, show_problems, show_table, shown


def number(value: float | None, beside: float | None = None) -> str:
    """Format a score with enough digits to tell it from the number `beside` it."""
    if value is None:
        return "-"
    for places in range(4, 15):
        if (beside is None or value == beside or round(value, places) != round(beside, places)) and (
            abs(value) >= 10.0 ** (2 - places) or not value
        ):
            return f"{value:.{places}f}" if abs(value) < 1e9 else f"{value:.6g}"
    return repr(value)


def points(team: TeamResult) -> str:
    return "-" if team.points is None else f"{team.points:g}"


def show_grading(course: Course, grading: Grading) -> None:
    results, changes = grading.results, grading.changes
    if changes.added or changes.unchanged:
        say(f"Stored {count(changes.added, 'new attempt')}; {changes.unchanged} already known.")
    show_problems(changes.notices)
    side = "above" if results.metric.higher_is_better else "below"
    bar = f"baseline {number(results.baseline)}, pass {side} {results.pass_mark}"
    say(f"{results.title}: {results.metric.name}, {bar}")
    if results.teams:
        say()
        _show_teams(results)
        say()
        tally = Counter(team.status for team in results.teams)
        say(
            f"{count(len(results.teams), 'team')}: "
            + ", ".join(f"{n} {status}" for status, n in tally.items())
            + "."
        )
    else:
        say(f"There are no hand-ins yet. Give them as in `grade {results.challenge} submissions/`.")
    if grading.previous:
        differences = list(_differences(grading.previous, results))
        say("Since the last run:" if differences else "No grade has changed since the last run.")
        for line in differences:
            say(f"  {line}")
    show_problems(results.attention)
    if any(team.status == "held" for team in results.teams):
        say(f"Held teams wait for your decision: see `grade show {results.challenge} TEAM`.")
    if waiting := sum(team.points is None and team.status not in UNDECIDED for team in results.teams):
        say(f"No total yet for {count(waiting, 'team')}: `grade show {results.challenge} TEAM` tells why.")
    if not results.keys_shown and any(team.quiz for team in results.teams):
        say(f"Team pages get the quiz's solutions with `grade publish {results.challenge}`.")
    if results.open_until:
        until = f"{results.open_until.astimezone(course.zone):%Y-%m-%d %H:%M %Z}"
        say(f"Open until {until}: team pages show only receipts. Grade again after that.")
    say(f"Report: {shown(course.reports(results.challenge) / 'index.html')}")


def _show_teams(results: Results) -> None:
    ran = any(team.run for team in results.teams)
    header = ["Rank", "Team", "Status", "Score", "Quiz", "Points", *["Re-run"] * ran, "Notes"]
    names = Counter(team.team for team in results.teams)
    rows = [
        [
            str(team.rank or "-"),
            _cut(team.team, 32) + (f" ({team.key})" if names[team.team] > 1 else ""),
            team.status,
            number(team.score, results.pass_mark),
            f"{team.quiz.points:.3g}/{team.quiz.max:g}" if team.quiz else "-",
            points(team),
            *[team.run.outcome if team.run else "-"] * ran,
            _note(team),
        ]
        for team in results.teams
    ]
    show_table(header, rows, right=["Rank", "Score", "Quiz", "Points"])


def _note(team: TeamResult) -> str:
    if urgent := errors([*team.attention, *team.problems]) or list(team.attention):
        return _cut(urgent[0].message, 70)
    warnings = sum(problem.severity == "warning" for problem in team.problems)
    notes = ["accepted" if team.override.only_accepts else "overridden"] if team.override else []
    notes += [f"{count(team.days_late, 'day')} late"] * bool(team.days_late)
    notes += [count(len(team.flags), "flag")] * bool(team.flags)
    return ", ".join(notes + [count(warnings, "warning")] * bool(warnings))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _only_in(team: TeamResult, other: TeamResult) -> list[str]:
    return [
        member.label
        for member in team.members
        if member not in other.members and not any(may_be_same(member, known) for known in other.members)
    ]


def _differences(before: Results, after: Results) -> Iterator[str]:
    def standing(team: TeamResult) -> str:
        score = f"score {number(team.score)}, " if team.score is not None else ""
        return f"{team.status} ({score}{'no' if team.points is None else points(team)} points)"

    def called(team: TeamResult) -> str:
        return f"{team.team} ({team.key})" if names[team.team] > 1 else team.team

    names = Counter(name for name, _ in {(team.team, team.key) for team in (*before.teams, *after.teams)})
    earlier = {team.key: team for team in before.teams}
    for team in after.teams:
        if not (old := earlier.pop(team.key, None)):
            yield f"{called(team)}: new, {standing(team)}"
        elif (old.status, old.score, old.points) != (team.status, team.score, team.points):
            yield f"{called(team)}: {standing(old)} -> {standing(team)}"
        if old:
            for member in team.members if old.shares or team.shares else ():
                was, now = old.points_of(member), team.points_of(member)
                if was != now and (was, now) != (old.points, team.points):
                    yield f"{called(team)}: {member.label} has {'no' if now is None else f'{now:g}'} points"
            yield from (f"{called(team)}: now with {name}" for name in _only_in(team, old))
            yield from (f"{called(team)}: now without {name}" for name in _only_in(old, team))
    for team in earlier.values():
        yield f"{called(team)}: no longer listed, was {standing(team)}"
