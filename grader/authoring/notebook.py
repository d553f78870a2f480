"""The handout's `baseline.ipynb`."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..model.challenge import Challenge
from ..model.dataset import Dataset
from ..model.schema import Layout, Schema
from ..predictions.kinds import Probabilities, kind_of
from ..util.problems import GraderError
from .baseline import seeded_baseline
from .baseline_source import SourceHidden, SourceWriter

Cell = tuple[str, str]
"""Its type and its text."""


def starter_notebook(challenge: Challenge, public_dataset: Dataset, schema: Schema) -> str:
    """The challenge's own notebook, or one written from its baseline, as ipynb JSON."""
    if challenge.notebook is None:
        return _as_json(_written_cells(challenge, public_dataset, schema))
    try:
        script = challenge.notebook
        return _as_json(_percent_cells(script.read_text("utf-8-sig") if isinstance(script, Path) else script))
    except OSError as error:
        raise GraderError(f"The notebook {challenge.notebook} cannot be read: {error.strerror}.") from error


def _percent_cells(script: str) -> list[Cell]:
    parts = ["", *re.split(r"^# ?%%(.*)$", script, flags=re.MULTILINE)]
    cells = []
    for marker, text in zip(parts[::2], parts[1::2], strict=True):
        if "[markdown]" in marker or "[md]" in marker:
            cells.append(("markdown", re.sub(r"^# ?", "", text, flags=re.MULTILINE).strip()))
        else:
            cells.append(("code", text.strip()))
    return [cell for cell in cells if cell[1]]


def _as_json(cells: list[Cell]) -> str:
    notebook = {
        "cells": [
            {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": text.splitlines(True)}
            | ({"execution_count": None, "outputs": []} if kind == "code" else {})
            for number, (kind, text) in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _written_cells(challenge: Challenge, data: Dataset, schema: Schema) -> list[Cell]:
    try:
        about = "This is the baseline. Run it from top to bottom, then make it better."
        solution = [
            ("markdown", "## The solution"),
            *(("code", code) for code in _baseline_code(challenge, data, schema) if code),
            ("markdown", "## The hand-in"),
            ("code", _saving(schema)),
        ]
    except SourceHidden:
        about = (
            "The code of the baseline is not part of this handout; `README.html` gives its score. "
            "This notebook reads the data and saves the sample predictions, for you to replace with your own."
        )
        copy = 'import shutil\n\nshutil.copyfile("sample_predictions.csv", "predictions.csv")'
        solution = [("markdown", "## The hand-in"), ("code", copy)]
    return [
        ("markdown", f"# {challenge.title or challenge.name}\n\n{about}\n\n## The data"),
        ("code", _loading(challenge.layout, data, schema)),
        *solution,
        ("markdown", "`grade validate` checks the hand-in as the grader will."),
    ]


def _loading(layout: Layout, data: Dataset, schema: Schema) -> str:
    """Code that gives the baseline its arguments just as the grader did."""
    targets = schema.target_columns if schema.width > 1 else schema.target
    others = [*(targets if isinstance(targets, list) else [targets]), *filter(None, [schema.id_column])]
    lines, options = ["import numpy as np", "import pandas as pd", ""], ""
    if settings := _csv_options(data, schema):
        lines.append(f"options = {settings!r}")
        options = ", **options"
    for part, file, rows in ("train", layout.train, data.X_train), ("test", layout.test, data.X_test):
        if rows is None or file is None:
            lines.append("X_train = y_train = None")
        elif file.endswith(".npy"):
            lines.append(f"X_{part} = np.load({file!r})")
        else:
            convert = "" if hasattr(rows, "iloc") else f".to_numpy({_plain_dtype(rows)})"
            if np.ndim(rows) != 2:
                convert += f".reshape{(-1, *np.shape(rows)[1:])}"
            lines.append(f"{part} = pd.read_csv({file!r}{options})")
            lines.append(f"X_{part} = {part}.drop(columns={others!r}, errors='ignore'){convert}")
    if data.X_train is not None and data.y_train is None:
        lines.append("y_train = None")
    elif data.y_train is not None and layout.labels:
        text = ", dtype=str, keep_default_na=False" if _is_text(data.y_train) else ""
        column = "[0]" if np.ndim(data.y_train) == 1 else ""
        lines.append(f"y_train = pd.read_csv({layout.labels!r}, header=None{text}){column}.to_numpy()")
    elif data.y_train is not None:
        lines.append(f"y_train = train[{targets!r}].to_numpy()")
    return "\n".join([*lines, "X_test.shape"])


def _csv_options(data: Dataset, schema: Schema) -> dict[str, Any]:
    """Return the options without which read_csv takes "007" for 7, and the country "NA" for missing."""
    kinds = dict(data.X_test.dtypes) if hasattr(data.X_test, "columns") else {}
    types = {str(name): str(kind) for name, kind in kinds.items() if kind.kind == "O" or kind == "float32"}
    types = {name: kind if kind in ("category", "float32") else "str" for name, kind in types.items()}
    types |= dict.fromkeys([schema.id_column] if schema.id_column else [], "str")
    types |= dict.fromkeys([schema.target] if _is_text(data.y_train) else [], "str")
    dates = [str(name) for name, kind in kinds.items() if kind.kind == "M"]
    options = {"dtype": types, "keep_default_na": False, "na_values": [""]} if types else {}
    return options | ({"parse_dates": dates} if dates else {})


def _plain_dtype(rows: np.ndarray) -> str:
    return "" if rows.dtype == float or _is_text(rows) else repr(rows.dtype.name)


def _is_text(values: Any) -> bool:
    return values is not None and isinstance(np.asarray(values).flat[0], str)


def _baseline_code(challenge: Challenge, data: Dataset, schema: Schema) -> list[str]:
    writer = SourceWriter(challenge)
    writer.expression(challenge.reference)  # Only the original is known to be shared with `load`, or not.
    solution = writer.expression(seeded_baseline(challenge))
    if not hasattr(challenge.reference, "fit"):
        name = solution if solution.isidentifier() else "solve"
        lines = [f"solve = {solution}"] * (name != solution)
        lines.append(f"predictions = {name}(X_train, y_train, X_test)")
    elif data.X_train is None:
        method = "fit_predict" if kind_of(schema).is_discrete else "fit_transform"
        lines = [f"model = {solution}", f"predictions = model.{method}(X_test)"]
    else:
        lines = [f"model = {solution}", "model.fit(X_train, y_train)", *kind_of(schema).predict_code()]
    imports = sorted(writer.imports - {"import numpy as np", "import pandas as pd"})
    return ["\n\n\n".join(filter(None, ["\n".join(imports), *writer.definitions])), "\n".join(lines)]


def _saving(schema: Schema) -> str:
    values = "np.asarray(predictions)"
    if isinstance(kind_of(schema), Probabilities) and len(schema.classes) == 2:
        values += ".reshape(len(X_test), -1)[:, -1]"
    lines = [f"hand_in = pd.DataFrame({values}, columns={kind_of(schema).headings!r})"]
    if schema.id_column:
        lines.append(f"hand_in.insert(0, {schema.id_column!r}, test[{schema.id_column!r}])")
    return "\n".join([*lines, 'hand_in.to_csv("predictions.csv", index=False)', "hand_in.head()"])
