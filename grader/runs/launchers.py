"""The ways to run a program. Each is a value here, and a module of `inside` with a function `run(step)`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tool:
    """Something that the course must have installed."""

    name: str
    serves: str
    """What cannot be run without it."""
    remedy: str


@dataclass(frozen=True)
class Launcher:
    """A way to run a program."""

    module: str
    """In `inside`. It is imported ahead, once for all jobs."""
    needs: Tool | None = None


IPYTHON = Tool("IPython", "Notebooks", "Install it in the Python that runs the code: `pip install ipython`.")
RSCRIPT = Tool("Rscript", "R programs", "Install R, on Debian with `sudo apt install r-base-core`.")

SCRIPT = Launcher("script")
NOTEBOOK = Launcher("notebook", IPYTHON)
R = Launcher("r", RSCRIPT)
