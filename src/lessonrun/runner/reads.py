"""Find out which files a lesson uses."""

import os
from collections import defaultdict
from importlib.util import source_from_cache
from pathlib import Path

from lessonrun.probe import process
from lessonrun.runner.kernels.kernel import Kernel
from lessonrun.runner.outcome import FilesUsed

_LOG = "reads.log"
_OWN_PACKAGE = Path(__file__).resolve().parents[1]


def watch_files(kernel: Kernel, course: Path) -> None:
    """Have the kernel log each file that it uses, apart from Python's own and the system's."""
    kernel.call(process.log_files, str(kernel.scratch / _LOG), str(course).rstrip(os.sep) + os.sep)


def files_used(kernel: Kernel) -> FilesUsed:
    log, found = kernel.scratch / _LOG, defaultdict(set)
    for line in log.read_text(encoding="utf-8").splitlines() if log.exists() else []:
        use, _, path = line.partition(" ")
        found[use].add(real := Path(os.path.realpath(path)))
        if str(real) != path and use != "written":  # It leads through a link, which may be moved.
            found["seen"].add(_source_of(Path(path)))
    read = frozenset(filter(Path.is_file, map(_source_of, found["read"])))
    uses = ("written", "listed", "seen", "searched")
    return FilesUsed(read, *(frozenset(found[use]) for use in uses))


def _source_of(path: Path) -> Path:
    try:
        return Path(source_from_cache(path))
    except ValueError:
        return path


def is_material(path: Path, course: Path) -> bool:
    """Whether a file is the course's, and no library or hidden file."""
    if not path.is_relative_to(course) or path.is_relative_to(_OWN_PACKAGE):
        return False
    parts = path.relative_to(course).parts
    return "site-packages" not in parts and not any(part.startswith(".") for part in parts)
