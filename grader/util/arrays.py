"""Predictions and labels as bytes. Text is an array of objects, which NumPy could save only as a pickle."""

import io
import json

import numpy as np


def pack(values: np.ndarray) -> bytes:
    """Return an .npy file. Text is stored as one string of JSON, where equal lengths would waste room."""
    stream = io.BytesIO()
    np.save(stream, np.array(raw(values)) if values.dtype == object else values, allow_pickle=False)
    return stream.getvalue()


def unpack(content: bytes) -> np.ndarray:
    """Return the array that `pack` was given."""
    array = np.load(io.BytesIO(content), allow_pickle=False)
    return array if array.ndim else np.array(json.loads(array.item()), object)


def raw(values: np.ndarray) -> bytes:
    """Return bytes that are the same for equal arrays of one shape and type."""
    if values.dtype == object:
        return json.dumps(values.tolist()).encode()
    return (values + 0).tobytes()  # -0.0 + 0 is 0.0.
