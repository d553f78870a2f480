"""How far random uploads overfit a live board, plain and through the Ladder, and what an upload costs.

A team uploads random predictions for 3000 public binary labels. From a plain board it learns which were
better than the median, inverts the others, and takes the majority. From the Ladder it learns only which
uploads moved its score, and takes the majority of those. The figures are the majority's scores on the public
rows; on other rows it scores about 0.5. For ROC AUC, the share of votes stands in for the majority.
"""

import argparse
import time

import numpy as np

from grader import Metric, metrics
from grader.model.schema import Schema
from grader.scoring.ladder import Ladder
from grader.scoring.scorer import Scorer

ROWS, UPLOADS = 3000, 400


def scorer_of(metric: Metric, truth: np.ndarray) -> Scorer:
    return Scorer(metric, Schema(metric.takes, len(truth), classes=(0, 1)), truth)


def attack(metric: Metric, seed: int) -> tuple[float, float]:
    """Return the majority's score against a plain board, and against the Ladder."""
    rng = np.random.default_rng(seed)
    scorer, uploads = scorer_of(metric, rng.integers(2, size=ROWS)), rng.integers(2, size=(UPLOADS, ROWS))
    ladder, rung, shown = Ladder(scorer), None, []
    for upload in uploads:
        rung = ladder.climb(rung, upload)
        shown.append(ladder.score(rung) if rung else 0.0)
    plain = np.array([scorer.score(upload) for upload in uploads])

    def score_of(votes: np.ndarray) -> float:
        shares = (votes.sum(axis=0) + 0.5 * votes[-1]) / (len(votes) + 0.5)  # The last vote breaks ties.
        return scorer.score(shares if metric.takes == "probabilities" else (shares > 0.5).astype(int))

    better = (plain > np.median(plain))[:, None]
    return score_of(np.where(better, uploads, 1 - uploads)), score_of(uploads[np.diff(shown, prepend=0) > 0])


def milliseconds(metric: Metric) -> float:
    """Return the processor time for an upload that is better than the team's best, and so is resampled."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=ROWS)
    ladder, rung, start = Ladder(scorer_of(metric, truth)), None, time.process_time()
    for noise in (levels := 2.0 * 0.8 ** np.arange(10)):
        chances = 1 / (1 + np.exp(0.5 - truth - rng.normal(0, noise, ROWS)))
        rung = ladder.climb(rung, chances if metric.takes == "probabilities" else (chances > 0.5).astype(int))
    return 1000 * (time.process_time() - start) / len(levels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(parser.parse_args().seeds)
    print("| Metric | Plain board | Ladder | Milliseconds for a better upload |\n|---|---|---|---|")
    for metric in metrics.accuracy, metrics.roc_auc, metrics.f1:
        plain, laddered = np.mean([attack(metric, seed) for seed in seeds], axis=0)
        print(f"| `{metric.name}` | {plain:.3f} | {laddered:.3f} | {milliseconds(metric):.1f} |")


if __name__ == "__main__":
    main()
