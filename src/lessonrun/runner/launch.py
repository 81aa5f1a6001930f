"""How a lesson's kernel comes to be: cold or warm, in the open or in a sandbox."""

import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Lesson
from lessonrun.runner import warmth

if TYPE_CHECKING:
    from jupyter_client.kernelspec import KernelSpec

_LONGEST_TEMP_PATH = 70
"""A socket's whole path must fit in about 100 bytes."""
_HARMLESS = (
    "LANG",
    "LC_",
    "TZ",
    "OMP_NUM_THREADS",
    "OPENBLAS_",
    "PYTHONHASHSEED",
    "LD_LIBRARY_PATH",
)


def has_local_sockets() -> bool:
    return os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) < _LONGEST_TEMP_PATH


@dataclass(frozen=True)
class Launch:
    spec: "KernelSpec | None"
    """None for the Python that runs lessonrun."""
    cwd: str
    environment: dict[str, str]
    libraries: tuple[str, ...] | None
    """What a warm kernel has imported; None for a cold one."""
    sandbox: dict[str, Any] | None = None

    @property
    def is_forked(self) -> bool:
        return self.libraries is not None or self.sandbox is not None

    def template_address(self) -> str:
        """Starts the template if it is not running, without waiting for it."""
        from lessonrun.runner.templates import template

        return template(self.libraries or (), self.environment).address


def plan_launch(lesson: Lesson, *, cold: bool, sandbox: bool) -> Launch:
    spec = None
    # jupyter_client is slow to import, and the template can be starting meanwhile.
    if lesson.names_a_kernel or not lesson.is_python:
        from lessonrun.runner.kernelspec import choose_kernel

        spec = choose_kernel(lesson)
    is_warm = not (cold or spec or warmth.reason_for_cold(lesson)) and has_local_sockets()
    libraries = warmth.libraries(lesson) if is_warm else None
    if sandbox:
        if spec:
            raise LessonrunError(f"{lesson.path}: the sandbox can only run lessonrun's own Python.")
        return _sandboxed(lesson, libraries)
    environment = {"PYTHONHASHSEED": "0", **os.environ, limits.HEADLESS: "1"}
    # With an inherited backend such as Agg, plots vanish without a word.
    environment.pop("MPLBACKEND", None)
    # Under pytest, ipykernel would stop capturing the output of subprocesses.
    environment.pop("PYTEST_CURRENT_TEST", None)
    if spec is None:
        environment["PATH"] = _path(environment.get("PATH", os.defpath))
    if libraries is not None and "PYTHONPATH" in environment:
        entries = environment["PYTHONPATH"].split(os.pathsep)
        libraries = libraries if all(Path(entry).is_absolute() for entry in entries) else None
    return Launch(spec, str(lesson.path.resolve().parent), environment, libraries)


def _sandboxed(lesson: Lesson, libraries: tuple[str, ...] | None) -> Launch:
    if sys.platform != "linux" or not has_local_sockets():
        raise unavailable("it needs Linux, and a temporary folder with a short path")
    from lessonrun.runner.forked.sandbox import WORK

    notebook, *files = lesson.layout().items()
    folder = str(Path(WORK, notebook[1].parent))
    # The template gets this environment too: its memory is every kernel's to read.
    environment = {name: value for name, value in os.environ.items() if name.startswith(_HARMLESS)}
    environment = {"PYTHONHASHSEED": "0", **environment, limits.HEADLESS: "1"}
    environment |= {"PATH": _path("/usr/local/bin:/usr/bin:/bin"), "HOME": str(Path.home())}
    sandbox = {
        "files": {
            str(Path(WORK, place)): str(file)
            for file, place in files
            if not lesson.holds_keys(file)
        },
        "folder": folder,
        "hidden": [str(lesson.course), str(Path.cwd())],
        "seconds": limits.notebook_seconds(),
        "memory": int(limits.memory_mb() * limits.MB),
        "disk": int(limits.disk_mb() * limits.MB),
        "tasks": int(limits.tasks()),
    }
    return Launch(None, folder, environment, libraries, sandbox)


def unavailable(reason: str) -> LessonrunError:
    return LessonrunError(
        f"This system cannot provide the sandbox ({reason}), so nothing was run. "
        "If you trust the code, run it with your own rights: --no-sandbox."
    )


def _path(rest: str) -> str:
    """So that `!python` and `!pip` mean this environment's."""
    return os.pathsep.join([str(Path(sys.executable).parent), rest])
