"""Are the built-in challenges calibrated? Exits with 1 if any secret misses a target.

For each secret, the baseline must score within its range, and a good method must pass and reach
its goal. The good methods see only what teams see.

    python benchmarks/baselines.py [--secrets 10] [NAME ...]
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier

from grader import Dataset, Seeds
from grader.authoring.baseline import encode
from grader.authoring.draft import Draft, prepare
from grader.reference import DiffusionMaps, SpectralClustering
from grader.registry import Registry


def periodic_dips(data: Dataset) -> np.ndarray:
    train, test = _dip_strength(data.X_train.to_numpy()), _dip_strength(data.X_test.to_numpy())
    planet = data.y_train == 2
    threshold = max(train, key=lambda t: np.mean(train[planet] > t) + np.mean(train[~planet] <= t))
    return np.where(test > threshold, 2, 1)


def _dip_strength(curves: np.ndarray) -> np.ndarray:
    """The deepest dip, in standard errors, of each curve folded at any period."""
    flat = curves - ndimage.uniform_filter1d(curves, 25)
    dips = -ndimage.uniform_filter1d(flat, 3)
    # Clipped, so that one deep glitch cannot stand in for many transits.
    dips = np.clip(dips / np.median(np.abs(dips), axis=1, keepdims=True), -5, 5).astype(np.float32).T.copy()
    best = np.zeros(len(curves))
    for period in np.geomspace(70, 650, 2500):
        starts = np.rint(np.arange(0, len(dips) - period, period)).astype(int)
        folded = sum(dips[start : start + int(period)] for start in starts)
        best = np.maximum(best, np.max(folded, axis=0) / np.sqrt(len(starts)))
    return best


def boosted_classes(data: Dataset) -> np.ndarray:
    model = HistGradientBoostingClassifier(max_depth=4, random_state=0)
    return model.fit(data.X_train, data.y_train).predict(data.X_test)


def boosted_values(data: Dataset) -> np.ndarray:
    model = GradientBoostingRegressor(n_estimators=300, max_depth=4, subsample=0.5, random_state=0)
    return model.fit(data.X_train, data.y_train).predict(data.X_test)


def network_on_centred_faces(data: Dataset) -> np.ndarray:
    model = MLPClassifier((64,), early_stopping=True, n_iter_no_change=2, random_state=0)
    return model.fit(_centred_lines(data.X_train), data.y_train).predict(_centred_lines(data.X_test))


def _centred_lines(faces: np.ndarray) -> np.ndarray:
    """The lines in a window about the middle of the head."""
    window, head = np.arange(-11, 12), faces > 0
    rows, columns = (
        np.rint(head.sum(axis) @ np.arange(faces.shape[1]) / head.sum((1, 2))).astype(int)[:, None] + window
        for axis in (2, 1)
    )
    centred = faces[np.arange(len(faces))[:, None, None], rows[:, :, None], columns[:, None, :]]
    return (centred == 2).reshape(len(faces), -1).astype(np.float32)


def spectral_clusters(data: Dataset) -> np.ndarray:
    return SpectralClustering(n_clusters=6, k=15).fit_predict(data.X_test)


def diffusion_map(data: Dataset) -> np.ndarray:
    return DiffusionMaps(k=10).fit_transform(data.X_test)


@dataclass(frozen=True)
class Target:
    low: float
    high: float
    method: Callable[[Dataset], np.ndarray]
    goal: Callable[[float], float]
    """The good method's score, given the baseline's."""


TARGETS = {
    "challenge0": Target(0.65, 0.85, periodic_dips, lambda baseline: baseline + 0.08),
    "challenge1": Target(0.72, 0.80, boosted_classes, lambda baseline: 0.90),
    "challenge2": Target(1.6, 2.2, boosted_values, lambda baseline: 0.75 * baseline),
    "challenge3": Target(0.83, 0.89, network_on_centred_faces, lambda baseline: 0.95),
    "challenge4": Target(0.3, 0.6, spectral_clusters, lambda baseline: baseline + 0.3),
    # A random embedding scores 10 / 1999.
    "challenge5": Target(0.2, 0.5, diffusion_map, lambda baseline: baseline + 0.25),
}


def good_score(draft: Draft) -> float:
    predictions = TARGETS[draft.challenge.name].method(draft.dataset.public())
    return draft.scorer.score(encode(predictions, draft.schema, "the good method"))


def misses(draft: Draft, good: float) -> list[str]:
    target, sign = TARGETS[draft.challenge.name], draft.challenge.metric.sign
    constant = draft.scorer.score(np.broadcast_to(_commonest(draft), draft.truth.shape))
    checks = {
        "the baseline is out of range": target.low <= draft.baseline <= target.high,
        "a constant is as good as the baseline": sign * draft.baseline > sign * constant,
        "the good method does not pass": sign * good > sign * draft.pass_mark,
        "the good method misses its goal": sign * good >= sign * target.goal(draft.baseline),
    }
    return [miss for miss, met in checks.items() if not met]


def _commonest(draft: Draft) -> np.ndarray:
    return draft.truth.mean(axis=0) if draft.schema.kind == "values" else np.bincount(draft.truth).argmax()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(TARGETS), metavar="NAME")
    parser.add_argument("--secrets", type=int, default=10)
    options = parser.parse_args()
    if not set(options.names) <= set(TARGETS) or options.secrets < 1:
        parser.error(f"give at least one secret, and names among {', '.join(TARGETS)}")
    registry, missed = Registry(None), False
    print("| Challenge | Baseline | Pass mark | Good method |\n|---|---|---|---|")
    for name in options.names:
        scores = []
        for secret in range(options.secrets):
            draft = prepare(registry.challenge(name), Seeds(f"{name} {secret}".encode()), registry)
            good = good_score(draft)
            scores.append([draft.baseline, draft.pass_mark, good])
            for miss in misses(draft, good):
                missed = True
                print(f"{name}, secret {secret}: {miss}", file=sys.stderr)
        ranges = (f"{column.min():.3f}–{column.max():.3f}" for column in np.transpose(scores))
        print(f"| {name} | {' | '.join(ranges)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
