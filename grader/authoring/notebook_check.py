"""Running a draft's own notebook, as a team will on its first day."""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from ..predictions.reader import read_predictions
from ..util.files import File
from ..util.problems import Problem, Refusal
from ..util.text import clean, shorten
from .attaching import lay_out
from .baseline_source import why_source_is_hidden
from .draft import Draft

TIME_LIMIT = 600
NO_WINDOWS = "import os; os.environ['MPLBACKEND'] = 'agg'; display = print"


def check_notebook(draft: Draft) -> list[Problem]:
    """Warn if the notebook fails or does not predict as the baseline does.

    Too slow for every release. The code is the author's, so it needs no sandbox.
    """
    with tempfile.TemporaryDirectory() as scratch:
        try:
            predictions = notebook_predictions(draft, Path(scratch))
        except Refusal as refusal:
            return [Problem("warning", f"baseline.ipynb does not work in the handout. {refusal}")]
    agree = partial(np.allclose, rtol=1e-4, atol=1e-4) if draft.scorer.kind.has_fractions else np.array_equal
    if agree(predictions, draft.baseline_predictions) or why_source_is_hidden(draft.challenge):
        return []
    message = (
        f"baseline.ipynb writes other predictions than the baseline: "
        f"they score {draft.scorer.score(predictions):.4g} against {draft.baseline:.4g}."
    )
    return [Problem("warning", message, "Make both the same code, and fix every random_state.")]


def notebook_predictions(draft: Draft, folder: Path) -> np.ndarray:
    for name, content in draft.files.items():
        (folder / name).write_bytes(content)
    lay_out(draft.dataset, folder)
    cells = json.loads(draft.files["baseline.ipynb"])["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    script = NO_WINDOWS + "\n" + re.sub(r"^(%\w|!\w).*", "", code, flags=re.MULTILINE)
    try:
        done = subprocess.run(
            [sys.executable, "-"], input=script.encode(), cwd=folder, capture_output=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"It runs for more than {TIME_LIMIT} seconds.") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(f"It stops with: {shorten(clean(last), 300)}")
    if not (folder / "predictions.csv").is_file():
        raise Refusal("It writes no predictions.csv.")
    return read_predictions(File.on_disk(folder / "predictions.csv"), draft.schema)[0]
