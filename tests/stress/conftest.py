"""Quick, seeded versions of benchmarks/stress.py and benchmarks/fuzz.py."""

import importlib.util
import sys
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


def script(name):
    spec = importlib.util.spec_from_file_location(
        name, Path(__file__).parents[2] / "benchmarks" / f"{name}.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def stress():
    return script("stress")


@pytest.fixture(scope="session")
def fuzz():
    return script("fuzz")
