"""Independent random streams from the course secret."""

from __future__ import annotations

import hmac
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Seeds:
    """A keyed hash gives one stream per purpose, so that seeing one tells nothing of another."""

    secret: bytes = field(repr=False)

    def child(self, purpose: str) -> Seeds:
        return Seeds(hmac.digest(self.secret, purpose.encode(), "sha256"))

    def rng(self, purpose: str) -> np.random.Generator:
        """Start the purpose's random stream, which is the same each time."""
        return np.random.default_rng(int.from_bytes(self.child(purpose).secret))
