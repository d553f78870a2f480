"""Reads the Kepler labelled time series, as Kaggle publishes them."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from grader import Dataset, GraderError, Seeds

from .stars import CLASSES, FLUXES, TARGET

TRAIN, TEST = "exoTrain.csv", "exoTest.csv"
COLUMNS = [TARGET, *FLUXES]


def read(folder: Path, seeds: Seeds) -> Dataset:
    # The files list the planets first, which would give them away.
    train, test = (_shuffled(_stars(folder / name), seeds.rng(f"order of {name}")) for name in (TRAIN, TEST))
    y_train, y_test = (stars.pop(TARGET).to_numpy(int) for stars in (train, test))
    return Dataset(train, y_train, test, y_test, TARGET)


def _shuffled(stars: Any, rng: np.random.Generator) -> Any:
    return stars.iloc[rng.permutation(len(stars))].reset_index(drop=True)


def _stars(path: Path) -> Any:
    import pandas as pd

    from grader import decode

    if not path.is_file():
        raise GraderError(f"{path} is missing. Give --data the folder that holds {TRAIN} and {TEST}.")
    try:
        stars = pd.read_csv(io.BytesIO(decode(path.read_bytes()).encode()), low_memory=False)
    except ValueError as error:
        raise GraderError(f"{path} is not a comma-separated table. Download it again.") from error
    if list(stars.columns) != COLUMNS:
        raise GraderError(f"{path} needs the columns {TARGET}, FLUX.1, ..., {FLUXES[-1]}, split by commas.")
    values = stars.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    broken = np.argwhere(~np.isfinite(values))
    if len(broken):
        row, column = broken[0]
        raise GraderError(f"In {path}, star {row + 1} has no number under {COLUMNS[column]}. Fix that row.")
    if set(values[:, 0]) != set(CLASSES):
        raise GraderError(f"In {path}, {TARGET} must be 1 (no planet) or 2 (planet), and both must occur.")
    return pd.DataFrame(values, columns=COLUMNS)
