"""What counts of one team's attempts, and what is wrong with it. Nothing is scored here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..course.release import Release
from ..handins.attempt import Attempt
from ..handins.completeness import check_completeness
from ..handins.reading import CODE, Reading
from ..handins.work import Work
from ..model.settings import Rules
from ..registry import describe
from ..teams.team import Team
from ..util.problems import Problem, errors
from .counting import Counted, count_attempts


@dataclass
class Review:
    team: Team
    counted: Counted
    holds: list[Problem]
    attention: list[Problem]
    """Both begin with the team's own."""
    problems: list[Problem] = field(default_factory=list)
    work: Work | None = None
    """None unless something arrived on time."""
    failure: str | None = None


def review_team(team: Team, read: Callable[[Attempt], Reading], release: Release, rules: Rules) -> Review:
    """Read the team's attempts. The terminal and the server both tell what this finds."""
    readings, failure = {}, None
    for attempt in (attempt for attempt in team.attempts if attempt.state == "active"):
        try:
            readings[attempt.id] = read(attempt)
        except Exception as error:
            readings[attempt.id] = Reading()
            failure = f"Reading attempt {attempt.id[:8]} failed: {describe(error)}"
    counted = count_attempts(team.attempts, readings, team.deadline, by_code=rules.score_from == "code")
    review = Review(team, counted, list(team.holds), list(team.attention), failure=failure)
    if not counted.main:
        if team.has_handed_in:
            review.problems.append(Problem("error", "Nothing arrived before the deadline."))
            if team.ruling and team.ruling.points is None and team.ruling.status != "late":
                message = "An override does not get late work scored, nor its quiz marked."
                review.attention.append(Problem("warning", message, "An extension does."))
        return review
    problems, holds = check_completeness(
        counted.reading, team.claimed, release.handout, rules.require, rules.max_team_size, team.aliases
    )
    if errors(counted.main.content.problems):
        # Nothing could be unpacked, so nobody knows what else is absent.
        problems, holds = list(counted.reading.predictions.problems), []
    review.problems += [*problems, *counted.problems]
    review.holds += [*holds, *counted.holds]
    if counted.main.test_checksum != release.test_checksum:
        review.holds.append(
            Problem("error", "This hand-in was made for an earlier release, with other test data.")
        )
    reading = readings[counted.code.id] if counted.code else Reading()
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
    review.work = Work(team.key, team.name, predictions.value, tuple(files), code, source)
    return review
