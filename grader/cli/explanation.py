"""One grade, explained in the terminal."""

from datetime import datetime

from ..course.folder import Course
from ..model.results import Results, TeamResult
from .common import COLOURS, say, show_problems
from .summary import number, points

MAX_FILES = 30


def explain(course: Course, results: Results, team: TeamResult) -> None:
    def when(moment: datetime) -> str:
        return f"{moment.astimezone(course.zone):%Y-%m-%d %H:%M:%S %Z}"

    say(f"{team.team} in {results.challenge}: {team.status}", COLOURS.get(team.status))
    say(f"Key: {team.key}. Public name: {team.public_name}.")
    for member in team.members:
        say(f"  {', '.join(filter(None, [member.name, member.id, member.email])) or member.label}")
    if team.deadline:
        say(f"Deadline: {when(team.deadline)}{' (extended)' * (team.deadline != results.deadline)}")
    for attempt in team.attempts:
        timing = {True: "late", False: "on time", None: "deadline not checked"}[attempt.late]
        arrived = f"arrived {when(attempt.arrived)}" if attempt.arrived else "no arrival time"
        use = f"counts for {', '.join(attempt.counts_for)}" if attempt.counts_for else "does not count"
        say(f"\nAttempt {attempt.id} ({attempt.source}: {attempt.name}), {arrived}, {timing}")
        say(f"  {use if attempt.state == 'active' else attempt.state}")
        for file in sorted(attempt.files, key=lambda file: file.role in ("other", "passed over"))[:MAX_FILES]:
            say(f"  {file.checksum[:12]}  {file.role:12} {file.path}")
        if len(attempt.files) > MAX_FILES:
            say(f"  and {len(attempt.files) - MAX_FILES} more files")
    say()
    show_problems([*team.problems, *team.attention])
    if team.score is not None:
        side = "above" if results.metric.higher_is_better else "below"
        score = number(team.score, results.pass_mark)
        say(f"Score: {results.metric.name} {score} on {results.test_rows} hidden rows.")
        say(f"Passing takes a score {side} {results.pass_mark}; the baseline has {number(results.baseline)}.")
    if team.quiz:
        say(f"Quiz: {team.quiz.points:g} of {team.quiz.max:g} on sheet {team.quiz.sheet}.")
        for mark in team.quiz.marks:
            say(f"  {mark.question}: {mark.given or '-'} is {mark.state}, {mark.points:g} of {mark.max:g}")
    if team.run:
        say(f"Re-run: {team.run.outcome}, score {number(team.run.score)}.")
        show_problems(team.run.problems, "  ")
    for flag in team.flags:
        say(f"Flag ({flag.kind}): {flag.message}")
    if team.override:
        before = f" with {team.override.points:g} points" if team.override.points is not None else ""
        say(f"Override: the rules gave {team.override.status}{before}. Reason: {team.override.reason}")
    for label, text in ("Comment", team.comment), ("Prizes", ", ".join(team.prizes)):
        if text:
            say(f"{label}: {text}")
    _explain_points(results, team)


def _explain_points(results: Results, team: TeamResult) -> None:
    if team.status == "held":
        say("Points: none until you decide. To grade the team as it stands, add this line to course.toml,")
        say(f"under the one heading [challenges.{results.challenge}.overrides]:")
        say(f'  "{team.key}" = {{ accept = true, reason = "..." }}')
    elif team.points is None or team.override or team.status in ("late", "missing"):
        say(f"Points: {points(team)}")
    else:
        passing = results.pass_points * (team.status == "passed")
        quiz = f", and {team.points - passing:.4g} of {results.quiz_points:g} for the quiz" * bool(
            results.quiz_points
        )
        say(f"Points: {points(team)} ({passing:g} of {results.pass_points:g} for passing{quiz})")
