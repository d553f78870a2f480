"""What goes into a run and what comes out. Neither holds a label, so both may travel to other machines."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from ..model.settings import Rules
from ..util.files import File
from ..util.problems import GraderError

MB = 2**20
Stop = Literal["time", "memory", "processes", "disk"]


class SandboxError(GraderError):
    """The machinery failed. It is never a team's fault."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: int
    processes: int
    disk_mb: int
    log_kb: int

    @classmethod
    def of(cls, rules: Rules) -> Self:
        return cls(
            rules.time_limit, rules.memory_limit, rules.process_limit, rules.disk_limit, rules.log_limit
        )


@dataclass(frozen=True, eq=False)
class Folder:
    """Files that stay on disk until they are needed, or sent to another process."""

    files: tuple[File, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        contents = {}
        for file in self.files:
            with file.open() as stream:
                contents[file.path] = stream.read()
        return Folder.of, (contents,)

    @classmethod
    def of(cls, contents: Mapping[str, bytes]) -> Self:
        return cls(tuple(File.of(path, content) for path, content in contents.items()))


@dataclass(frozen=True)
class Program:
    path: str
    cells: tuple[tuple[int, str], ...]
    """Each code cell with its position among all cells. A script is the one cell 0."""
    needs_ipython: bool = False


@dataclass(frozen=True, eq=False)
class Job:
    id: str
    hand_in: Folder
    steps: tuple[Program, ...]
    """What to run, in order. The last is the entry point."""
    imports: tuple[str, ...] = ()
    """Modules that the code names, which are worth loading ahead."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """Paths at which the hand-in kept a data file, and that file's name in the handout."""

    @property
    def entry_point(self) -> str:
        return self.steps[-1].path


@dataclass(frozen=True)
class Failure:
    """The first uncaught exception, as the team's process tells it."""

    kind: str
    message: str
    location: str
    module: str | None = None
    """The module that could not be found."""


@dataclass(frozen=True)
class Trace:
    """What a run left behind."""

    status: int = 0
    stopped: Stop | None = None
    failure: Failure | None = None
    skipped: tuple[str, ...] = ()
    """Commands that would have installed packages."""
    redirected: tuple[str, ...] = ()
    """Paths from the team's own computer that were read from the working folder."""
    log: str = ""
    outputs: Mapping[str, bytes] = field(default_factory=dict)
    refused: tuple[str, ...] = ()
    """Outputs that are links, devices or too large."""
