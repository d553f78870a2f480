"""A rectangular sheet, rolled up along one side and bent along the other, in a space of many dimensions.

Each side follows a plane curve at unit speed, in a plane of its own. So the sheet is not stretched, and its
two coordinates give the true distances on it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from grader import Dataset, Seeds

from ..common import Sample, coordinates, rotation, sampled

DIMENSIONS = 30
NOISE = 0.005


@dataclass(frozen=True)
class Side:
    """A logarithmic spiral in the complex plane, whose radius grows from `inner` to `outer`."""

    length: float
    inner: float
    outer: float

    def trace(self, arc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points and unit tangents at these distances from the start."""
        growth = (self.outer - self.inner) / self.length
        radius, around = self.inner + growth * arc, np.sqrt(1 - growth**2)
        direction = np.exp(1j * around / growth * np.log(radius / self.inner))
        return radius * direction, (growth + 1j * around) * direction


@dataclass(frozen=True)
class Sheet:
    sides: tuple[Side, Side]
    planes: np.ndarray
    """Per side, u + iv for orthonormal vectors u and v."""

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Sheet:
        rolled = Side(rng.uniform(1.9, 2.1), rng.uniform(0.10, 0.11), rng.uniform(0.34, 0.36))
        bent = Side(rng.uniform(1.4, 1.6), rng.uniform(0.65, 0.75), rng.uniform(0.95, 1.05))
        axes = rotation(rng, DIMENSIONS)
        return cls((rolled, bent), axes[:2] + 1j * axes[2:4])

    def observe(self, seeds: Seeds, rows: int) -> Sample:
        places = seeds.rng("places").random((rows, 2)) * [side.length for side in self.sides]
        noise = seeds.rng("noise").normal(0, NOISE, (rows, DIMENSIONS))
        traces = [side.trace(arc) for side, arc in zip(self.sides, places.T, strict=True)]
        points, tangents = np.transpose(traces, (1, 2, 0))
        # Even someone who knows the sheet cannot undo the part of the noise that runs along it.
        slip = (noise @ self.planes.T * tangents.conj()).real
        return Sample(coordinates((points.conj() @ self.planes).real + noise), places, places + slip)


def load(seeds: Seeds) -> Dataset:
    return sampled(Sheet.draw(seeds.rng("rule")).observe, seeds, train=None, test=2000, target="position")
