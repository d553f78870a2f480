"""Teams that make the same mistakes, although their code does not name the same kind of model."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..handins.work import Work
from ..model.exhibits import Table
from ..model.results import Flag
from ..predictions.row_errors import Mistakes, RowErrors
from ..scoring.scorer import Scorer
from ..util.arrays import raw
from .closeness import closeness
from .findings import NAMED, Findings, distinct
from .methods import NETWORK, in_words, methods_of
from .statements import Sources

KIND = "same-mistakes"
BYSTANDERS = 15


def same_mistakes(
    works: Sequence[Work],
    sources: Sources,
    scorer: Scorer,
    baseline: np.ndarray,
    ideal: np.ndarray | None,
) -> dict[str, Flag]:
    teams = [work for work in works if work.predictions is not None]
    predictions = [scorer.select(work.predictions) for work in works if work.predictions is not None]
    if len(teams) < 2:
        return {}
    errors, baseline = scorer.kind.row_errors(scorer.select(scorer.truth)), scorer.select(baseline)
    ideal = None if ideal is None else scorer.select(ideal)
    first, which = distinct(map(_fingerprint, predictions))
    close = closeness([predictions[team] for team in first], errors, baseline, ideal)
    twins = np.bincount(which) > 1
    suspects = np.flatnonzero((close.sum(axis=1) + (twins & close.diagonal()) > 1)[which]).tolist()
    methods = {team: methods_of(teams[team], sources) for team in suspects}
    findings = Findings(KIND, teams)

    def evidence(team: int, partners: list[int]) -> tuple[Table]:
        others = first[~close[which[team]]]
        others = others[:: max(len(others) // BYSTANDERS, 1)]
        return _comparison(
            errors,
            predictions[team],
            [(teams[other].name, predictions[other], in_words(methods[other])) for other in partners],
            baseline,
            [predictions[other] for other in others],
        )

    for team in sorted(methods.keys() - _explained(methods, which, close)):
        partners = np.flatnonzero(close[which[team]][which])
        partners = partners[partners != team]
        identical = (which[partners] == which[team]).all()
        message = (
            f"It makes {'exactly' if identical else 'nearly'} the same mistakes as {findings.names(partners)}"
            f", and no shared method explains that: it has {in_words(methods[team])}."
        )
        findings.add(team, partners, message, partial(evidence, team, partners[:NAMED].tolist()))
    return findings.flags


def _fingerprint(predictions: np.ndarray) -> bytes:
    is_narrow = predictions.dtype.kind == "i" and predictions.max() < 256
    return hashlib.sha256(raw(predictions.astype(np.uint8) if is_narrow else predictions)).digest()


def _explained(methods: dict[int, frozenset[str] | None], which: np.ndarray, close: np.ndarray) -> set[int]:
    """Return the teams close to another with the same method, so that one copier does not taint a crowd."""
    users = defaultdict(list)
    for team, named in methods.items():
        for method in (named or frozenset()) - {NETWORK}:
            users[method].append(team)
    own, largest = np.zeros(len(which), dtype=int), np.zeros(len(close), dtype=int)
    for teams in users.values():
        nearby = close[which[teams]].sum(axis=0)
        own[teams], largest = np.maximum(own[teams], nearby[which[teams]]), np.maximum(largest, nearby)
    # Two copiers of one source may name the same method by chance, so a pair yields to a larger camp.
    return set(np.flatnonzero((own > 2) | (own == 2) & (largest[which] == 2)).tolist())


def _comparison(
    errors: RowErrors,
    predictions: np.ndarray,
    partners: list[tuple[str, np.ndarray, str]],
    baseline: np.ndarray,
    others: list[np.ndarray],
) -> tuple[Table]:
    own = errors.of(predictions)

    def figures(other: np.ndarray) -> tuple[int | float, int]:
        differing = errors.differing(predictions, other)
        if isinstance(errors, Mistakes):
            return errors.shared(predictions, other), differing
        return float(f"{np.sqrt(np.mean((own - errors.of(other)) ** 2)):.3g}"), differing

    rows = [(name, *figures(values), method) for name, values, method in partners]
    rows.append(("The baseline", *figures(baseline), ""))
    if others:
        rows.append(("A typical other team", *sorted(map(figures, others))[len(others) // 2], ""))
    if isinstance(errors, Mistakes):
        heading, note = "Same mistakes", f"This team gets {own.sum():,} of {len(own):,} answers wrong."
    else:
        heading = "Difference"
        note = f"Differences are root mean squares. That to the truth is {np.sqrt(np.mean(own**2)):.3g}."
    columns = ["", heading, "Rows that differ", "Code"]
    return (Table("Its predictions beside others", columns, rows, note + errors.note),)
