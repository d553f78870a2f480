"""One bubblewrap: a set of empty namespaces, kept open by a placeholder process."""

import json
import os
import select
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..job import SandboxError
from . import pidfd

_ISOLATION = """
--unshare-all --unshare-user --disable-userns --die-with-parent --new-session --cap-drop ALL --as-pid-1
--hostname sandbox --proc /proc --remount-ro /proc --tmpfs /dev
--dev-bind /dev/null /dev/null --dev-bind /dev/random /dev/random --dev-bind /dev/urandom /dev/urandom
--symlink /tmp /dev/shm --symlink /proc/self/fd /dev/fd --symlink /proc/self/fd/0 /dev/stdin
--symlink /proc/self/fd/1 /dev/stdout --symlink /proc/self/fd/2 /dev/stderr
"""
_INSTALL = "Install bubblewrap 0.8 or newer: `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
_UPGRADE = (
    "This bubblewrap is older than 0.8, as Ubuntu 22.04's is. Install conda-forge's, and put it first on the "
    "PATH: `conda install -c conda-forge bubblewrap`."
)
_ALLOW = (
    "The system must allow user namespaces. On Ubuntu 24.04, load the AppArmor profile bwrap-userns-restrict "
    "from the package apparmor-profiles; in a container, use a virtual machine instead."
)


@dataclass(frozen=True)
class Bubblewrap:
    """A running bubblewrap. Its paths go through descriptors, so they outlast it and hit no reused id."""

    namespaces: int
    root: Path
    tmp: Path
    """The only place that can be written, and of fixed size."""
    placeholder: int

    def kill(self) -> None:
        """End every process inside, and wait for that: a namespace's first process is the last to go."""
        with suppress(ProcessLookupError):
            pidfd.kill(self.placeholder)
        ended = select.poll()
        ended.register(self.placeholder, select.POLLIN)
        ended.poll()


@contextmanager
def open_bubblewrap(mounts: Sequence[str], disk_bytes: int) -> Iterator[Bubblewrap]:
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxError(f"Teams' code runs only in a sandbox, and bubblewrap is not installed. {_INSTALL}")
    with ExitStack() as stack:

        def keep(descriptor: int) -> int:
            stack.callback(os.close, descriptor)
            return descriptor

        def folder(path: str) -> int:
            return keep(os.open(path, os.O_RDONLY | os.O_DIRECTORY))

        info, info_end = os.pipe()
        keep(info)
        arguments = [*_ISOLATION.split(), "--size", str(disk_bytes), "--tmpfs", "/tmp", *mounts]
        try:
            process = subprocess.Popen(
                [bwrap, "--info-fd", str(info_end), *arguments, "--remount-ro", "/", "/bin/cat"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                env={},
                cwd="/",
                pass_fds=[info_end],
                start_new_session=True,
            )
        finally:
            os.close(info_end)
        stack.enter_context(process)
        _await_echo(process)
        with open(info, "rb", closefd=False) as stream:
            pid = json.load(stream)["child-pid"]
        bubblewrap = Bubblewrap(
            folder(f"/proc/{pid}/ns"),
            Path(f"/proc/{os.getpid()}/fd/{folder(f'/proc/{pid}/root')}"),
            Path(f"/proc/{os.getpid()}/fd/{folder(f'/proc/{pid}/root/tmp')}"),
            keep(pidfd.open_process(pid)),
        )
        stack.callback(bubblewrap.kill)
        yield bubblewrap


def _await_echo(process: subprocess.Popen[bytes]) -> None:
    """Wait for the placeholder, which answers only once every mount is in place."""
    assert process.stdin and process.stdout and process.stderr
    with suppress(BrokenPipeError):
        process.stdin.write(b"?")
    if not process.stdout.read(1):
        said = process.stderr.read().decode(errors="replace").strip().rstrip(".")
        advice = _UPGRADE if "Unknown option" in said else _ALLOW
        raise SandboxError(
            f"Teams' code runs only in a sandbox, which does not start here ({said}). {advice}"
        )
