"""Descriptors of processes. conda's and uv's Pythons are built without `os.pidfd_open`, so ask the kernel."""

import ctypes
import os
import signal

_libc = ctypes.CDLL(None, use_errno=True)
_SEND_SIGNAL, _OPEN = 424, 434


def open_process(pid: int) -> int:
    return _system_call(_OPEN, pid, 0)


def kill(descriptor: int) -> None:
    _system_call(_SEND_SIGNAL, descriptor, signal.SIGKILL, 0, 0)


def _system_call(*numbers: int) -> int:
    if (result := _libc.syscall(*map(ctypes.c_long, numbers))) == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
