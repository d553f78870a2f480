"""The Python installation that runs the teams' code. This package need not be installed in it."""

import json
import os
import shutil
import site
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from ..util import storage
from .job import SandboxError
from .r_installation import RInstallation

INSIDE = Path(__file__).resolve().with_name("inside")
PACKAGE = INSIDE.parents[1]

_DESCRIBE_SELF = """
import sys
sys.path[:] = filter(None, sys.path)
import json, site
from importlib.util import find_spec
print(json.dumps([
    sys.executable, sys.version_info[:3], [sys.prefix, sys.base_prefix], site.getusersitepackages(),
    sys.path, getattr(find_spec("grader"), "origin", None), bool(find_spec("IPython")),
]))
"""
# The package `inside` gets a name that no team's module has, and leaves no trace on sys.path.
_START = """
import sys
sys.path[:] = filter(None, sys.path)
from importlib import import_module, util
spec = util.spec_from_file_location("_grader_run", sys.argv[1])
sys.modules[spec.name] = util.module_from_spec(spec)
import_module(spec.name + "." + sys.argv[2]).main(*sys.argv[3:])
"""


def variables() -> dict[str, str]:
    """Return a run's variables: one thread and fixed hashes, for the same result on any machine."""
    threads = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"
    return dict.fromkeys(threads, "1") | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "Agg",
        # Matplotlib takes seconds to list the fonts, and keeps that list here.
        "MPLCONFIGDIR": str(Path.home() / ".cache" / "challenge-grader" / "matplotlib"),
    }


def command(python: str, module: str, *arguments: str) -> list[str]:
    """Return the command line that calls `main` of a module in `inside`."""
    return [python, "-c", _START, str(INSIDE / "__init__.py"), module, *arguments]


def python_of(course: Path, setting: str | None) -> str | None:
    """Find the interpreter that a setting names: a path or an environment in the course, or on the PATH."""
    if not setting:
        return None
    # Not resolved: a virtual environment's Python is a link, and knows its packages by where that lies.
    path = Path(os.path.normpath(course / Path(setting).expanduser()))
    if path.is_dir():
        return str(path / "bin" / "python")
    return str(path) if path.exists() else shutil.which(setting) or str(path)


def reference_folder() -> Path:
    spec = find_spec("grader.reference")
    assert spec and spec.origin
    return Path(spec.origin).parent


@dataclass(frozen=True)
class Environment:
    python: Path
    version: tuple[int, ...]
    prefixes: tuple[Path, ...]
    libraries: tuple[Path, ...]
    """Its own part of sys.path. What a .pth file adds may be anybody's project folder."""
    has_grader: bool
    has_ipython: bool
    r: RInstallation | None

    @classmethod
    def of(cls, python: str | None) -> Self:
        """Ask an interpreter about itself; by default, the running one."""
        python = python or sys.executable
        try:
            answer = subprocess.run(
                [python, "-c", _DESCRIBE_SELF],
                env=variables() | {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(Path.home())},
                cwd="/",
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=120,
            )
            executable, version, prefixes, user_site, path, grader, has_ipython = json.loads(
                answer.stdout.splitlines()[-1]
            )
        except (OSError, ValueError, IndexError, subprocess.SubprocessError) as error:
            raise SandboxError(
                f"{python} does not start as Python. "
                'In course.toml, set python to an interpreter, such as "env/bin/python".'
            ) from error
        if version < [3, 9]:
            raise SandboxError(f"{python} is older than Python 3.9. In course.toml, name a newer one.")
        own = [Path(prefix, name) for prefix in prefixes for name in ("lib", "lib64", "local/lib")]
        own.append(Path(user_site))
        libraries = (each for each in map(Path, path) if each.is_dir() and any(map(each.is_relative_to, own)))
        has_grader = bool(grader) and Path(grader).resolve().parent == PACKAGE
        return cls(
            Path(executable),
            tuple(version),
            tuple(map(Path, prefixes)),
            tuple(libraries),
            has_grader,
            has_ipython,
            RInstallation.find(Path(executable)),
        )

    def variables(self) -> dict[str, str]:
        """Return the variables with which a run finds these programs."""
        programs = [self.python, *([self.r.rscript] if self.r else ())]
        path = [*(str(program.parent) for program in programs), "/usr/local/bin", "/usr/bin", "/bin"]
        return {"PATH": ":".join(dict.fromkeys(path))} | (self.r.variables() if self.r else {})

    def fingerprint(self) -> str:
        """Hash the interpreter's version, the installed packages, and our code that runs in the sandbox."""
        names = (path.name for folder in self.libraries for path in folder.iterdir())
        packages = sorted(name for name in names if name != "__pycache__")
        sources = [
            storage.checksum(file.read_bytes())
            for folder in (INSIDE, reference_folder())
            for file in sorted([*folder.rglob("*.py"), *folder.glob("*.R")])
        ]
        return storage.checksum(
            json.dumps([self.version, packages, sources, self.r and self.r.packages()]).encode()
        )
