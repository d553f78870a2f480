"""The instructor's pages: all attempts, and who has none."""

from flask import Blueprint, abort, g

from ..teams.directory import identity_of
from .acknowledging import acknowledge
from .context import Visit, service
from .standing import case_of, holder_then, standing_in, team_of
from .tokens import INSTRUCTOR

routes = Blueprint("instructor", __name__, url_prefix="/instructor")


@routes.before_request
def admit_only_the_instructor() -> None:
    if g.holder != INSTRUCTOR:
        abort(403, "This page is for the instructor.")


@routes.get("/<name>/")
def teams(name: str) -> str:
    visit, site = Visit(name), service().site
    situation = visit.situation
    cases = sorted(situation.cases, key=lambda case: case.team.name.casefold())
    holders = [token.holder for token in site.tokens.values() if token.holder != INSTRUCTOR]
    then = (holder_then(holder, site.directory, visit.directory) for holder in holders)
    with_token = [team_of(holder, visit.directory) for holder in then if holder]
    reachable = {identity for team in with_token for identity in team.identities}
    absent = [case.team for case in cases if not case.counted]
    absent += [team for team in with_token if not team.students and not case_of(team, situation)]
    listed = {attempt.id for case in cases for attempt in case.team.attempts}
    return visit.page(
        "teams",
        deadline=visit.rules.deadline,
        present=[(case, standing_in(case, visit.desk, visit.rules)) for case in cases if case.counted],
        absent=[(team, not team.students or identity_of(team.students[0]) in reachable) for team in absent],
        public_name=situation.public_name,
        set_aside=[attempt for attempt in situation.attempts if attempt.id not in listed],
        notices=[*site.faults(), *situation.notices],
    )


@routes.get("/<name>/attempts/<attempt>")
def receipt(name: str, attempt: str) -> str:
    visit = Visit(name)
    for case in visit.situation.cases:
        if case.counted and any(receipt.id == attempt for receipt in case.counted.receipts):
            standing = standing_in(case, visit.desk, visit.rules)
            return visit.page("receipt", told=acknowledge(visit, standing, attempt), standing=standing)
    abort(404, "There is no such attempt.")
