"""Re-running teams' code. Nothing here starts a sandbox, or imports one, before there is a job for it."""

from .batch import cached, rerun
from .own_code import run_own_code
from .verdict import Rerun

__all__ = ["Rerun", "cached", "rerun", "run_own_code"]
