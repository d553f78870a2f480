"""Scores close to perfect on a fixed table, whose labels may be on the internet or in last year's files."""

import math
from collections.abc import Callable, Mapping, Sequence

from ..course.release import Release
from ..handins.work import Work
from ..model.exhibits import Table
from ..model.results import Flag
from ..scoring.scorer import Estimate, Scorer
from ..util.problems import Problem
from .too_good import KIND, STANDARD_ERRORS, Scored, lead_over

SHORTFALL = 0.2
"""The most that a nearly perfect score falls short of perfect, as a share of what others do."""
MIN_CLASS = 5
"""Fewer teams do not show what is typical."""


def nearly_perfect(
    works: Sequence[Work],
    estimates: Mapping[str, Estimate],
    scorer: Scorer,
    release: Release,
    warn: Callable[[Problem], None],
) -> dict[str, Flag]:
    """Flag the teams far closer to perfect than the baselines and the typical team. If most are, `warn`."""
    # Only a generator can supply these, and its labels exist nowhere else.
    if release.ideal is not None or release.spare_truth is not None:
        return {}
    teams = {
        work.key: Scored(work.predictions, estimates[work.key])
        for work in works
        if work.predictions is not None and work.key in estimates and math.isfinite(estimates[work.key].score)
    }
    answers = scorer.kind.perfect(scorer.truth)
    if not teams or answers.shape != release.baseline_predictions.shape:
        return {}
    perfect, named = scorer.score(answers), release.handout.manifest.baselines

    def shortfall(score: float) -> float:
        return scorer.metric.sign * (perfect - score)

    def stands_out(team: Scored) -> bool:
        scores = [*named.values(), *(other.estimate.score for other in others.values())]
        if not shortfall(team.estimate.score) <= SHORTFALL * min(map(shortfall, scores)):
            return False
        # On a small or easy table, luck alone can avoid the others' few mistakes.
        leads = (lead_over(team, other, scorer) for other in others.values())
        return all(lead > STANDARD_ERRORS * error for lead, error in leads)

    others = {
        "The baseline": Scored(release.baseline_predictions, scorer.estimate(release.baseline_predictions))
    }
    if len(teams) >= MIN_CLASS:
        typical = sorted(teams.values(), key=lambda team: shortfall(team.estimate.score))[len(teams) // 2]
        if stands_out(typical):
            message = (
                "Most teams score nearly perfectly. Either the table is easy, or its labels have leaked."
            )
            warn(Problem("warning", message, "Grade with --run to see whether their code does as well."))
        others["The typical team"] = typical
    flags = {}
    for key, team in teams.items():
        if stands_out(team):
            message = (
                f"It scores {team.estimate.score:.4g}, where {perfect:.4g} is perfect and the baseline is "
                "far from that. The table's labels may have been looked up."
            )
            rows = [("This team", team.estimate.score)]
            rows += [(name, other.estimate.score) for name, other in others.items()]
            rows += [(f"The baseline '{name}'", score) for name, score in named.items()]
            note = "A re-run with --run shows whether the team's code makes these predictions."
            flags[key] = Flag(KIND, message, (Table("Scores", ["", scorer.metric.name], rows, note),))
    return flags
