"""How often does honest unseeded code differ, and does a better model's hand-in? Exits with 1 on a miss.

Each program runs outside the sandbox with many seeds. A trial takes one of those runs as the hand-in, and
others as the re-runs, which the grader's own functions judge. The better model is the challenge's "strong"
baseline. The wild program spoils its runs by a random amount. `--sandbox` also grades real hand-ins.

    python benchmarks/reruns.py [--runs 200] [--trials 2000] [--keep FOLDER] [--sandbox 3]
"""

import argparse
import contextlib
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from reruns_programs import HONEST, Program

from grader import File
from grader.authoring.releasing import release_challenge
from grader.course.folder import Course
from grader.course.release import Release
from grader.handins.work import Work
from grader.model.results import RunResult
from grader.registry import Registry
from grader.runs import Rerun, rerun
from grader.runs.outputs import Output
from grader.runs.spread import SEEDS, next_seeds
from grader.runs.summary import RunSummary
from grader.runs.verdict import judge, judge_seeds
from grader.scoring.scorer import Estimate, Scorer

MOST_DOUBTED = 0.02


class KnownScores:
    """A scorer that has worked out the estimates of these predictions ahead."""

    def __init__(self, scorer: Scorer, predictions: Sequence[np.ndarray]) -> None:
        self.metric, self.compare = scorer.metric, scorer.compare
        self._estimates = {id(each): scorer.estimate(each) for each in predictions}

    def estimate(self, predictions: np.ndarray) -> Estimate:
        return self._estimates[id(predictions)]

    def score(self, predictions: np.ndarray) -> float:
        return self.estimate(predictions).score


def run_outside(program: Program, handout: Path, seed: int) -> np.ndarray:
    make_generator, names = np.random.default_rng, dict[str, Any]()
    np.random.seed(seed)
    with (
        contextlib.chdir(handout),
        warnings.catch_warnings(action="ignore"),
        mock.patch("numpy.random.default_rng", lambda own=seed: make_generator(own)),
    ):
        exec(program.source, names)
    return names["p"]


def pool_of(program: Program, course: Course, runs: int) -> list[np.ndarray]:
    file = course.root / f"{program.challenge}-{program.name}-{runs}.npy"
    if not file.exists():
        np.save(file, [run_outside(program, course.handout(program.challenge), seed) for seed in range(runs)])
    return list(np.load(file))


def spoiled(predictions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shuffle a random share of the rows, and make one absurd where they are numbers."""
    rows = np.flatnonzero(rng.random(len(predictions)) < rng.choice([0, 1, rng.random()]))
    result = predictions.copy()
    result[rows] = predictions[rng.permutation(rows)]
    if result.dtype.kind == "f":
        result[rows[:1]] *= 10 ** rng.uniform(0, 6)
    return result


def trial(handed_in: np.ndarray, runs: Sequence[np.ndarray], scorer: Any) -> Rerun:
    summary = RunSummary("reproduced", output=Output("predictions.csv", runs[0]))
    found = judge(summary, RunResult("reproduced"), handed_in, scorer)
    while found.needs_seeds:
        seeds = next_seeds(len(found.scores))
        found = judge_seeds(
            found, [scorer.score(runs[seed]) for seed in seeds], set(seeds), handed_in, scorer
        )
    return found


def share_differing(reruns: Sequence[Rerun]) -> float:
    return float(np.mean([each.result.outcome == "differs" for each in reruns]))


def measure(program: Program, release: Release, pool: list[np.ndarray], scorer: Scorer, trials: int) -> bool:
    rng, better = np.random.default_rng(0), release.named_predictions["strong"]
    wild = [spoiled(each, rng) for each in pool]
    known = KnownScores(scorer, [*pool, *wild, better])
    picks = [rng.permutation(len(pool))[: SEEDS + 1] for _ in range(trials)]
    honest = [trial(pool[first], [pool[each] for each in rest], known) for first, *rest in picks]
    caught = [
        share_differing([trial(better, [runs[each] for each in pick], known) for pick in picks])
        for runs in (pool, wild)
    ]
    counts, doubted = np.array([len(each.scores) or 1 for each in honest]), share_differing(honest)
    cells = f"{np.mean(counts > 1):9.1%}{doubted:9.2%}{counts.mean():7.1f}{caught[0]:9.1%}{caught[1]:9.1%}"
    print(f"{program.challenge:12}{program.name:30}{cells}", flush=True)
    return doubted <= MOST_DOUBTED and min(caught) == 1


def confirm(program: Program, course: Course, release: Release, hand_ins: Sequence[np.ndarray]) -> bool:
    """Grade honest hand-ins and the better model's in the sandbox."""
    files = (File.of("main.py", program.source.encode()),)
    everyone = [*hand_ins, release.named_predictions["strong"]]
    works = [Work(str(n), "", each, files, files, "predictions.csv") for n, each in enumerate(everyone)]
    *honest, better = rerun(course, release, works, Registry(course.root)).values()
    told = (f"{each.result.outcome} ({len(each.scores) or 1})" for each in (*honest, better))
    print(f"{'':12}in the sandbox, the better model last (runs): {', '.join(told)}", flush=True)
    return better.result.outcome == "differs" and all(each.result.outcome == "reproduced" for each in honest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200, help=f"of each program; more than {SEEDS}")
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the course and the runs")
    parser.add_argument("--sandbox", type=int, default=0, help="honest hand-ins for each program")
    options, met = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        course = Course.init(root)
        print(f"{'':42}{'Mismatch':>9}{'Differ':>9}{'Runs':>7}{'Better':>9}{'Wild':>9}")
        for program in HONEST:
            if program.challenge not in course.released():
                release_challenge(course, program.challenge)
            release, pool = Release.open(course, program.challenge), pool_of(program, course, options.runs)
            met.append(measure(program, release, pool, release.scorer(Registry(root)), options.trials))
            if options.sandbox:  # The sandbox has the first seeds too.
                met.append(confirm(program, course, release, pool[-options.sandbox :]))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
