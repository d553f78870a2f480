"""Draws faces. A point of a face is a complex number: the head has radius 1, and +i points to the chin."""

from functools import partial

import numpy as np

from grader import Dataset, Seeds

from ..common import Sample, sampled

MOODS = ("happy", "sad", "angry")
SIZE = 35
BACKGROUND, SKIN, LINE = range(3)
STROKE = 0.06j
"""Mouth and brows are drawn twice, this far apart."""

# Per mood, how far the mouth's middle and the brows' inner ends are lowered.
MOUTH = np.array([0.20, -0.20, -0.10])
BROWS = np.array([-0.02, -0.10, 0.12])


def load(seeds: Seeds) -> Dataset:
    mouth, brows = np.array([MOUTH, BROWS]) * seeds.rng("rule").uniform(0.95, 1.05, (2, len(MOODS)))
    return sampled(partial(_sample, mouth, brows), seeds, train=20_000, test=10_000, target="mood")


def _sample(mouth: np.ndarray, brows: np.ndarray, seeds: Seeds, rows: int) -> Sample:
    moods = seeds.rng("labels").integers(len(MOODS), size=rows)
    rng = seeds.rng("faces")
    # Small batches stay in the processor's cache.
    batches = np.array_split(moods, -(-rows // 200))
    return Sample(np.concatenate([_draw(mouth[batch], brows[batch], rng) for batch in batches]), moods)


def _draw(mouth: np.ndarray, brows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def between(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (len(mouth), 1))

    centre = (SIZE - 1) / 2 * (1 + 1j) + between(-3, 3) + 1j * between(-3, 3)
    radius = between(11.5, 14.5)
    images = _heads(centre, radius)
    features = _features(mouth[:, None] * between(0.5, 1.4), brows[:, None] + between(-0.06, 0.06), rng)
    points = centre + radius * np.exp(1j * between(-0.32, 0.32)) * features
    row, column = (np.rint(part).astype(int).clip(0, SIZE - 1) for part in (points.imag, points.real))
    images[np.arange(len(images))[:, None], row, column] = LINE
    return images


def _heads(centre: np.ndarray, radius: np.ndarray) -> np.ndarray:
    down, across = ((np.arange(SIZE) - part).astype(np.float32) ** 2 for part in (centre.imag, centre.real))
    inside = down[:, :, None] + across[:, None, :] < radius[:, None].astype(np.float32) ** 2
    # Signed, so that the difference of two images does not wrap around.
    return np.where(inside, np.int8(SKIN), np.int8(BACKGROUND))


def _features(mouth: np.ndarray, brows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Per face, points along all its lines, less than a pixel apart."""

    def between(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (len(mouth), 1))

    def line(points: int) -> np.ndarray:
        return np.linspace(-1, 1, points)

    def circle(points: int) -> np.ndarray:
        return np.exp(2j * np.pi * np.arange(points) / points)

    eye = between(0.32, 0.42) - 1j * between(0.1, 0.22)
    pupil = eye + 0.04 * circle(6)
    brow = eye - 1j * between(0.28, 0.36) + line(10) * (0.18 - 1j * brows)
    frame = np.hstack([eye + 0.23 * circle(28), 1j * eye.imag + (eye.real - 0.23) * abs(line(7))])
    glasses = np.where(between(0, 1) < 0.25, frame, eye)
    half = np.hstack([pupil, brow, brow - STROKE, glasses])
    nose = 1j * (0.1 + between(0.03, 0.1) * line(5))
    lips = between(0.3, 0.5) * line(28) + 1j * (between(0.45, 0.58) + mouth * (0.5 - line(28) ** 2))
    return np.hstack([half, -half.conj(), nose, lips, lips + STROKE])
