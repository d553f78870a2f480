"""Whether a score is one that a program reaches by chance: of the test rows, or of its own seeds.

No tolerance for a better score comes from the program's own runs, or it could buy one by scattering them.
"""

from collections.abc import Sequence

from ..scoring.scorer import Estimate, Scorer, Z

SEEDS = 50
"""An honest hand-in is one more run like these, so it beats all of them less than once in 50 times."""
ROUNDS = 3, 6, 12, 24, SEEDS
"""The numbers of seeds after which the runs so far are looked at."""
NOISE_ERRORS = 3
NOISE_SHARE = 0.03
"""Of the score, for a metric that has no standard error."""


def is_within_noise(run: Estimate, claimed: Estimate, scorer: Scorer) -> bool:
    """Whether other test rows might have put the two in the other order."""
    comparison, tolerance = scorer.compare(run, claimed), _least_noise(claimed)
    if comparison.interval and claimed.interval:
        # One absurd prediction gives any difference an error as large as itself.
        width = min(high - low for low, high in (comparison.interval, claimed.interval))
        tolerance = max(tolerance, NOISE_ERRORS * width / (2 * Z))
    return abs(comparison.difference) <= tolerance


def is_within_spread(scores: Sequence[float | None], claimed: Estimate, sign: int) -> bool:
    """Whether the claimed score is among those of the program's runs. A run that failed has none."""
    leads = [sign * (claimed.score - score) for score in scores if score is not None]
    noise = _least_noise(claimed)
    # Nothing is gained by a worse score, so there the spread itself may widen the range.
    return bool(leads) and min(leads) <= noise and -max(leads) <= max(noise, max(leads) - min(leads))


def next_seeds(tried: int) -> range:
    """Return the seeds of the next round; none after the last."""
    return range(tried, next((count for count in ROUNDS if count > tried), tried))


def _least_noise(claimed: Estimate) -> float:
    return NOISE_SHARE * abs(claimed.score) if claimed.standard_error is None else claimed.standard_error
