"""Whether the last results still follow from the course as it stands."""

from datetime import UTC, datetime

from ..course.folder import SETTINGS, Course
from ..course.release import Release
from ..handins.store import Store
from ..model.results import Basis, Results
from ..model.settings import Rules
from ..teams.regrouping import Roster, choose_roster
from ..util import storage
from ..util.problems import GraderError, Problem


def basis_of(rules: Rules, roster: Roster) -> Basis:
    return Basis(_of_rules(rules), _of_roster(roster))


def _of_rules(rules: Rules) -> str:
    return storage.checksum(rules.model_dump_json(exclude_defaults=True).encode())[:16]


def _of_roster(roster: Roster) -> str:
    return storage.checksum(storage.to_json(roster))[:16]


def change_since(course: Course, results: Results) -> str | None:
    """What another grading would take in, apart from the roster."""
    release = Release.open(course, results.challenge)
    if results.release != release.id:
        return "they are of an earlier release"
    with Store.open(course, release.handout) as store:
        stored = {attempt.id[:8] for attempt in store.attempts() if attempt.state == "active"}
    if stored != {r.id for team in results.teams for r in team.attempts if r.state == "active"}:
        return "attempts have arrived or been withdrawn since"
    if results.basis and results.basis.rules != _of_rules(course.rules(results.challenge)):
        return f"{SETTINGS} has changed since"
    return None


def roster_changed(results: Results, roster: Roster) -> bool:
    return bool(results.basis and results.basis.roster != _of_roster(roster))


def require_current(course: Course, results: Results) -> list[Problem]:
    """Before grades leave. A new roster is only pointed out: it may be meant for the next challenge."""
    name = results.challenge
    if change := change_since(course, results):
        raise GraderError(f"The results of {name} are out of date: {change}. Run `grade {name}` first.")
    used, notices = choose_roster(course, name, datetime.now(UTC))
    if roster_changed(results, used.students):
        message = f"The roster has changed since {name} was graded, and the teams are those of that time."
        return [Problem("warning", message, f"If the change is meant for it, run `grade {name}`.")]
    return [notice for notice in notices if notice.severity == "warning"]
