"""Notice when a lesson, or a file that it lists, is saved."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.finding import find_notebooks
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson

# Polling costs a few `stat` calls, and works on network drives and in containers too.
_POLL_SECONDS = 0.2

_State = dict[Path, dict[Path, bytes]]


def changed_lessons(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield all the notebooks, and then, without end, each batch that has changed."""
    checked = latest = _state(paths)
    yield list(checked)
    while True:
        time.sleep(_POLL_SECONDS)
        with suppress(LessonrunError, OSError):  # An editor may be halfway through a save.
            previous, latest = latest, _state(paths)
            changed = [path for path in latest if latest[path] != checked.get(path)]
            if changed and latest == previous:
                checked = latest
                yield changed


def _state(paths: Sequence[Path]) -> _State:
    return {
        path: {path: _hash_file(path)} | _hash_listed_files(path) for path in find_notebooks(paths)
    }


def _hash_listed_files(notebook: Path) -> dict[Path, bytes]:
    with suppress(LessonrunError, OSError):
        lesson = _lesson(notebook, _hash_file(notebook))
        _, *files = *lesson.layout(), *lesson.grading_files()
        return {file: _hash_file(file) for file in files}
    return {}


@lru_cache(maxsize=1024)
def _lesson(path: Path, content_hash: bytes) -> Lesson:
    return load_lesson(path)


def _hash_file(path: Path) -> bytes:
    """Hash a file's content, so that a lesson which rewrites it unchanged is not checked again."""
    status = path.stat()
    return _digest(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=65_536)
def _digest(path: Path, modified: int, size: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
