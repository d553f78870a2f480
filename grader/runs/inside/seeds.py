"""Seeds what the code leaves unseeded, so that the same job gives the same result."""

from __future__ import annotations

import functools
import os
import random
import zlib
from collections.abc import Callable
from typing import Any

from .on_import import when_imported

_entropy = random.Random()
"""Stands in for the system's, wherever NumPy asks for some."""
_own_generators = random.Random()
"""Seeds `default_rng()` and forks. Even seeded code draws on `_entropy`, so only this one tells anything."""
_states: list[tuple[Callable[[], object], object]] = []
_elsewhere: list[object] = []


def activate(seed: int) -> None:
    random.seed(seed)
    _seed_streams(seed)
    _watch(random.getstate)
    _watch(_own_generators.getstate)
    when_imported("numpy.random", lambda module: _seed_numpy(module, seed))
    when_imported("torch", lambda module: _seed_torch(module, seed))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_own_generators.random, after_in_child=_seed_fork)


def draws() -> int:
    """Return a checksum of the generators that were used. It changes with the seed if the seed was used."""
    moved = [now for read, first in _states if (now := read()) != first]
    return zlib.crc32(repr([moved, _elsewhere]).encode())


def note(state: object) -> None:
    """Count the generator of another process towards `draws`."""
    _elsewhere.append(state)


def _watch(read_state: Callable[[], object]) -> None:
    _states.append((read_state, read_state()))


def _seed_streams(seed: int) -> None:
    _entropy.seed(f"entropy {seed}")
    _own_generators.seed(f"generators {seed}")


def _seed_fork() -> None:
    """Give each fork streams of its own, as it has outside a run."""
    random.seed(seed := _own_generators.getrandbits(64))
    _seed_streams(seed)


def _seed_numpy(module: Any, seed: int) -> None:
    make_generator, get_state = module.default_rng, module.get_state

    @functools.wraps(make_generator)
    def default_rng(seed: Any = None) -> Any:
        return make_generator(_own_generators.getrandbits(128) if seed is None else seed)

    default_rng.__module__ = module.__name__  # Where pickle will look for it.
    module.default_rng = default_rng
    module.bit_generator.randbits = _entropy.getrandbits
    module.seed(seed)
    _watch(lambda: (get_state()[1].tobytes(), get_state()[2]))


def _seed_torch(module: Any, seed: int) -> None:
    module.manual_seed(seed)
    _watch(lambda: module.get_rng_state().tolist())
