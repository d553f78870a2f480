"""The handout's `baseline.ipynb`."""

import json
import pprint
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..model.challenge import Challenge
from ..model.dataset import Dataset, Rows
from ..model.schema import Layout, Schema
from ..predictions.kinds import Estimates, Kind, Probabilities, Rankings, Text, kind_of
from ..util.problems import GraderError
from .baseline import seeded_baseline, unseen_columns
from .baseline_source import LINE_LENGTH, SourceHidden, SourceWriter
from .default_baselines.recipe import Recipe

Cell = tuple[str, str]
"""Its type and its text."""
STEPS = (
    "\n\nThe first cell defines some steps, and the second takes them in turn. Begin by changing the second."
)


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
            ("markdown", "## The solution" + STEPS * isinstance(challenge.reference, Recipe)),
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
        ("code", _loading(challenge.layout, data, schema, unseen_columns(challenge.reference, data))),
        *solution,
        ("markdown", "`grade validate` checks the hand-in as the grader will."),
    ]


def _loading(layout: Layout, data: Dataset, schema: Schema, not_inputs: list[str]) -> str:
    """Code that gives the baseline its arguments just as the grader did."""
    options = [f'    "{name}": {value}' for name, value in _csv_options(data, schema).items()]
    lines = ["import numpy as np", "import pandas as pd", ""]
    if options:
        lines += ["options = {", *options, "}"]
    read = partial(_reading, not_inputs=not_inputs, options=", **options" * bool(options))
    if data.X_train is None or layout.train is None:
        lines.append("X_train = y_train = None")
    else:
        targets = [] if layout.labels or data.y_train is None else _label_columns(data, schema)
        lines += read("train", layout.train, data.X_train, targets)
        lines.append(f"y_train = {_labels(layout, data, schema)}")
    placeholders = [] if layout.placeholder is None else [schema.target]
    lines += read("test", layout.test, data.X_test, placeholders)
    if _have_same_inputs(data, not_inputs) and not layout.test.endswith(".npy"):
        lines[-1] = "X_test = test[X_train.columns]"
    return "\n".join([*lines, "X_test.shape"])


def _reading(
    part: str, file: str, rows: Rows, targets: list[str], not_inputs: list[str], options: str
) -> list[str]:
    if file.endswith(".npy"):
        return [f"X_{part} = np.load({file!r})"]
    others = [*(name for name in not_inputs if name in rows), *targets]
    inputs = part + (f".drop(columns={others!r})" if others else "")
    if not hasattr(rows, "iloc"):
        inputs += f".to_numpy({_plain_dtype(rows)})"
    if np.ndim(rows) != 2:
        inputs += f".reshape{(-1, *np.shape(rows)[1:])}"
    return [f"{part} = pd.read_csv({file!r}{options})", f"X_{part} = {inputs}"]


def _have_same_inputs(data: Dataset, not_inputs: list[str]) -> bool:
    """Whether both are tables with the same inputs, which their files may have in different orders."""
    if not all(hasattr(rows, "columns") for rows in (data.X_train, data.X_test)):
        return False
    return set(data.X_train.columns) ^ set(data.X_test.columns) <= set(not_inputs)


def _label_columns(data: Dataset, schema: Schema) -> list[str]:
    return schema.target_columns if np.ndim(data.y_train) == 2 else [schema.target]


def _labels(layout: Layout, data: Dataset, schema: Schema) -> str:
    if data.y_train is None:
        return "None"
    is_vector = np.ndim(data.y_train) == 1
    if layout.labels:
        text = ", dtype=str, keep_default_na=False" if _is_text(data.y_train) else ""
        return f"pd.read_csv({layout.labels!r}, header=None{text}){'[0]' * is_vector}.to_numpy()"
    columns = schema.target if is_vector else schema.target_columns
    empty = '.fillna("")' if isinstance(kind_of(schema), Text) else ""
    return f"train[{columns!r}]{empty}.to_numpy()"


def _csv_options(data: Dataset, schema: Schema) -> dict[str, str]:
    """Return the options with which read_csv changes nothing, each as code with its comment."""
    tables = [rows for rows in (data.X_train, data.X_test) if hasattr(rows, "columns")]
    kinds = {str(name): kind for table in tables for name, kind in table.dtypes.items()}
    types = {name: str(kind) for name, kind in kinds.items() if kind.kind == "O" or kind == "float32"}
    types = {name: kind if kind in ("category", "float32") else "str" for name, kind in types.items()}
    types |= dict.fromkeys([schema.id_column] if schema.id_column else [], "str")
    types |= dict.fromkeys([schema.target] if _is_text(data.y_train) else [], "str")
    options = {}
    if types:
        listed = pprint.pformat(types, width=LINE_LENGTH - 13, sort_dicts=False).replace(
            "\n", "\n" + " " * 13
        )
        options["dtype"] = f"{listed},  # 007 is not 7."
        options["keep_default_na"] = 'False,  # "NA" and "null" are text, and only an empty cell is missing.'
        options["na_values"] = '[""],'
    if dates := [name for name, kind in kinds.items() if kind.kind == "M"]:
        options["parse_dates"] = f"{dates!r},"
    if len(schema.test_columns) == 1:
        options["skip_blank_lines"] = "False,  # With one column, a blank line is a row."
    return options


def _plain_dtype(rows: np.ndarray) -> str:
    return "" if rows.dtype == float or _is_text(rows) else repr(rows.dtype.name)


def _is_text(values: Any) -> bool:
    return values is not None and isinstance(np.asarray(values).flat[0], str)


def _baseline_code(challenge: Challenge, data: Dataset, schema: Schema) -> list[str]:
    """Return two cells: the imports and definitions, and the lines that end in `predictions`."""
    writer, baseline = SourceWriter(challenge), challenge.reference
    if isinstance(baseline, Recipe):
        lines = list(map(writer.statement, baseline.steps))
    else:
        writer.expression(baseline)  # Only the original is known to be shared with `load`, or not.
        lines = _use(writer.expression(seeded_baseline(challenge)), baseline, data, kind_of(schema))
    imports = sorted(writer.imports - {"import numpy as np", "import pandas as pd"})
    return ["\n\n\n".join(filter(None, ["\n".join(imports), *writer.definitions])), "\n".join(lines)]


def _use(solution: str, baseline: Any, data: Dataset, kind: Kind) -> list[str]:
    """Return the lines that call a plugin's function, or fit its estimator."""
    if not hasattr(baseline, "fit"):
        name = solution if solution.isidentifier() else "solve"
        return [f"solve = {solution}"] * (name != solution) + [
            f"predictions = {name}(X_train, y_train, X_test)"
        ]
    if data.X_train is None:
        method = "fit_predict" if kind.is_discrete else "fit_transform"
        return [f"model = {solution}", f"predictions = model.{method}(X_test)"]
    return [f"model = {solution}", "model.fit(X_train, y_train)", *kind.predict_code()]


def _saving(schema: Schema) -> str:
    kind, values = kind_of(schema), "np.asarray(predictions)"
    if isinstance(kind, Probabilities) and len(schema.classes) == 2:
        values += ".reshape(len(X_test), -1)[:, -1]"
    if isinstance(kind, Estimates):
        values = f"np.broadcast_to({values}.reshape(len(X_test), -1), (len(X_test), {schema.width}))"
    if isinstance(kind, Rankings):
        values = '[each if isinstance(each, str) else " ".join(map(str, each)) for each in predictions]'
    lines = [f"answers = {values}", f"hand_in = pd.DataFrame(answers, columns={kind.headings!r})"]
    if schema.id_column:
        lines.append(f"hand_in.insert(0, {schema.id_column!r}, test[{schema.id_column!r}])")
    quoting = ", quoting=1)  # 1 puts every cell in quotation marks." if isinstance(kind, Text) else ")"
    return "\n".join([*lines, f'hand_in.to_csv("predictions.csv", index=False{quoting}', "hand_in.head()"])
