"""What holds for all six built-in challenges, at full size and for one secret."""

import html
import inspect
import io
import json
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from grader import File, Seeds
from grader.authoring.checks import check_draft
from grader.authoring.draft import prepare
from grader.predictions.reader import read_predictions
from grader.registry import Registry

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "baselines.py"))
NAMES = [f"challenge{number}" for number in range(6)]


def run_notebook(draft, folder):
    for name, content in draft.files.items():
        (folder / name).write_bytes(content)
    plt.switch_backend("agg")
    variables = {}
    for cell in json.loads(draft.files["baseline.ipynb"])["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
    return read_predictions(File.on_disk(folder / "predictions.csv"), draft.schema)


def handed_out_test_rows(draft):
    name = draft.manifest.layout.test
    file = io.BytesIO(draft.files[name])
    if name.endswith(".npy"):
        return np.load(file)
    return pd.read_csv(file).drop(columns=draft.dataset.target, errors="ignore").to_numpy()


def shown_of_the_named_baselines(draft):
    """The lines of their module, code or prose, in the handout. Short lines and imports tell nothing."""
    source = inspect.getsource(inspect.getmodule(draft.challenge.baselines["strong"]))
    lines = [line.strip(' "#').removeprefix("return ") for line in source.splitlines()]
    telling = [line for line in lines if len(line) > 25 and not line.startswith("from ")]
    assert len(telling) > 10
    cells = json.loads(draft.files["baseline.ipynb"])["cells"]
    handout = "".join("".join(cell["source"]) for cell in cells)
    handout += html.unescape(draft.files["README.html"].decode()) + draft.files["manifest.json"].decode()
    return [line for line in [*telling, ".stronger"] if line in handout]


# One test per challenge: a shared fixture would be built again by every parallel worker.
@pytest.mark.parametrize("name", NAMES)
def test_is_sound_and_calibrated_and_its_notebook_is_its_baseline_of(name, tmp_path, monkeypatch):
    registry, seeds = Registry(None), Seeds(b"the secret of these tests")
    draft = prepare(registry.challenge(name), seeds, registry)
    data = draft.dataset

    assert check_draft(draft, seeds, registry) == []
    assert BENCHMARK["misses"](draft) == []
    assert np.array_equal(handed_out_test_rows(draft), data.X_test)
    assert (data.X_spare.shape, data.y_spare.shape) == (data.X_test.shape, data.y_test.shape)
    assert not np.array_equal(data.y_spare, data.y_test)
    assert b"data:image/png" in draft.files["README.html"]
    assert shown_of_the_named_baselines(draft) == []

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    predictions, problems = run_notebook(draft, tmp_path)
    assert problems == []
    np.testing.assert_allclose(predictions, draft.baseline_predictions, rtol=0, atol=1e-10)


def test_the_benchmark_notices_a_tie_and_a_pass_without_training_data():
    registry = Registry(None)
    challenge = replace(registry.challenge("challenge4"), quiz=(), pictures=None)
    tied = replace(challenge, baselines=dict.fromkeys(["medium", "strong"], challenge.reference))
    assert BENCHMARK["misses"](prepare(tied, Seeds(b"another"), registry), simulated=1) == [
        "medium does not beat the pass mark",
        "strong does not beat medium",
        "strong misses its goal",
        "simulated training data passes",
    ]


def test_listing_them_loads_no_heavy_library():
    script = "import sys\n"
    script += "".join(f"import grader.challenges.{name} as c; c.grader_challenges()\n" for name in NAMES)
    script += "print({'pandas', 'scipy', 'sklearn', 'matplotlib', 'grader.reference'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
