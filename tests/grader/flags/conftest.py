from types import SimpleNamespace

import pytest

from grader import metrics
from grader.flags import find_flags
from grader.handins.work import Work
from grader.model.schema import Schema
from grader.scoring.scorer import Scorer
from grader.util.files import File


@pytest.fixture
def flags_of():
    """Takes {key: (predictions, code)}, where the code is a script, None, or {path: bytes}."""

    def work(key, predictions, code):
        named = {"model.py": code.encode()} if isinstance(code, str) else code or {}
        files = tuple(File.of(path, content) for path, content in named.items())
        return Work(key, key, predictions, files, tuple(f for f in files if f.suffix in (".py", ".ipynb")))

    def find(
        teams,
        truth=(),
        baseline=None,
        metric=metrics.accuracy,
        ideal=None,
        starter=b"{}",
        generated=True,
        named=None,
        origin="challenges/own.py",
        named_predictions=None,
        warnings=(),
        kind=None,
        exercises=(),
        for_points=True,
        **schema,
    ):
        scorer = Scorer(metric, Schema(kind or metric.takes, len(truth), **schema), truth)
        works = [work(key, *parts) for key, parts in teams.items()]
        scored = [w for w in works if (ideal is not None or not generated) and w.predictions is not None]
        release = SimpleNamespace(
            baseline_predictions=baseline,
            ideal=ideal,
            truth=truth,
            record=SimpleNamespace(origin=origin),
            named_predictions=named_predictions,
            read=lambda name: starter,
            spare_truth=truth if generated else None,
            handout=SimpleNamespace(manifest=SimpleNamespace(baselines=named or {}, exercises=exercises)),
        )
        flags, problems = find_flags(
            works,
            {w.key: scorer.estimate(w.predictions) for w in scored},
            release,
            scorer,
            for_points=for_points,
        )
        assert [problem.message for problem in problems] == list(warnings)
        return flags

    return find
