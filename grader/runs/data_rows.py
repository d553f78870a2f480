"""A handout's data files as rows, to be reordered or divided. Cells stay exactly as they were written."""

import csv
import io

import numpy as np

from ..course.data_files import npy, to_csv


def read_rows(name: str, content: bytes) -> np.ndarray:
    """Read a .npy or CSV file as an array. A table's first row is its header, if it has one."""
    if name.endswith(".npy"):
        return np.load(io.BytesIO(content), allow_pickle=False)
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        return np.array(list(csv.reader(io.StringIO(content.decode(), newline=""))), dtype=object)
    finally:
        csv.field_size_limit(usual_limit)  # It is the whole process's, and guards the readers of hand-ins.


def write_rows(name: str, rows: np.ndarray) -> bytes:
    return npy(rows) if name.endswith(".npy") else to_csv(rows.tolist())


def take_rows(name: str, rows: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Select rows of a file of inputs, keeping the header."""
    return rows[index] if name.endswith(".npy") else rows[np.r_[0, index + 1]]
