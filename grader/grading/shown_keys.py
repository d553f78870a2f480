"""Which teams have been shown the quiz's keys. What they answer after that earns nothing by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from ..course.database import Database
from ..model.publication import Publication
from ..model.results import Results
from ..util.problems import Problem
from .review import Review


@dataclass(frozen=True)
class ShownKeys:
    """A team's answers when it was first graded with the keys out. It is stored under the team's key."""

    KIND: ClassVar = "shown keys"

    time: datetime
    sheet: int | None
    given: dict[str, str]


def record_shown_keys(database: Database, results: Results, time: datetime) -> None:
    """Record the answers of the teams that have handed in, if any page has keys under these results."""
    graded = [team for team in results.teams if team.status in ("passed", "failed", "invalid")]
    if results.open_until or not results.keys_shown or not any(team.quiz for team in graded):
        return
    with database.transaction():
        known = database.all(ShownKeys, results.challenge)
        for team in (team for team in graded if team.key not in known):
            given = {mark.question: mark.given for mark in team.quiz.marks if mark.given} if team.quiz else {}
            database.put(
                ShownKeys(time, team.quiz.sheet if team.quiz else None, given), results.challenge, team.key
            )


def hold_later_answers(database: Database, challenge: str, reviews: Sequence[Review]) -> None:
    by_team, publication = database.all(ShownKeys, challenge), database.get(Publication, challenge)
    by_time = sorted(by_team.values(), key=lambda each: each.time)
    by_sheet = {each.sheet: each for each in reversed(by_time)}
    for review in reviews if by_time else ():
        if not (answers := review.counted.reading.quiz.value) or not answers.sheet:
            continue
        shown, attempts = (
            by_team.get(review.team.key) or by_sheet.get(answers.sheet),
            review.counted.sources["quiz"],
        )
        # A hand-in without a time, of a team that had none, is taken for one that the staff had overlooked.
        untimed_since = shown.time if shown else publication.time if publication else None
        is_later = any(
            attempt.content.arrived > (shown or by_time[0]).time
            if attempt.content.arrived
            else untimed_since and attempt.last_given > untimed_since
            for attempt in attempts
        )
        changed = [name for name, text in answers.given.items() if not shown or text != shown.given.get(name)]
        if is_later and changed:
            what = f"Attempt {attempts[-1].id[:8]} answers {', '.join(changed)}"
            review.holds.append(Problem("error", f"{what} after the quiz's solutions were given out."))
            hint = f"If no team has seen its page, give {challenge} the setting accept_later_answers = true."
            review.attention.append(Problem("error", "Answers came after the pages had the solutions.", hint))
