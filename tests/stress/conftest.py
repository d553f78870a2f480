"""Quick, seeded versions of benchmarks/stress.py and benchmarks/fuzz.py."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


def script(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        return import_module(name)


@pytest.fixture(scope="session")
def stress():
    return script("stress")


@pytest.fixture(scope="session")
def fuzz():
    return script("fuzz")
