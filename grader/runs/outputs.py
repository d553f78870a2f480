"""Which of the files that a run wrote holds its predictions. No label or score has a say."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from ..model.schema import Schema
from ..predictions.reader import SUFFIXES, largest_file, read_predictions
from ..util.files import MAX_PARSED_BYTES, File
from ..util.problems import Refusal
from .job import Trace

_HINT = "Have the code save them as predictions.csv."
_TELLING_NAME = re.compile(r"pred|submi|result|output|solution|answer", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Output:
    path: str
    predictions: np.ndarray


def same(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two arrays are equal, up to the rounding of a saved number."""
    if one.shape != other.shape:
        return False
    if one.dtype.kind != "f":
        return bool(np.array_equal(one, other))
    return bool(np.allclose(one, other, rtol=1e-5, atol=2e-6 * min(1, float(np.abs(other).max()))))


def differing_rows(one: np.ndarray, other: np.ndarray) -> int:
    if one.shape != other.shape:
        return len(other)
    equal = np.isclose(one, other, rtol=1e-5, atol=0) if one.dtype.kind == "f" else one == other
    return int(np.sum(~equal.reshape(len(other), -1).all(axis=1)))


def largest_output(schema: Schema) -> int:
    """Return the bytes up to which a file that a run wrote is read."""
    return max(MAX_PARSED_BYTES, largest_file(schema))


def find_output(
    trace: Trace, schema: Schema, name: str | None, handed_in: np.ndarray | None = None
) -> Output:
    """Choose the output with the predictions, expected as `name`. Raises `Refusal` if none or several fit."""
    fitting, refusals = [], {}
    for path, content in trace.outputs.items():
        try:
            fitting.append(Output(path, read_predictions(File.of(path, content), schema)[0]))
        except Refusal as error:
            refusals[path] = error
    for path in trace.refused:
        reason = f"The output is a link, no ordinary file, or above {largest_output(schema) // 10**6} MB."
        refusals[path] = Refusal(reason, _HINT, path)
    for output in fitting:
        if handed_in is not None and same(output.predictions, handed_in):
            return output
    expected = PurePosixPath(name or "predictions.csv")
    tests: list[Callable[[PurePosixPath], object]] = [
        lambda path: path == expected,
        lambda path: path.name.lower() == expected.name.lower(),
        lambda path: path.stem.lower() in (expected.stem.lower(), "predictions", "submission"),
        lambda path: _TELLING_NAME.search(path.stem) and path.as_posix() not in refusals,
        lambda path: path.as_posix() not in refusals,
        lambda path: _TELLING_NAME.search(path.stem) and path.suffix.lower() in SUFFIXES,
        lambda path: path.suffix.lower() in SUFFIXES,
    ]
    for test in tests:
        if chosen := [output for output in fitting if test(PurePosixPath(output.path))]:
            if all(same(output.predictions, chosen[0].predictions) for output in chosen):
                return chosen[0]
            names = ", ".join(output.path for output in chosen[:5])
            raise Refusal(f"The code wrote several files that could each be the predictions: {names}.", _HINT)
        for path, refusal in refusals.items():
            if test(PurePosixPath(path)):
                raise refusal
    raise Refusal("The code ended without writing predictions.", _HINT)
