"""The R that runs the teams' code, if there is one."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..util import storage

_DESCRIBE_SELF = "writeLines(c('', 'R:', R.home(), .libPaths()))"


@dataclass(frozen=True)
class RInstallation:
    rscript: Path
    home: Path
    libraries: tuple[Path, ...]

    @classmethod
    def find(cls, python: Path) -> Self | None:
        """Ask the Rscript beside this Python, or else the one on the PATH, where its packages are."""
        search_path = os.pathsep.join([str(python.parent), os.environ.get("PATH", os.defpath)])
        if not (rscript := shutil.which("Rscript", path=search_path)):
            return None
        try:
            # In the root folder, since R would run a .Rprofile that lies in the working one.
            asked = [rscript, "--default-packages=NULL", "-e", _DESCRIBE_SELF]
            answer = subprocess.check_output(asked, cwd="/", stdin=subprocess.DEVNULL, timeout=120)
            lines = os.fsdecode(answer).splitlines()
            home, *libraries = map(Path, lines[lines.index("R:") + 1 :])
        except (OSError, ValueError, subprocess.SubprocessError):
            return None
        return cls(Path(rscript).resolve(), home, tuple(libraries))

    def variables(self) -> dict[str, str]:
        """Return what tells R of its packages in a run, which has another home folder."""
        return {"R_LIBS": os.pathsep.join(map(str, self.libraries))}

    def folders(self) -> list[Path]:
        prefix = self.rscript.parents[1]
        return [
            self.rscript.parent,
            prefix / "lib",
            prefix / "lib64",
            Path("/etc/R"),
            self.home,
            *self.libraries,
        ]

    def packages(self) -> list[str]:
        """Return a checksum of each package's description, which has its name and version."""
        found = (file for folder in self.libraries for file in folder.glob("*/DESCRIPTION"))
        return sorted(storage.checksum(file.read_bytes()) for file in found)
