"""Which teams have been shown the quiz's keys. What they answer after that earns nothing by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from ..course.database import Database
from ..model.publication import Publication
from ..model.results import Results
from ..reports.grades import UNDECIDED
from ..util.problems import Problem
from .review import Review


@dataclass(frozen=True)
class ShownKeys:
    """When a team's page first had the keys, and its answers then. It is stored under the team's key."""

    KIND: ClassVar = "shown keys"

    time: datetime
    sheet: int
    given: dict[str, str]
    override: str | None
    """The reason of the override that the team had then."""


def record_shown_keys(database: Database, results: Results, time: datetime) -> None:
    """Record the teams whose pages have the keys under these results."""
    if results.open_until or not results.keys_shown:
        return
    with database.transaction():
        known = database.all(ShownKeys, results.challenge)
        for team in results.teams:
            if team.quiz and team.quiz.sheet and team.status not in UNDECIDED and team.key not in known:
                given = {mark.question: mark.given for mark in team.quiz.marks if mark.given}
                shown = ShownKeys(
                    time, team.quiz.sheet, given, team.override.reason if team.override else None
                )
                database.put(shown, results.challenge, team.key)


def hold_later_answers(database: Database, challenge: str, reviews: Sequence[Review]) -> None:
    by_team, publication = database.all(ShownKeys, challenge), database.get(Publication, challenge)
    by_sheet = {
        each.sheet: each for each in sorted(by_team.values(), key=lambda each: each.time, reverse=True)
    }
    for review in reviews:
        if not (answers := review.counted.reading.quiz.value) or not answers.sheet:
            continue
        attempts = review.counted.sources["quiz"]
        if shown := by_team.get(review.team.key) or by_sheet.get(answers.sheet):
            is_later = any(
                (attempt.content.arrived or attempt.last_given) > shown.time for attempt in attempts
            )
            changed = [name for name, text in answers.given.items() if text != shown.given.get(name)]
        else:
            # Its own page had no keys, but its classmates' have.
            times = [attempt.content.arrived for attempt in attempts if attempt.content.arrived]
            is_later = bool(publication and times and max(times) > publication.time)
            changed = list(answers.given)
        if is_later and changed:
            message = f"The answers to {', '.join(changed)} came after the quiz's solutions were given out."
            review.holds.append(Problem("error", message))
            ruling = review.team.ruling
            if shown and ruling and ruling.points is None and ruling.reason == shown.override:
                review.team.ruling = None
                hint = "To accept them too, change its reason."
                review.attention.append(Problem("error", "Its override is older than these answers.", hint))
