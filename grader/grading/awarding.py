"""From what a team's work has earned to the points of the team, and of each of its students."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..model.marking import Marking, work_checksum
from ..model.results import Award, Override, Share, TeamResult, total
from ..points.scheme import NO_WORK, Scheme
from ..render import plural
from ..scoring.scorer import Estimate
from ..teams.team import Team
from ..util.problems import Problem
from .review import Review
from .slip_days import SlipDays


@dataclass(frozen=True, eq=False)
class Version:
    """A team's work as it stood on time or a number of days late, and what it has earned."""

    review: Review
    result: TeamResult
    predictions: np.ndarray | None
    estimate: Estimate | None

    @property
    def is_held(self) -> bool:
        ruling = self.review.team.ruling
        return ruling.status == "held" if ruling else bool(self.review.holds)


def with_bests(scheme: Scheme, teams: Sequence[Sequence[Version]]) -> Scheme:
    """Tell the scheme the class's best scores. Each team enters with its earliest score."""
    firsts = [next((v for v in versions if v.estimate), versions[0]) for versions in teams]
    firsts = [version for version in firsts if version.review.team.is_ranked or version.is_held]

    def bests(field: str) -> list[float | None]:
        sign = scheme.scale.sign
        known = [(sign * score, v.is_held) for v in firsts if (score := getattr(v.result, field)) is not None]
        best = max((merit for merit, is_held in known if not is_held), default=None)
        possible = max(known, default=(None,))[0]
        return [merit and sign * merit for merit in dict.fromkeys([best, possible])]

    return replace(scheme, bests=bests("score"), public_bests=bests("public_score"))


def award(versions: Sequence[Version], scheme: Scheme, slip_days: SlipDays) -> Version:
    """Return the version that counts, with its holds, its ruling, and everyone's points."""
    team = versions[0].review.team
    versions = _contenders(versions, scheme.markings.get(team.key), bool(scheme.settings.rubric))
    left = {student: slip_days.left(student) for student in team.students}
    # The team's page shows the version that serves the member with the most slip days.
    chosen = _best(versions, scheme, max((most for _, most in left.values()), default=0))[0]
    result, holds = chosen.result, list(chosen.review.holds)
    attention = [*result.attention, *_about_marks(result, scheme)]
    if any(_best(versions, scheme, least) != _best(versions, scheme, most) for least, most in left.values()):
        holds.append(Problem("error", "The slip days that are left depend on an earlier challenge."))
        message = f"Its slip days are not settled in {', '.join(slip_days.unsettled(team.students))}."
        attention.append(Problem("error", message, "Grade that, and then this again."))
    status, awards = result.status, scheme.awards(result, team.ruling)
    if holds and status != "error":
        status = "held"
    if ruling := team.ruling:
        points = None if status in ("held", "error") else total(scheme.awards(result))
        only_accepts = ruling.status is None and ruling.points is None
        result = replace(result, override=Override(ruling.reason, status, points, only_accepts))
        status = ruling.status or result.status
    if status != "held":
        holds = [replace(hold, severity="warning") if ruling else hold for hold in holds]
    marking = scheme.markings.get(team.key)
    result = replace(
        result,
        status=status,
        problems=(*dict.fromkeys(holds), *result.problems),
        attention=tuple(attention),
        marker_comment=(marking.comment or None) if marking else None,
    )
    if status not in ("held", "error"):
        shares = (_share(team, n, awards, chosen, versions, scheme, most) for n, (_, most) in left.items())
        result = replace(result, awards=awards, points=total(awards), shares=tuple(filter(None, shares)))
    return replace(chosen, result=result)


def _contenders(versions: Sequence[Version], marking: Marking | None, has_rubric: bool) -> Sequence[Version]:
    """Marks by hand are for the work that the marker saw, and the marker must see a report that came late."""

    def parts(version: Version) -> int:
        reading = version.review.counted.reading
        return bool(reading.code.value) + bool(reading.method.files)

    if not has_rubric or len(versions) == 1:
        return versions
    complete = [version for version in versions if parts(version) >= parts(versions[-1])]
    return [v for v in complete if marking and marking.work == work_checksum(v.result.attempts)] or complete


def _best(versions: Sequence[Version], scheme: Scheme, slip_days: int) -> tuple[Version, int]:
    """Return the version with the most points, and the slip days that it takes. Earlier ones win a tie."""
    if len(versions) == 1 and not (slip_days and versions[0].result.days_late):
        return versions[0], 0
    # Until the work is marked, it is taken to earn the whole rubric.
    key, rubric = versions[0].result.key, scheme.settings.rubric
    hoped = rubric | (scheme.markings[key].under(rubric) if key in scheme.markings else {})
    scheme = replace(scheme, markings={key: Marking(hoped)}, bests=scheme.bests[:1])
    scheme = replace(scheme, public_bests=scheme.public_bests[:1])

    def merit(option: tuple[Version, int]) -> tuple[float, bool]:
        version, used = option
        return total(_awards(version, used, scheme)) or 0, version.estimate is not None

    options = [(v, used) for v in versions for used in dict.fromkeys([0, min(slip_days, v.result.days_late)])]
    # A version that could not be scored might be the best.
    return next(((v, 0) for v in versions if v.result.status == "error"), None) or max(options, key=merit)


def _awards(version: Version, slip_days: int, scheme: Scheme) -> tuple[Award, ...]:
    result = replace(version.result, days_late=version.result.days_late - slip_days)
    return scheme.awards(result, version.review.team.ruling)


def _share(
    team: Team,
    student: int,
    awards: Sequence[Award],
    chosen: Version,
    versions: Sequence[Version],
    scheme: Scheme,
    slip_days: int,
) -> Share | None:
    """Return what the student gets on top of the team's `awards`."""
    version, used = _best(versions, scheme, slip_days)
    own: list[Award] = []
    points = shared = total(awards)
    if used or version is not chosen:
        points = total(_awards(version, used, scheme))
        gain = None if points is None or shared is None else round(points - shared, 2)
        reasons = [f"{plural(used, 'slip day')} used, and {slip_days - used} left."] * bool(used)
        if version is not chosen:
            reasons.append("With fewer slip days, an earlier attempt of the team earns more.")
        own.append(Award("slip days", gain, 0, " ".join(reasons)))
    for adjustment in (adjustment for number, adjustment in team.adjustments if number == student):
        change = None if points is None else round(max(adjustment.points, -points), 2) + 0.0
        own.append(Award("adjustment", change, 0, adjustment.reason))
        points = None if points is None or change is None else points + change
    return Share(student, team.members[team.students.index(student)], tuple(own), used) if own else None


def _about_marks(result: TeamResult, scheme: Scheme) -> list[Problem]:
    marking: Marking | None = scheme.markings.get(result.key)
    if not marking or not scheme.settings.rubric or result.status in NO_WORK:
        return []
    if marking.work and marking.work != work_checksum(result.attempts):
        hint = "The marks still count. `grade marks` hands out the new work."
        return [Problem("warning", "The work has changed since it was marked.", hint)]
    return []
