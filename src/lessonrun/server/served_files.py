"""Keep the files that learners get with a lesson, as they were when it was searched for leaks."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lessonrun.digests import file_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.lesson.files import relative
from lessonrun.lesson.model import Lesson

_FOLDER = ".served"
_NEVER_SERVED = ("links.csv", ".sqlite", ".sqlite-wal", "grades.csv", "course.csv", "notes.csv")


class ServedFile(NamedTuple):
    name: str
    """Its path from the notebook's folder."""
    digest: str
    path: Path


class ServedFiles:
    def __init__(self, lesson: Lesson, out: Path) -> None:
        self._folder, self._root = lesson.path.resolve().parent, lesson.root
        named = {
            *(one for found in lesson.files().values() for one in found),
            *lesson.submitted().values(),
        }
        self.listed: dict[str, ServedFile] = {}
        for file, place in list(lesson.layout().items())[1:]:
            if file.is_relative_to(out.resolve()) and file.name.endswith(_NEVER_SERVED):
                raise LessonrunError(
                    f"{lesson.path}: its files include {file}, which is the server's own."
                )
            if file in named:
                data = lesson.released_bytes(file)
                kept = out / _FOLDER / hashlib.sha256(data).hexdigest()
                if not kept.exists():
                    write_atomic(kept, data)
                self.listed[place.as_posix()] = ServedFile(
                    relative(file, self._folder), kept.name, kept
                )

    def of(self, keyless: Lesson) -> dict[str, ServedFile]:
        """Return a copy's files by path. Its pictures are those that its own variant shows."""
        private = set(keyless.grading_files())
        found = filter(None, map(keyless.pictures.file, keyless.released_pictures()))
        pictures = {
            file.relative_to(self._root).as_posix(): ServedFile(
                relative(file, self._folder), file_digest(file), file
            )
            for file in found
            if file.is_relative_to(self._root) and file not in private
        }
        return pictures | self.listed


def remove_others(out: Path, wanted: Iterable[ServedFiles]) -> None:
    kept = {file.path for one in wanted for file in one.listed.values()}
    for path in set((out / _FOLDER).glob("*")) - kept:
        path.unlink(missing_ok=True)
