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

    def entry(key, predictions, code):
        named = {"model.py": code.encode()} if isinstance(code, str) else code or {}
        files = tuple(File.of(path, content) for path, content in named.items())
        return Work(key, key, predictions, files, tuple(f for f in files if f.suffix in (".py", ".ipynb")))

    def find(teams, truth=(), published=None, metric=metrics.accuracy, ideal=None, starter=b"{}", **schema):
        scorer = Scorer(metric, Schema(metric.takes, len(truth), **schema), truth)
        entries = [entry(key, *work) for key, work in teams.items()]
        scored = [e for e in entries if ideal is not None and e.predictions is not None]
        release = SimpleNamespace(baseline_predictions=published, ideal=ideal, read=lambda name: starter)
        flags, failures = find_flags(
            entries, {e.key: scorer.estimate(e.predictions) for e in scored}, release, scorer
        )
        assert not failures
        return flags

    return find
