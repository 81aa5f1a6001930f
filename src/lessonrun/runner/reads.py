"""Find out which files a lesson reads."""

import os
from importlib.util import source_from_cache
from pathlib import Path

from lessonrun.probe import process
from lessonrun.runner.kernels.kernel import Kernel

_LOG = "reads.log"
_OWN_PACKAGE = Path(__file__).resolve().parents[1]


def watch_reads(kernel: Kernel, course: Path) -> None:
    """Have the kernel log each file that it reads, apart from Python's own and the system's."""
    kernel.call(process.log_reads, str(kernel.scratch / _LOG), str(course).rstrip(os.sep) + os.sep)


def files_read(kernel: Kernel) -> frozenset[Path]:
    """Return the files that were read before they were written."""
    log = kernel.scratch / _LOG
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    paths = {_source_of(Path(line).resolve()) for line in lines}
    return frozenset(path for path in paths if path.is_file())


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
