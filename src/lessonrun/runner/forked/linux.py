"""The Linux system calls that Python's `os` lacks."""

import ctypes
import os
import signal
import struct
from functools import cache
from pathlib import Path

_NAMESPACES = {
    "mount": 0x00020000,
    "host name": 0x04000000,
    "ipc": 0x08000000,
    "user": 0x10000000,
    "pid": 0x20000000,
    "network": 0x40000000,
}
_NOSUID, _BIND, _RECURSIVE, _PRIVATE = 2, 0x1000, 0x4000, 0x40000
_DETACH = 2
_MOUNT_SETATTR = 442  # The same number on every architecture; Linux 5.12 and newer.
_AT_CWD, _AT_RECURSIVE, _READ_ONLY = -100, 0x8000, 1
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION = 0x20080522


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: int | str | bytes | Path | None) -> None:
    converted = [
        ctypes.c_long(one) if isinstance(one, int) else one and os.fsencode(one)
        for one in arguments
    ]
    if getattr(_libc(), name)(*converted) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")


def adopt_orphans() -> None:
    """Become the parent of any descendant process whose own parent dies."""
    _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _call("prctl", _SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def unshare_everything(inner_id: int) -> None:
    """Enter new namespaces as user `inner_id`. The next child is process 1 of its own."""
    outer = {"uid_map": os.geteuid(), "gid_map": os.getegid()}
    _call("unshare", sum(_NAMESPACES.values()))
    Path("/proc/self/setgroups").write_text("deny")
    for name, number in outer.items():
        Path("/proc/self", name).write_text(f"{inner_id} {number} 1")
    _call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)


def mount(kind: str, target: Path, options: str | None = None) -> None:
    target.mkdir(parents=True, exist_ok=True)
    _call("mount", kind, target, kind, _NOSUID, options)


def bind(source: Path, target: Path) -> None:
    """Bind-mount `source` at `target`, creating `target` if need be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        target.mkdir() if source.is_dir() else target.touch()
    _call("mount", source, target, None, _BIND | _RECURSIVE, None)


def make_read_only(target: Path) -> None:
    attributes = struct.pack("4Q", _READ_ONLY, 0, 0, 0)
    _call("syscall", _MOUNT_SETATTR, _AT_CWD, target, _AT_RECURSIVE, attributes, len(attributes))


def change_root(root: Path) -> None:
    """Make `root` the root of every process in this mount namespace, and detach the old one."""
    os.chdir(root)
    _call("pivot_root", ".", ".")
    _call("umount2", ".", _DETACH)
    os.chdir("/")


def drop_privileges() -> None:
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
