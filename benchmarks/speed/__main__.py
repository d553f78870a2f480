"""Times the grader beside ramp-workflow and nbgrader, on the same class, and prints the table of the docs.

Usage: python benchmarks/speed [--repeats 5] [--peers DIR] [--only peers|exercises|scale|start] [--teams 100]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from homework import Homework
from ours import OurCourse
from peers import Nbgrader, Ramp
from timing import call, in_turns, logged, seconds

Row = tuple[str, float, str, float, str, bool]
BARE_SCRIPT = """
import glob, sys, numpy as np
truth = np.load(sys.argv[1])
print([np.mean(np.loadtxt(path) == truth) for path in glob.glob("submissions/*/predictions.csv")])
"""


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    return work, ours, peer, theirs, f"{ratio:.2f} times as fast (at least {target:g})", ratio >= target


def within(work: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = ours / theirs
    return work, ours, peer, theirs, f"{ratio:.2f} times as long (at most {target:g})", ratio <= target


def beside_peers(scratch: Path, environments: Path, repeats: int) -> Iterator[Row]:
    course = OurCourse(scratch / "peers", "challenge1")
    serial = course.train_one_by_one(20)
    ramp, nbgrader = Ramp(scratch, environments, course), Nbgrader(scratch, environments)
    work, first_run = "20 prediction files, all pages", partial(course.first_grading, run=True)
    files, theirs, pandas = in_turns(repeats, course.first_grading, ramp.timer(code=False), import_pandas)
    yield faster(work, files, "RAMP", theirs, 3)
    yield faster(work, files, "nbgrader", nbgrader.grade(course, code=False), 20)
    yield within(work, files, "`import pandas`", pandas, 2.5)
    scripts, theirs = in_turns(repeats, first_run, ramp.timer(code=True))
    yield faster("20 scripts in the sandbox", scripts, "RAMP", theirs, 1)
    yield faster("20 scripts in the sandbox", scripts, "Fresh interpreters", serial, 6)
    again, plain = in_turns(repeats, *(partial(seconds, course.grade, run) for run in (True, False)))
    yield within("`--run` with nothing changed", again, "No `--run`", plain, 1.3)
    course.switch_to_notebooks()
    (notebooks,) = in_turns(repeats, first_run)
    yield faster("20 notebooks in the sandbox", notebooks, "nbgrader", nbgrader.grade(course, code=True), 10)


def exercises(teams: int, scratch: Path, environments: Path, repeats: int) -> Iterator[Row]:
    homework, nbgrader = Homework(scratch / "homework", teams), Nbgrader(scratch / "exercises", environments)
    (ours,) = in_turns(repeats, partial(logged, "The grader", homework.grade_here))
    theirs = logged("nbgrader", partial(homework.grade_by, nbgrader))
    yield faster(f"{teams} teams with ten exercises, all pages", ours, "nbgrader", theirs, 10)


def at_scale(scratch: Path, environments: Path, repeats: int) -> Iterator[Row]:
    course = OurCourse(scratch / "scale", "challenge3")
    course.simulate(200)
    bare_script = [sys.executable, "-c", BARE_SCRIPT, course.release.folder / "truth.npy"]
    bare, few = in_turns(repeats, partial(seconds, call, bare_script, course.root), course.first_grading)
    yield within("challenge3, 200 teams", few, "A bare NumPy script", bare, 5)
    course.simulate(2000)
    (many,), megabytes = in_turns(min(repeats, 3), course.first_grading), course.peak_megabytes
    *row, met = within(
        f"challenge3, 2000 teams, in {megabytes:.0f} MB (under 1000)", many, "200 teams", few, 11
    )
    yield *row, met and megabytes < 1000


def start_up(scratch: Path, environments: Path, repeats: int) -> Iterator[Row]:
    course = OurCourse(scratch / "start", "challenge3")
    as_a_team = partial(course.command, folder=course.working_folder())
    for command, target in ("--help", 1), ("validate", 1.5):
        ours, pandas = in_turns(repeats, partial(seconds, as_a_team, command), import_pandas)
        yield within(f"`grade {command}`", ours, "`import pandas`", pandas, target)


def import_pandas() -> float:
    return seconds(call, [sys.executable, "-c", "import pandas"], Path.cwd())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--peers", type=Path, help="keep the peers' environments here")
    parser.add_argument("--only", choices=["peers", "exercises", "scale", "start"])
    parser.add_argument("--teams", type=int, default=100, help="how many hand in exercises")
    options = parser.parse_args()
    homework = partial(exercises, options.teams)
    parts = {"peers": beside_peers, "exercises": homework, "scale": at_scale, "start": start_up}
    print("| Work | Seconds | Beside | Seconds | Ratio (target) | Met |\n|---|---:|---|---:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else parts:
            rows = parts[name](Path(folder), (options.peers or Path(folder)).resolve(), options.repeats)
            for work, ours, peer, theirs, ratio, met in rows:
                verdict = "yes" if met else "**no**"
                print(f"| {work} | {ours:.2f} | {peer} | {theirs:.2f} | {ratio} | {verdict} |", flush=True)


main()
