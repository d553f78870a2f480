"""The pages about a challenge. No address names a team or a file: the token alone says whose they are."""

import zipfile
from collections.abc import Sequence

from flask import Blueprint, abort, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from ..handins.listing import tidy
from ..model.publication import PublishedPage
from ..teams.tokens import INSTRUCTOR
from ..util.files import File
from ..util.problems import Problem
from .context import Visit, now, page, register, service
from .leaderboard import rows
from .receipts import acknowledge
from .receiving import Declined, next_day

routes = Blueprint("pages", __name__)


@routes.get("/")
def home() -> str:
    site = service().site
    entries = [
        {
            "name": visit.name,
            "manifest": visit.manifest,
            "published": bool(visit.publication),
            "deadline": visit.team.deadline.time if visit.has_team else visit.rules.deadline,
            "view": visit.view if visit.has_team else None,
        }
        for visit in map(Visit, site.course.released())
    ]
    notices = [*site.faults(), *register().questions()] if g.account == INSTRUCTOR else []
    return page("home", entries=entries, faults=notices)


@routes.get("/c/<name>/")
def overview(name: str) -> ResponseReturnValue:
    if g.account == INSTRUCTOR:
        return redirect(url_for("instructor.teams", name=name))
    return _overview(Visit(name))


@routes.post("/c/<name>/")
def upload(name: str) -> ResponseReturnValue:
    visit = Visit(name)
    try:
        attempt = visit.receive(_chosen_files())
    except Declined as declined:
        return _overview(visit, declined.problems), declined.status
    return redirect(url_for(".receipt", name=name, attempt=attempt), 303)


def _chosen_files() -> list[File]:
    files = [
        File.of(tidy(part.filename).rpartition("/")[2], part.read())
        for part in request.files.getlist("files")
        if part.filename
    ]
    if not files:
        raise Declined.because(400, "No file was chosen.")
    if len({file.path for file in files}) < len(files):
        raise Declined.because(400, "Two of the files have the same name.", "Send the one that counts.")
    return files


def _overview(visit: Visit, declined: Sequence[Problem] = ()) -> str:
    return visit.page(
        "overview",
        view=visit.view,
        declined=declined,
        closed=visit.closed,
        quota=visit.rules.daily_quota,
        quota_left=visit.quota_left,
        next_day=next_day(now(), visit.course),
        max_upload=service().max_upload,
    )


@routes.get("/c/<name>/attempts/<attempt>")
def receipt(name: str, attempt: str) -> str:
    visit = Visit(name)
    told = acknowledge(visit, visit.view, attempt) or abort(404, "Your team has no such attempt.")
    return visit.page("receipt", told=told, view=visit.view)


@routes.get("/c/<name>/task")
def task(name: str) -> bytes:
    with zipfile.ZipFile(Visit(name).course.handout(name).with_name(f"{name}.zip")) as archive:
        return archive.read(f"{name}/README.html")


@routes.get("/c/<name>/handout.zip")
def handout(name: str) -> ResponseReturnValue:
    return send_file(Visit(name).course.handout(name).with_name(f"{name}.zip"), as_attachment=True)


@routes.get("/c/<name>/board")
def board(name: str) -> str:
    visit = Visit(name)
    if visit.publication:
        return _published(name, "")
    live = visit.served.board or abort(404, "This challenge has no live leaderboard.")
    own = visit.team if visit.has_team else None
    return visit.page("board", rows=rows(live, visit.snapshot, own, now()), public_rows=live.rows)


@routes.get("/c/<name>/report")
def report(name: str) -> str:
    visit = Visit(name)
    if not visit.publication:
        abort(404, "The results have not been published yet.")
    account = visit.account
    for key, students in visit.publication.teams.items():
        if {account.owner, *account.shared_by} <= set(students) if account.owner else key == visit.team.key:
            return _published(name, key)
    abort(404, "There is no report for your team.")


def _published(name: str, key: str) -> str:
    return (register().database.get(PublishedPage, name, key) or abort(404)).html
