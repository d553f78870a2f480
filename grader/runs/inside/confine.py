"""Moves a process into a standing bubblewrap, and takes away its privileges. Any error is fatal."""

from __future__ import annotations

import ctypes
import fcntl
import os
import resource
import struct
from pathlib import Path
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_NS_GET_USERNS = 0xB701
_SET_SECCOMP, _DROP_BOUNDING_CAPABILITY, _SET_NO_NEW_PRIVILEGES, _FILTER_MODE = 22, 24, 38, 2
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_CAPABILITY_VERSION_3 = 0x20080522
MAX_OPEN_FILES = 512


def _call(function: str, *arguments: Any) -> None:
    wide = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    if getattr(_libc, function)(*wide) == -1:
        raise OSError(f"{function} was refused ({os.strerror(ctypes.get_errno())})")


def enter(namespaces: int) -> None:
    # Should the machine run out of memory, the kernel takes a job and not the grader.
    Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    others = [os.open(name, os.O_RDONLY, dir_fd=namespaces) for name in ("mnt", "pid", "net", "ipc", "uts")]
    # The placeholder sits one user namespace deeper than the one that owns the others.
    for namespace in fcntl.ioctl(others[0], _NS_GET_USERNS), *others:
        _call("setns", namespace, 0)
    # bubblewrap cannot make devices read-only and keep them usable, and root could change their modes.
    attributes = struct.pack("4Q", _READ_ONLY, 0, 0, 0)
    _call("syscall", _MOUNT_SETATTR, _AT_FDCWD, b"/dev", _AT_RECURSIVE, attributes, len(attributes))


def restrict(program: bytes, memory: int, processes: int) -> None:
    # The watchdog holds the limits. These only stop what would outrun it, and leave room for untouched pages.
    for kind, most in (
        (resource.RLIMIT_DATA, 2 * memory + 2**30),
        (resource.RLIMIT_NPROC, 2 * processes + 8),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        allowed = resource.getrlimit(kind)[1]
        limit = most if allowed == resource.RLIM_INFINITY else min(most, allowed)
        resource.setrlimit(kind, (limit, limit))
    _call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_bytes()) + 1):
        _call("prctl", _DROP_BOUNDING_CAPABILITY, capability, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    steps = ctypes.create_string_buffer(program)
    sock_fprog = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    _call("prctl", _SET_SECCOMP, _FILTER_MODE, sock_fprog, 0, 0)
