"""Say how to start a kernel: cold or warm, in the open or in a sandbox."""

import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.runner.kernels import templates

if TYPE_CHECKING:
    from jupyter_client.kernelspec import KernelSpec

COMMAND = (sys.executable, "-m", "ipykernel_launcher")

_LONGEST_TEMP_PATH = 70
"""A socket's whole path must fit in about 100 bytes."""
_HARMLESS = ("LANG", "LC_", "TZ", "OMP_NUM_THREADS", "OPENBLAS_", "LD_LIBRARY_PATH")


def has_local_sockets() -> bool:
    return os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) < _LONGEST_TEMP_PATH


class SandboxLimits(NamedTuple):
    seconds: float
    memory: int
    disk: int
    tasks: int

    @classmethod
    def from_environment(cls) -> Self:
        memory, disk = (int(limit() * limits.MB) for limit in (limits.memory_mb, limits.disk_mb))
        return cls(limits.notebook_seconds(), memory, disk, int(limits.tasks()))


@dataclass(frozen=True)
class Launch:
    """Everything that is needed to start one kernel."""

    spec: "KernelSpec | None"
    """The kernelspec, or None for the Python that runs lessonrun."""
    cwd: str
    environment: dict[str, str]
    libraries: tuple[str, ...] | None
    """What a warm kernel has imported; None for a cold one."""
    sandbox: dict[str, Any] | None = None
    opening: Path | None = None
    """The socket of an opening to fork from. Its sandbox can reach only that folder."""

    @property
    def is_forked(self) -> bool:
        return self.libraries is not None or self.sandbox is not None

    def template_address(self) -> str:
        """Return the template's socket address, starting it if need be without waiting for it."""
        if self.opening:
            return str(self.opening)
        return templates.template(self.libraries or (), self.environment).address

    def request(self, command: Sequence[str], scratch: Path, log: Path) -> dict[str, Any]:
        """Return what to ask of the template."""
        return {
            "command": command,
            "cold": self.libraries is None,
            "cwd": self.cwd,
            "log": str(log),
            "sandbox": self.sandbox and self.sandbox | {"scratch": str(scratch)},
        }


def warm_up(*, sandbox: bool) -> None:
    """Have a template import ipykernel while the caller is still reading its lessons."""
    if sys.platform == "linux" and has_local_sockets():
        templates.start_spare(_bare_environment() if sandbox else _environment(own_python=True))


def unconfined(
    libraries: tuple[str, ...] | None, folder: Path, spec: "KernelSpec | None" = None
) -> Launch:
    """Make the `Launch` for a kernel with no sandbox. It is cold if it cannot be forked."""
    environment = _environment(own_python=spec is None)
    entries = environment.get("PYTHONPATH", os.sep).split(os.pathsep)
    can_fork = has_local_sockets() and all(Path(entry).is_absolute() for entry in entries)
    return Launch(spec, str(folder), environment, libraries if can_fork and not spec else None)


def sandboxed(
    libraries: tuple[str, ...] | None,
    folder: str,
    files: Mapping[str, Path],
    hidden: Sequence[str],
    most: SandboxLimits,
) -> Launch:
    """Make the `Launch` for a kernel in a sandbox.

    `folder` and the keys of `files` are paths in a copy of the course.
    """
    if sys.platform != "linux" or not has_local_sockets():
        raise unavailable("it needs Linux, and a temporary folder with a short path")
    from lessonrun.runner.forked.sandbox import WORK

    cwd = str(Path(WORK, folder))
    sandbox = {
        "files": {str(Path(WORK, place)): str(file) for place, file in files.items()},
        "folder": cwd,
        "hidden": [*hidden, str(Path.cwd())],
        **most._asdict(),
    }
    return Launch(None, cwd, _bare_environment(), libraries, sandbox)


def unavailable(reason: str) -> LessonrunError:
    """Make the error for a system that cannot provide the sandbox."""
    return LessonrunError(
        f"This system cannot provide the sandbox ({reason}), so nothing was run. "
        "If you trust the code, run it with your own rights: --no-sandbox."
    )


def _environment(*, own_python: bool) -> dict[str, str]:
    environment = {"PYTHONHASHSEED": "0", **os.environ, limits.HEADLESS: "1"}
    # With an inherited backend such as Agg, plots vanish without a word.
    environment.pop("MPLBACKEND", None)
    # Under pytest, ipykernel would stop capturing the output of subprocesses.
    environment.pop("PYTEST_CURRENT_TEST", None)
    if own_python:
        environment["PATH"] = _put_own_python_first(environment.get("PATH", os.defpath))
    return _share_environment(tuple(environment.items()))


@lru_cache(maxsize=2)
def _share_environment(items: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Return one dict for equal environments.

    A copy for each waiting lesson would take more memory than the lesson does.
    """
    return dict(items)


def _bare_environment() -> dict[str, str]:
    """Return the environment for a sandbox, which keeps only harmless variables.

    The template gets it too, since every kernel can read the template's memory.
    """
    return {
        "PYTHONHASHSEED": "0",
        **{name: value for name, value in os.environ.items() if name.startswith(_HARMLESS)},
        limits.HEADLESS: "1",
        "PATH": _put_own_python_first("/usr/local/bin:/usr/bin:/bin"),
        "HOME": str(Path.home()),
        "PIP_NO_INDEX": "1",  # Or `!pip install` would spend a cell's time looking for a network.
    }


def _put_own_python_first(rest: str) -> str:
    """Put this Python's folder first in a PATH, so that `!python` and `!pip` mean its own."""
    return os.pathsep.join([str(Path(sys.executable).parent), rest])
