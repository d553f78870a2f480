"""The system calls that teams' code may not make, as a classic BPF program."""

import errno
import platform
import struct

from ..job import SandboxError

# Column in the tables below, and the kernel's AUDIT_ARCH.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_DENIED = {
    # Ways out of the namespaces, and into other processes.
    "mount": (165, 40),
    "umount2": (166, 39),
    "pivot_root": (155, 41),
    "chroot": (161, 51),
    "unshare": (272, 97),
    "setns": (308, 268),
    "open_by_handle_at": (304, 265),
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_getfd": (438, 438),
    # Memory that belongs to no process, which the watchdog would miss.
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "mq_open": (240, 180),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    # Parts of the kernel that know no namespaces, or that no model needs.
    "keyctl": (250, 219),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
_IO_URING_AND_MOUNT_API = (*range(425, 434), 442)
_SOCKET, _CLONE, _MMAP, _CLONE3 = (41, 198), (56, 220), (9, 222), 435
_AF_UNIX, _NEW_NAMESPACES, _SHARED_AND_ANONYMOUS, _X32 = 1, 0x7E020000, 0x21, 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _FOURTH_ARGUMENT = 0, 4, 16, 40


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


_ALLOW = _step(_RETURN, 0x7FFF0000)
_DENY = _step(_RETURN, 0x50000 | errno.EPERM)
_UNKNOWN = _step(_RETURN, 0x50000 | errno.ENOSYS)


def _on_call(number: int, *steps: bytes) -> bytes:
    return _step(_IF_EQUAL, number, 0, len(steps)) + b"".join(steps)


def program() -> bytes:
    if platform.machine() not in _MACHINES:
        raise SandboxError(f"The sandbox needs an x86-64 or ARM64 machine, and this is {platform.machine()}.")
    column, architecture = _MACHINES[platform.machine()]
    denied = [*(numbers[column] for numbers in _DENIED.values()), *_IO_URING_AND_MOUNT_API]
    first, fourth = _step(_LOAD, _FIRST_ARGUMENT), _step(_LOAD, _FOURTH_ARGUMENT)
    if_shared_memory = _step(_AND, _SHARED_AND_ANONYMOUS), _step(_IF_EQUAL, _SHARED_AND_ANONYMOUS, 0, 1)
    return b"".join(
        [
            _step(_LOAD, _ARCHITECTURE) + _step(_IF_EQUAL, architecture, 1) + _DENY,
            _step(_LOAD, _NUMBER) + _step(_IF_AT_LEAST, _X32, 0, 1) + _DENY,
            *(_on_call(number, _DENY) for number in denied),
            # A filter cannot see clone3's flags. The C library falls back to clone.
            _on_call(_CLONE3, _UNKNOWN),
            _on_call(_CLONE[column], first, _step(_IF_ANY_BIT, _NEW_NAMESPACES, 0, 1), _DENY, _ALLOW),
            # multiprocessing needs local sockets, which end at the sandbox's own namespace.
            _on_call(_SOCKET[column], first, _step(_IF_EQUAL, _AF_UNIX, 1), _DENY, _ALLOW),
            _on_call(_MMAP[column], fourth, *if_shared_memory, _DENY, _ALLOW),
            _ALLOW,
        ]
    )
