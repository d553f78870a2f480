"""Re-running teams' code. Nothing here starts a sandbox, or imports one, before there is a job for it."""

from .batch import cached, rerun
from .rehearsal import rehearse
from .verdict import Rerun

__all__ = ["Rerun", "cached", "rehearse", "rerun"]
