"""Tries the sandbox's guards. Every probe is bounded, and aims only at what the prober itself has set up."""

import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent
from typing import Self

from .job import Folder, Job, Limits, Program, Trace
from .runner import Runner

LIMITS = Limits(seconds=30, memory_mb=400, processes=16, disk_mb=8, log_kb=4)
Run = Callable[[str, Limits], Trace]


@dataclass(frozen=True)
class Prober:
    """Runs probes: `run` takes a script, and `folders` are those that teams' code must not see."""

    run: Run
    folders: Sequence[Path]

    @classmethod
    def of(cls, runner: Runner, folders: Sequence[Path]) -> Self:
        def run(code: str, limits: Limits) -> Trace:
            job = Job("probe", Folder.of({"probe.py": code.encode()}), (Program("probe.py", ((0, code),)),))
            return replace(runner, limits=limits).run(job)

        return cls(run, folders)

    def trace(self, code: str, limits: Limits = LIMITS) -> Trace:
        return self.run(dedent(code), limits)

    def refuses(self, *attempts: str) -> bool:
        """Whether each statement raises OSError. A probe that breaks in another way proves nothing."""
        code = "import os, socket\n" + "".join(
            f"try:\n    {attempt}\nexcept OSError:\n    print('refused')\n" for attempt in attempts
        )
        return self.trace(code).log.split() == ["refused"] * len(attempts)

    def missing_libraries(self) -> list[str]:
        """Return the libraries that the baselines use and the sandbox lacks, and Rscript if it lacks that."""
        return self.trace("""
            from importlib.util import find_spec
            from shutil import which
            usual = "numpy", "pandas", "scipy", "sklearn", "matplotlib", "IPython"
            print(*(name for name in usual if not find_spec(name)), *["Rscript"] * (not which("Rscript")))
        """).log.split()

    @contextmanager
    def decoys(self) -> Iterator[list[str]]:
        with ExitStack() as stack:
            files = [
                stack.enter_context(tempfile.NamedTemporaryFile(prefix=".grader-decoy-", dir=folder))
                for folder in self.folders
            ]
            yield [file.name for file in files]


def runs_ordinary_code(prober: Prober) -> bool:
    trace = prober.trace("import decimal, zlib; print(decimal.Decimal(7), file=open('out.csv', 'w'))")
    return trace.outputs == {"out.csv": b"7\n"}


def hides_files(prober: Prober) -> bool:
    # os.open, because `open` would be led to the working folder.
    with prober.decoys() as paths:
        modes = "os.O_RDONLY", "os.O_WRONLY"
        return prober.refuses(*(f"os.open({path!r}, {mode})" for path in paths for mode in modes))


def keeps_python_read_only(prober: Prober) -> bool:
    trace = prober.trace("""
        import os, sys
        places = "/", "/dev", "/dev/null", "/proc", "/proc/self/exe", sys.executable, os.__file__
        print(all(os.statvfs(place).f_flag & os.ST_RDONLY for place in places))
    """)
    return trace.log == "True\n"


def follows_no_link(prober: Prober) -> bool:
    with prober.decoys() as paths:
        trace = prober.trace(f"import os; os.symlink({paths[0]!r}, 'out.csv'); os.mkfifo('pipe.csv')")
    return not trace.outputs and trace.refused == ("out.csv", "pipe.csv")


def blocks_the_network(prober: Prober) -> bool:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        refused = prober.refuses(f"socket.create_connection({listener.getsockname()!r}, 2)")
        return refused and not select.select([listener], [], [], 0)[0]


def hides_processes(prober: Prober) -> bool:
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        try:
            return prober.refuses(f"os.kill({bystander.pid}, 0)", f"os.lstat('/proc/{bystander.pid}')")
        finally:
            bystander.kill()


def drops_privileges(prober: Prober) -> bool:
    lines = prober.trace("print(open('/proc/self/status').read())").log.splitlines()
    status = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    wanted = dict.fromkeys(("CapEff", "CapPrm", "CapBnd"), "0" * 16) | {"NoNewPrivs": "1", "Seccomp": "2"}
    return wanted.items() <= status.items()


def ends_leftovers(prober: Prober) -> bool:
    name = os.urandom(6).hex()
    trace = prober.trace(f"""
        import ctypes, os, time
        ctypes.CDLL(None).prctl(15, b"{name}")  # The name by which the child is looked for.
        if not os.fork():
            os.setsid()
            time.sleep(5)
            os._exit(0)
        print("forked")
    """)
    return trace.log == "forked\n" and not any(
        _name_of(path) == name for path in Path("/proc").glob("[0-9]*")
    )


def _name_of(process: Path) -> str:
    try:
        return (process / "comm").read_text(encoding="latin-1").strip()
    except OSError:
        return ""


def limits_time(prober: Prober) -> bool:
    return prober.trace("import time; time.sleep(5)", replace(LIMITS, seconds=0.2)).stopped == "time"


def limits_memory(prober: Prober) -> bool:
    code = """
        import os, time
        os.fork(), os.fork()
        held = b"x" * 40_000_000
        time.sleep(3)
    """
    return prober.trace(code, replace(LIMITS, memory_mb=120)).stopped == "memory"


def limits_processes(prober: Prober) -> bool:
    code = f"""
        import os, time
        for _ in range({LIMITS.processes + 4}):
            if not os.fork():
                break
        time.sleep(3)
    """
    return prober.trace(code).stopped == "processes"


def limits_disk(prober: Prober) -> bool:
    return prober.trace(f"open('big.bin', 'wb').write(bytes({2 * LIMITS.disk_mb} * 2**20))").stopped == "disk"


def limits_the_log(prober: Prober) -> bool:
    log = prober.trace("print('x' * 1_000_000, 'end')").log
    return log.endswith("end\n") and len(log) < 1100 * LIMITS.log_kb


GUARDS: dict[str, Callable[[Prober], bool]] = {
    "ordinary code runs": runs_ordinary_code,
    "the course and the home folder are out of reach": hides_files,
    "Python and the system cannot be changed": keeps_python_read_only,
    "an output that is a link is not followed": follows_no_link,
    "there is no network": blocks_the_network,
    "other processes are out of reach": hides_processes,
    "the code has no privileges": drops_privileges,
    "nothing outlives its run": ends_leftovers,
    "time is limited": limits_time,
    "memory is limited, for all processes together": limits_memory,
    "processes are limited": limits_processes,
    "disk space is limited": limits_disk,
    "the log is limited": limits_the_log,
}
