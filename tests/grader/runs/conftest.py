import json
import os
import shutil
import sys
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest

from grader import File
from grader.course.release import Release
from grader.handins.work import Work
from grader.registry import Registry
from grader.runs import rerun
from grader.runs.guards import LIMITS
from grader.runs.job import Folder, Limits
from grader.runs.plan import given_names, plan
from grader.runs.runner import Runner
from grader.runs.summary import summarise


@pytest.fixture(scope="session")
def bubblewrap():
    if sys.platform != "linux" or not shutil.which("bwrap"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("bubblewrap is not installed")


@pytest.fixture(scope="module")
def runner(bubblewrap):
    made = Runner(Folder(), LIMITS, fingerprint="tests")
    yield made
    made.close()


class Team:
    """Builds hand-ins for the toy challenge."""

    READ = "import numpy as np\nX = np.loadtxt('test.csv', delimiter=',', skiprows=1)\n"
    HONEST = READ + "np.savetxt('predictions.csv', X[:, 0] + 0.8 * X[:, 1] > 0)\n"

    def __init__(self, course):
        self.course = course
        self.release = Release.open(course, "toy")
        self.X = np.loadtxt(course.handout("toy") / "test.csv", delimiter=",", skiprows=1)
        self.honest = (self.X[:, 0] + 0.8 * self.X[:, 1] > 0).astype(np.int64)

    def work(self, key, files, predictions="honest"):
        files = {"main.py": files} if isinstance(files, str) else files
        made = tuple(File.of(path, dedent(text).encode()) for path, text in files.items())
        values = self.honest if isinstance(predictions, str) else predictions
        return Work(key, key, values, made, (), None if values is None else "predictions.csv")

    def rerun(self, *works, **options):
        return rerun(self.course, self.release, works, Registry(self.course.root), **options)

    def set(self, **rules):
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in rules.items())
        (self.course.root / "course.toml").write_text(f"[challenges.toy]\n{lines}", encoding="utf-8")
        self.course = type(self.course)(self.course.root)


@pytest.fixture
def team(toy):
    return Team(toy)


@pytest.fixture
def run(runner, team):
    """Runs a hand-in's files through the module's one fork server."""

    def summary(files, handed_in=None, seconds=120, seed=0):
        manifest, limits = team.release.handout.manifest, Limits(seconds, 2000, 64, 64, 64)
        data = Folder.of({name: team.release.read(f"handout/{name}") for name in given_names(manifest)})
        job = replace(plan("a", team.work("a", files), manifest, None).job, seed=seed)
        trace = Runner(data, limits, fingerprint=runner.fingerprint).run(job)
        print(trace.log)
        return summarise(trace, limits, manifest.schema, "predictions.csv", handed_in, job.steps)

    return summary


@pytest.fixture(scope="session")
def notebook():
    def write(*sources, tags=(), kernel=None):
        cells = [{"cell_type": "markdown", "source": ["# Our work"]}]
        cells += [{"cell_type": "code", "source": dedent(source).splitlines(True)} for source in sources]
        for cell, tag in zip(cells[1:], tags, strict=False):
            cell["metadata"] = {"tags": [tag]}
        return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel or {"name": "conda-env-ml"}}})

    return write
