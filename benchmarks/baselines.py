"""Are the built-in challenges calibrated? Exits with 1 if any secret misses a target.

For each secret, the baseline must score within its range; the pass mark, "medium", "strong" and the hidden
rule must each beat the one before; and "strong" must reach its goal. Where there is training data, "strong"
must fail without it: when it learns from what the generator makes for one other secret, or for several.

    python benchmarks/baselines.py [--secrets 12] [NAME ...]
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from grader import Challenge, Seeds
from grader.authoring.baseline import encode, predict_named
from grader.authoring.draft import Draft, prepare
from grader.registry import Registry

STEPS = "medium", "strong"
OWN_SECRETS, OWN_ROWS = 8, 2000


@dataclass(frozen=True)
class Target:
    low: float
    high: float
    goal: Callable[[float], float]
    """The score of "strong", given the baseline's."""


TARGETS = {
    "challenge0": Target(0.65, 0.85, lambda baseline: baseline + 0.08),
    "challenge1": Target(0.72, 0.80, lambda baseline: 0.90),
    "challenge2": Target(1.6, 2.2, lambda baseline: 0.75 * baseline),
    "challenge3": Target(0.83, 0.89, lambda baseline: 0.95),
    "challenge4": Target(0.3, 0.6, lambda baseline: baseline + 0.3),
    # A random embedding scores 10 / 1999.
    "challenge5": Target(0.2, 0.5, lambda baseline: baseline + 0.25),
}


def simulated_samples(challenge: Challenge) -> list[dict[str, np.ndarray]]:
    """Training data that a team can make from the source: of one secret of its own, and a mix of several."""
    own = (challenge.load(Seeds(f"own {secret}".encode())) for secret in range(OWN_SECRETS))
    samples = [(np.asarray(data.X_train), data.y_train) for data in own if data.y_train is not None]
    if not samples:
        return []
    rows = max(len(samples[0][1]), OWN_ROWS) // OWN_SECRETS
    mixed = [np.concatenate([part[:rows] for part in parts]) for parts in zip(*samples, strict=True)]
    order = np.random.default_rng(0).permutation(len(mixed[1]))
    return [{"X_train": X, "y_train": y} for X, y in (samples[0], [part[order] for part in mixed])]


def best_simulated_score(draft: Draft, samples: list[dict[str, np.ndarray]]) -> float | None:
    datasets = (replace(draft.dataset, X_test=np.asarray(draft.dataset.X_test), **each) for each in samples)
    tries = (predict_named(draft.challenge, "strong", dataset, draft.schema) for dataset in datasets)
    return max(map(draft.scorer.score, tries), key=lambda s: draft.challenge.metric.sign * s, default=None)


def seconds_of_named(draft: Draft) -> float:
    start = time.process_time()
    for name in STEPS:
        predict_named(draft.challenge, name, draft.dataset, draft.schema)
    return time.process_time() - start


def misses(draft: Draft, simulated: float | None = None) -> list[str]:
    named = {name: draft.manifest.baselines[name] for name in STEPS}
    target, sign = TARGETS[draft.challenge.name], draft.challenge.metric.sign
    constant = draft.scorer.score(np.broadcast_to(_commonest(draft), draft.truth.shape))
    ladder = {
        "a constant": constant,
        "the baseline": draft.baseline,
        "the pass mark": draft.pass_mark,
    } | named
    if draft.dataset.y_ideal is not None:
        ladder["the hidden rule"] = draft.scorer.score(encode(draft.dataset.y_ideal, draft.schema, "y_ideal"))
    checks = {
        f"{upper} does not beat {lower}": sign * ladder[upper] > sign * ladder[lower]
        for lower, upper in pairwise(ladder)
    } | {
        "the baseline is out of range": target.low <= draft.baseline <= target.high,
        "strong misses its goal": sign * named["strong"] >= sign * target.goal(draft.baseline),
        "simulated training data passes": simulated is None or sign * simulated <= sign * draft.pass_mark,
    }
    return [miss for miss, met in checks.items() if not met]


def _commonest(draft: Draft) -> np.ndarray:
    return draft.truth.mean(axis=0) if draft.schema.kind == "values" else np.bincount(draft.truth).argmax()


def _span(scores: tuple[float | None, ...]) -> str:
    return "" if None in scores else f"{min(scores):.3f}–{max(scores):.3f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(TARGETS), metavar="NAME")
    parser.add_argument("--secrets", type=int, default=12)
    options = parser.parse_args()
    if not set(options.names) <= set(TARGETS) or options.secrets < 1:
        parser.error(f"give at least one secret, and names among {', '.join(TARGETS)}")
    registry, missed = Registry(None), False
    print("| Challenge | Baseline | Pass mark | medium | strong | Without the training data | CPU seconds |")
    print("|---" * 7 + "|")
    for name in options.names:
        challenge, scores = replace(registry.challenge(name), quiz=(), pictures=None), []
        samples = simulated_samples(challenge)
        for secret in range(options.secrets):
            draft = prepare(challenge, Seeds(f"{name} {secret}".encode()), registry)
            named, simulated = draft.manifest.baselines, best_simulated_score(draft, samples)
            scores.append([draft.baseline, draft.pass_mark, *map(named.get, STEPS), simulated])
            for miss in misses(draft, simulated):
                missed = True
                print(f"{name}, secret {secret}: {miss}", file=sys.stderr)
        spans = " | ".join(map(_span, zip(*scores, strict=True)))
        print(f"| {name} | {spans} | {seconds_of_named(draft):.1f} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
