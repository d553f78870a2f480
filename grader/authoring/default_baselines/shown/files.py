"""Features of pictures, sound and text in files, which are read one at a time."""

import io
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.io import wavfile
from scipy.signal import spectrogram
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler


def measure_files(
    X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, measure: Callable, **settings: object
) -> tuple:
    """Turn each row's file into a few numbers, and standardise them. Only one file is open at a time."""
    paths, measured = [*X_train[column], *X_test[column]], {}
    for row, path in enumerate(paths):
        try:
            measured[row] = measure(path, **settings)
        except Exception:  # A broken file counts as an average one, unless most of them fail.
            if row - len(measured) >= len(paths) // 2:
                raise
    numbers = np.full((len(paths), len(measured[min(measured)])), np.nan)
    numbers[list(measured)] = list(measured.values())
    scale = StandardScaler(copy=False).fit(numbers[: len(X_train)])
    numbers = np.nan_to_num(scale.transform(numbers), copy=False)
    return numbers[: len(X_train)], numbers[len(X_train) :]


def small_pixels(path: str, side: int, colour: bool) -> np.ndarray:
    """Return the pixels of a picture, shrunk to a small square."""
    with Image.open(path) as picture:
        picture.draft(None, (side, side))  # A JPEG can be unpacked at a smaller size, which is faster.
        small = picture.convert("RGB" if colour else "F").resize((side, side), Image.Resampling.BOX)
    return np.asarray(small).ravel()


def loudness_by_pitch(path: str, readers: dict, highest: int) -> np.ndarray:
    """Return the mean and the greatest loudness in each of 32 bands of pitch, up to `highest` hertz."""
    rate, samples = readers[Path(path).suffix.lower()](Path(path).read_bytes())
    sound = samples[: 60 * rate].astype(float)
    sound = sound.mean(axis=1) if sound.ndim == 2 else sound
    sound = np.pad(sound - sound.mean(), (0, max(0, 512 - len(sound))))
    pitches, _, power = spectrogram(sound, rate, nperseg=512)
    band = np.floor(32 * np.sqrt(pitches / highest))  # Low bands are narrower, as in the ear.
    loudness = np.log((band == np.arange(32)[:, None]) @ power + 1e-20)
    return np.concatenate([loudness.mean(axis=1), loudness.max(axis=1)])


def read_wav(content: bytes) -> tuple:
    """Return the samples per second of a WAV file, and its samples on a scale on which 1 is the loudest."""
    rate, samples = wavfile.read(io.BytesIO(content))
    return rate, samples if samples.dtype.kind == "f" else samples / 2 ** (8 * samples.itemsize - 1)


def read_aiff(content: bytes) -> tuple:
    """Return the samples per second of an AIFF file, and its samples on a scale on which 1 is the loudest."""
    chunks, start = {}, 12
    while start + 8 <= len(content):
        name, size = struct.unpack_from(">4sI", content, start)
        chunks[name] = content[start + 8 : start + 8 + size]
        start += 8 + size + size % 2
    if chunks[b"COMM"][18:22] not in (b"", b"NONE", b"sowt"):
        raise ValueError("The sound is compressed.")
    channels, frames, bits, exponent, fraction = struct.unpack_from(">HIHHQ", chunks[b"COMM"])
    width, offset = (bits + 7) // 8, 8 + int.from_bytes(chunks[b"SSND"][:4], "big")
    digits = np.frombuffer(chunks[b"SSND"], np.uint8, frames * channels * width, offset).reshape(-1, width)
    digits = digits[:, ::-1] if chunks[b"COMM"][18:22] == b"sowt" else digits
    samples = (digits @ 256.0 ** -np.arange(width) / 128 + 1) % 2 - 1
    return round(fraction * 2.0 ** (exponent - 16383 - 63)), samples.reshape(-1, channels)


def word_weights_of_files(X_train: pd.DataFrame, X_test: pd.DataFrame, column: str, min_texts: int) -> tuple:
    """Give each word in the rows' files a column (TF-IDF). It weighs more if few other files have it."""
    weigh = TfidfVectorizer(
        input="filename", decode_error="replace", token_pattern=r"\w+", min_df=min_texts, sublinear_tf=True
    )
    return weigh.fit_transform(X_train[column]), weigh.transform(X_test[column])
