"""What every route needs: the running service, who is asking, and about which challenge."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flask import abort, current_app, g, request, url_for
from flask_wtf.csrf import generate_csrf

from ..render import moment, render
from ..reports import Scores
from ..teams.teams import Team
from ..util.files import File
from . import ledger
from .desk import Situation
from .receiving import Declined, ledger_keys, receive
from .site import Site
from .standing import Standing, holder_then, standing_of, team_of
from .tokens import INSTRUCTOR, Holder

if TYPE_CHECKING:
    from .access import Gate

ARRIVED = "grader.arrived"
"""In the WSGI environment: when the last byte of the request came in."""
REGROUPED = (
    "The teams were different in this challenge. Ask your instructor for your report, or how to hand in."
)


@dataclass(frozen=True)
class Service:
    site: Site
    gate: Gate
    max_upload: int
    clock: Callable[[], datetime]
    turns: dict[str, threading.Semaphore] = field(default_factory=dict)


def service() -> Service:
    return current_app.extensions["grader"]


def now() -> datetime:
    return request.environ.setdefault(ARRIVED, service().clock())


def page(template: str, **values: Any) -> str:
    course, holder = service().site.course, g.get("holder")
    return render(
        f"web/{template}.html",
        course.root / "templates",
        course_title=course.title,
        holder=holder,
        is_instructor=holder == INSTRUCTOR,
        url=url_for,
        csrf=generate_csrf,
        here=request.endpoint,
        now=now(),
        local=lambda time: moment(time.astimezone(course.zone)),
        **values,
    )


class Visit:
    """One request about one challenge."""

    def __init__(self, name: str) -> None:
        site = service().site
        self.course = site.course
        if name not in self.course.released():
            abort(404, "There is no such challenge.")
        self.name, self.desk, self.publication = name, site.desk(name), site.publication(name)
        self.directory = site.directory_of(name, now())
        self._holder = holder_then(g.holder, site.directory, self.directory)
        self.is_team = self._holder not in (None, INSTRUCTOR)
        self.rules, self.handout = self.course.rules(name), self.desk.release.handout
        self.manifest = manifest = self.handout.manifest
        self.scores = Scores.around(manifest.baseline, manifest.pass_mark, manifest.metric.higher_is_better)

    @property
    def holder(self) -> Holder:
        return self._holder or abort(403, REGROUPED)

    @cached_property
    def team(self) -> Team:
        return team_of(self.holder, self.directory)

    @cached_property
    def situation(self) -> Situation:
        return self.desk.situation(self.course, self.directory)

    @cached_property
    def standing(self) -> Standing:
        if self.holder == INSTRUCTOR:
            abort(403, "This is for teams. To try it, give yourself a team's token.")
        return standing_of(self.holder, self.desk, self.rules, self.directory)

    @property
    def closed(self) -> bool:
        """Once the solutions are out, only a deadline that is still to come lets a team go on."""
        return bool(self.publication) and (not self.standing.deadline or self.standing.is_late(now()))

    @cached_property
    def quota_left(self) -> int:
        with self.desk.store() as store:
            uploads = ledger.of_team(store, *ledger_keys(self.holder, self.team))
        return max(0, self.rules.daily_quota - ledger.used(uploads, "scored", now(), self.course.zone))

    def receive(self, files: Sequence[File]) -> str:
        """The short id of the new attempt. This visit's view of the team is out of date afterwards."""
        if self.holder == INSTRUCTOR:
            raise Declined.because(403, "The instructor's token cannot hand in.", "Use a team's token.")
        if self.closed:
            raise Declined.because(403, "The results are published, and uploads are closed.")
        # A few at a time, so that one team cannot occupy all threads.
        turns = service().turns.setdefault(self.holder.identity, threading.Semaphore(3))
        if not turns.acquire(blocking=False):
            raise Declined.because(429, "Other uploads of your team are being checked.", "Try again shortly.")
        try:
            upload = receive(
                self.desk, self.course, self.holder, self.team, files, now(), service().max_upload
            )
        finally:
            turns.release()
        return upload.attempt[:8]

    def page(self, template: str, **values: Any) -> str:
        shared = {"manifest": self.manifest, "scores": self.scores, "has_quiz": bool(self.handout.quiz)}
        return page(template, name=self.name, published=bool(self.publication), **shared, **values)
