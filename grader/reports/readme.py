"""The handout's `README.html`."""

from pathlib import Path

import numpy as np

from ..model.challenge import Challenge
from ..model.dataset import Dataset, Rows
from ..model.handout import QUIZ, Manifest
from ..model.settings import Rules
from ..render import markdown, render
from .scores import Scores


def render_readme(
    challenge: Challenge,
    public_dataset: Dataset,
    manifest: Manifest,
    rules: Rules,
    overrides: Path | None = None,
) -> str:
    task = (
        challenge.task.read_text(encoding="utf-8-sig") if isinstance(challenge.task, Path) else challenge.task
    )
    return render(
        "readme.html",
        overrides,
        manifest=manifest,
        schema=manifest.schema,
        rules=rules,
        task=markdown(task),
        pictures=challenge.pictures(public_dataset) if challenge.pictures else (),
        data_files=_data_files(public_dataset, manifest),
        has_quiz=QUIZ in manifest.files,
        scores=Scores.around(manifest.baseline, manifest.pass_mark, manifest.metric.higher_is_better),
    )


def _data_files(dataset: Dataset, manifest: Manifest) -> dict[str, str]:
    """Describe what each data file holds."""
    layout, target = manifest.layout, manifest.schema.target
    files = {}
    if layout.train and dataset.X_train is not None:
        answers = "" if layout.labels else f", with the column “{target}” to learn from"
        files[layout.train] = f"The training data: {_size(dataset.X_train)}{answers}."
    if layout.labels:
        files[layout.labels] = "The training labels, one per line, without a header."
    files[layout.test] = f"The data to make predictions for: {_size(dataset.X_test)}."
    if layout.placeholder is not None:
        files[layout.test] += f" The {layout.placeholder} in the column “{target}” is only a placeholder."
    return files


def _size(inputs: Rows) -> str:
    rows, *shape = np.shape(inputs)
    return f"{rows:,} rows" + (f" of {' × '.join(map(str, shape))} values" if len(shape) > 1 else "")
