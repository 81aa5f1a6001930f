"""Where a lesson's code runs: with which files, in which kernel, and within which limits."""

import logging
import posixpath
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lessonrun import limits
from lessonrun.digests import code_digest, digest, file_digest
from lessonrun.files import copy_files
from lessonrun.lesson.model import Lesson
from lessonrun.runner.kernels import cold_start
from lessonrun.runner.kernels.launch import Launch, SandboxLimits, sandboxed, unconfined

if TYPE_CHECKING:
    from jupyter_client.kernelspec import KernelSpec

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    folder: str
    """The notebook's folder: its place in a copy of the course, or its path if `in_place`."""
    files: Mapping[str, Path]
    """By its place in that copy, each file that the code may read."""
    in_place: bool
    sandbox: bool
    hidden: tuple[str, ...]
    """Folders that the sandbox must not show."""
    kernel: tuple[str | None, str] | None
    """The name and language of the kernel, if it is not to be lessonrun's own Python."""
    libraries: tuple[str, ...] | None
    """What a warm kernel has imported. None for a cold one."""
    cell_seconds: float
    most: SandboxLimits
    second_tries: bool = True
    """Whether a step that times out or kills the kernel is tried again, alone."""
    shares_opening: bool = True
    hash_seed: str | None = None
    submitted: frozenset[str] = frozenset()
    """The places of the instructor's own `submit` files, which no learner's code may meet."""

    @classmethod
    def of(
        cls,
        lesson: Lesson,
        *,
        sandbox: bool,
        in_place: bool = False,
        cold: bool = False,
        timeout: float | None = None,
        hidden: Sequence[Path] = (),
    ) -> Self:
        """A fresh copy of the lesson's files for each kernel, unless it is `in_place`."""
        folder = lesson.path.resolve().parent
        is_special = lesson.names_a_kernel or not lesson.is_python
        reason = "--cold was given" if cold else cold_start.reason_for_cold(lesson.code, folder)
        _log.debug("%s: %s", lesson.id, f"a cold kernel, as {reason}" if reason else "warm kernels")
        return cls(
            folder=str(folder) if in_place else lesson.folder_in_copy,
            files={} if in_place else lesson.materials(),
            in_place=in_place,
            sandbox=sandbox,
            hidden=tuple(str(path.resolve()) for path in (lesson.course, *hidden)),
            kernel=(lesson.kernel_name, lesson.kernel_language) if is_special else None,
            libraries=None if reason else cold_start.libraries(lesson.code),
            cell_seconds=timeout or lesson.settings.timeout or limits.cell_seconds(),
            most=SandboxLimits.from_environment(),
            shares_opening=limits.shares_opening(),
            submitted=frozenset(_place(lesson.folder_in_copy, name) for name in lesson.submitted()),
        )

    @contextmanager
    def holding(self, files: Iterable[tuple[str, bytes]] | None) -> Iterator[Self]:
        """The same workspace with a learner's files, if given, in place of the instructor's."""
        if files is None:
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="lessonrun-") as scratch:
            held = dict(self.without_submitted().files)
            for number, (name, data) in enumerate(files):
                held[_place(self.folder, name)] = file = Path(scratch, str(number))
                file.write_bytes(data)
            yield replace(self, files=held)

    def without_submitted(self) -> Self:
        files = {place: file for place, file in self.files.items() if place not in self.submitted}
        return replace(self, files=files)

    def path_of(self, place: str, launch: Launch) -> str:
        """Return where a kernel finds a file of the copy."""
        return posixpath.normpath(Path(launch.cwd, posixpath.relpath(place, self.folder)))

    def digest(self) -> str:
        """A digest of all that can change a step's outcome, besides the steps."""
        contents = {place: file_digest(file) for place, file in self.files.items()}
        is_python = self.kernel and "python" in self.kernel[1]
        spec = self.kernel_spec() if is_python and not self.sandbox else None
        limited_by = float(self.cell_seconds), self.most, self.sandbox
        return digest(code_digest(), self.folder, contents, limited_by, spec and spec.argv)

    def kernel_spec(self) -> "KernelSpec | None":
        """The installed kernel that the lesson asks for. None for lessonrun's own Python."""
        if self.kernel is None:
            return None
        # jupyter_client is slow to import, and the template can be starting meanwhile.
        from lessonrun.runner.kernels.kernelspec import choose_kernel

        return choose_kernel(*self.kernel)

    def kernel_warning(self) -> str | None:
        """A warning if the code will not run in the Python kernel that the lesson names."""
        if self.kernel is None or "python" not in self.kernel[1]:
            return None
        names = f"The lesson names the kernel {self.kernel[0]!r}"
        if self.kernel_spec() is None:
            return f"{names}, which is not installed, so its code runs in lessonrun's own Python."
        if self.sandbox:
            return (
                f"{names}, but the sandbox can only run lessonrun's own Python. Install the "
                "lesson's libraries there, or use --no-sandbox if you trust the code."
            )
        return None

    def launch(self, code: str = "", root: Path = Path()) -> Launch:
        """How to start a kernel for `code`. Outside the sandbox, the copy must be under `root`."""
        libraries = None if cold_start.needs_cold_kernel(code) else self.libraries
        if self.sandbox:
            return sandboxed(libraries, self.folder, self.files, self.hidden, self.most)
        launch = unconfined(libraries, root / self.folder, self.kernel_spec())
        if self.hash_seed is None and self.in_place:
            return launch
        # Grades must not depend on the seed that a shell, or Dask, happens to have set.
        environment = launch.environment | {"PYTHONHASHSEED": self.hash_seed or "0"}
        libraries = None if self.hash_seed else launch.libraries
        return replace(launch, environment=environment, libraries=libraries)

    @contextmanager
    def fresh_launch(self, code: str = "") -> Iterator[Launch]:
        """A launch whose files no earlier kernel has changed."""
        if self.sandbox or self.in_place:
            yield self.launch(code)
            return
        with tempfile.TemporaryDirectory(prefix="lessonrun-", ignore_cleanup_errors=True) as name:
            root = Path(name, "course")
            self.copy_to(root)
            yield self.launch(code, root)

    def copy_to(self, root: Path) -> None:
        copy_files(self.files, root)
        (root / self.folder).mkdir(parents=True, exist_ok=True)


def _place(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))
