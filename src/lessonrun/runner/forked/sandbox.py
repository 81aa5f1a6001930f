"""What a sandboxed kernel can see, and how much it may use."""

import os
import resource
import shutil
import site
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lessonrun.runner.forked import linux
from lessonrun.runner.forked.copying import copy_tree

_HOME = "/home/learner"
WORK = "/course"

_USER = 1000
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("alternatives", "fonts", "ld.so.cache", "localtime", "mime.types")
_ENVIRONMENT = ("bin", "etc", "include", "lib", "lib64", "share", "ssl", "pyvenv.cfg")
_DEVICES = ("null", "zero", "full", "random", "urandom")
_LINKS = {"ptmx": "pts/ptmx", "fd": "/proc/self/fd"}
_PACKAGE = Path(__file__).resolve().parents[2]
_MOST_FILES = 50_000
_PAGE = resource.getpagesize()


@dataclass
class Sandbox:
    scratch: str
    """The folder of the kernel's sockets: the only one that is shared with the outside."""
    files: dict[str, str]
    """By its path inside, the file to copy there."""
    folder: str
    hidden: list[str]
    """Folders to cover, in case they lie inside something that has to be visible."""
    seconds: float
    memory: int
    disk: int
    tasks: int
    _deadline: float = field(init=False, default=0)

    @property
    def _root(self) -> Path:
        return Path(self.scratch).with_name("root")

    def build(self, *, as_a_copy: bool) -> None:
        """In the supervisor: enter the namespaces, and lay out the new root in memory.

        `as_a_copy` starts from the files of the sandbox that this process is in.
        """
        # In the namespaces even root has only its own user's rights, so look at the host first.
        contents = {inside: Path(source).read_bytes() for inside, source in self.files.items()}
        modes = {inside: Path(source).stat().st_mode for inside, source in self.files.items()}
        mounts = _mounts([*map(Path, self.hidden), _PACKAGE / "starter"])
        linux.unshare_everything(_USER)
        root = self._root
        size = shutil.disk_usage("/").total if as_a_copy else self.disk
        size += sum(map(len, contents.values()))
        linux.mount("tmpfs", root, f"size={size},nr_inodes={_MOST_FILES + len(self.files)}")
        if as_a_copy:
            copy_tree(Path("/"), root)
        for folder in (_HOME, self.folder, "/tmp", "/etc", "/dev/shm"):
            self._inside(folder).mkdir(parents=True, exist_ok=True)
        self._inside("/etc/passwd").write_text(f"learner:x:{_USER}:{_USER}::{_HOME}:/bin/sh\n")
        while contents:
            inside, content = contents.popitem()
            self._inside(inside).parent.mkdir(parents=True, exist_ok=True)
            self._inside(inside).write_bytes(content)
            self._inside(inside).chmod(modes[inside] & 0o777 | 0o400)
        for path, is_shown in mounts:
            if is_shown:
                linux.bind(path, self._inside(path))
                linux.make_read_only(self._inside(path))
            else:
                with suppress(PermissionError):  # What we cannot reach, the kernel cannot either.
                    linux.mount("tmpfs", self._inside(path), "size=4k")
        linux.mount("devpts", self._inside("/dev/pts"), "newinstance,ptmxmode=0666")
        for name, target in () if as_a_copy else _LINKS.items():
            self._inside(f"/dev/{name}").symlink_to(target)
        linux.bind(Path(self.scratch), self._inside(self.scratch))

    def enter(self, *, may_nest: bool) -> None:
        """In the kernel, before any of the lesson: leave the host, and give up every privilege.

        An opening `may_nest` the sandboxes of its kernels inside its own.
        """
        proc = self._inside("/proc")
        linux.mount("proc", proc)
        if not may_nest:
            # Without this, a new user namespace would give the privileges back.
            (proc / "sys/user/max_user_namespaces").write_text("0")
            linux.make_read_only(proc)
        linux.change_root(self._root)
        # The supervisor's watch names what was exceeded. These only stop what outruns it.
        for kind, most in (
            (resource.RLIMIT_DATA, 2 * self.memory + 2**30),
            # Nested sandboxes would have this one between them, and could starve each other.
            *([] if may_nest else [(resource.RLIMIT_NPROC, 4 * self.tasks)]),
            (resource.RLIMIT_FSIZE, 2 * self.disk),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # It is lower already.
                resource.setrlimit(kind, (most, most))
        linux.drop_privileges()
        os.environ["HOME"] = _HOME

    def seal(self) -> None:
        """Once the kernel has made its sockets, nothing more may be written outside."""
        linux.make_read_only(Path(self.scratch))
        self.watch(True)

    def watch(self, is_on: bool) -> None:
        self._deadline = time.monotonic() + self.seconds if is_on else 0

    def exceeded(self) -> str | None:
        """The limit that the processes inside have passed, taken together."""
        if not self._deadline:
            return None
        if time.monotonic() > self._deadline:
            return f"time: the whole notebook ran for more than {self.seconds:g} s"
        processes = [entry.path for entry in os.scandir("/proc") if entry.name.isdigit()]
        stats = [
            text.rpartition(")")[2].split() for one in processes if (text := _read(one, "stat"))
        ]
        if sum(int(fields[17]) for fields in stats) > self.tasks:
            return f"processes: it had more than {self.tasks} processes and threads"
        # Forks share most of their pages. Counting those once is slow, so it is the second check.
        resident = sum(int(fields[21]) for fields in stats) * _PAGE
        if resident > self.memory and sum(map(_own_memory, processes)) > self.memory:
            return f"memory: it used more than {self.memory / 1e6:g} MB"
        return None

    def _inside(self, path: str | Path) -> Path:
        return self._root / Path(path).relative_to("/")


def _mounts(hidden: list[Path]) -> list[tuple[Path, bool]]:
    """Each path to show or to cover, outer ones first, so that either can lie inside the other."""
    shown = needed_paths()
    covered = {
        one / path.relative_to(real)  # It is reached by the name under which `one` is shown.
        for one, real in shown.items()
        for path in hidden
        if path.is_relative_to(real) and path != real and os.path.isdir(path)  # noqa: PTH112
    }
    mounts: dict[Path, bool] = {}
    for path in sorted(shown.keys() | covered):
        is_visible = next((mounts[parent] for parent in path.parents if parent in mounts), False)
        if (path in shown) != is_visible:
            mounts[path] = path in shown
    return list(mounts.items())


@cache
def needed_paths() -> dict[Path, Path]:
    """The system's programs, Python and its libraries, each with its real path.

    Of an environment's own folder only the standard parts are shown, since a course can live there.
    """
    prefixes = {sys.prefix, sys.base_prefix}
    python = {f"{prefix}/{part}" for prefix in prefixes for part in _ENVIRONMENT}
    python |= {str(_PACKAGE), *site.getsitepackages()}
    python |= {entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))}
    wanted = {
        *_SYSTEM,
        *python,
        *(f"/etc/{n}" for n in _SETTINGS),
        *(f"/dev/{n}" for n in _DEVICES),
    }
    return {path: path.resolve() for path in map(Path, wanted) if path.exists()}


def _read(process: str, name: str) -> str:
    try:
        return Path(process, name).read_text(errors="replace")
    except OSError:
        return ""


def _own_memory(process: str) -> int:
    _, found, rest = _read(process, "smaps_rollup").partition("\nPss:")
    if found:
        return int(rest.split()[0]) * 1024
    return int((_read(process, "statm") or "0 0").split()[1]) * _PAGE  # It has hidden its maps.
