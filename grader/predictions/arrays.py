"""A .npy file as a frame. Nothing is unpickled, and nothing is allocated on the word of its header."""

import io
import math
import warnings

import numpy as np
from numpy.lib import format as npy

from ..util.problems import Refusal
from .frames import Column, Frame
from .words import Vocabulary

_FIX = "Save a plain array, as in np.save('predictions.npy', np.array(predictions.tolist()))."


def frame_of_array(path: str, data: bytes, words: Vocabulary, max_cells: int) -> Frame:
    array = _load(path, data, max_cells)
    rows = words.schema.rows
    table = array.squeeze() if array.ndim > 2 else array
    if table.ndim > 2 or not table.size:
        raise Refusal(
            f"The array has the shape {array.shape}.", f"Save {rows:,} rows, one per test row.", path
        )
    table = table.reshape(len(table) if table.ndim else 1, -1)
    turned = len(table) != rows and (table.shape[1] == rows or len(table) == 1)
    columns = [
        Column(position, None, [str(value).strip() for value in values.tolist()])
        for position, values in enumerate(table if turned else table.T)
    ]
    frame = Frame(path, columns, range(1, len(columns[0].cells) + 1))
    if turned:
        frame.note("The array has a column per test row; it was transposed.")
    return frame


def _load(path: str, data: bytes, max_cells: int) -> np.ndarray:
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = (
                npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            )
            shape, fortran_order, dtype = read_header(stream)
        if dtype.hasobject:
            raise Refusal("The array holds pickled Python objects, which are never loaded.", _FIX, path)
        if dtype.kind not in "biufUS" or (dtype.kind == "f" and dtype.itemsize > 8):
            raise Refusal("The array holds neither ordinary numbers nor text.", _FIX, path)
        count = math.prod(shape)
        if min(shape, default=0) < 0 or count * dtype.itemsize != len(data) - stream.tell():
            raise ValueError
        if count > max_cells:
            raise Refusal(f"The array has {count:,} entries.", "Save only the predictions.", path)
        array = np.frombuffer(data, dtype, count, stream.tell()).reshape(
            shape, order="F" if fortran_order else "C"
        )
        if dtype.kind == "U":  # NumPy does not check that the characters exist.
            array.tobytes().decode("utf-32-be" if dtype.str[0] == ">" else "utf-32-le")
        return np.char.decode(array, "utf-8") if dtype.kind == "S" else array
    except Refusal:
        raise
    except Exception:  # NumPy parses the header as Python, with every error of Python's parser.
        raise Refusal("The .npy file is damaged or cut short.", _FIX, path) from None
