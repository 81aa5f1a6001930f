"""Find a learner's copy of a lesson, which they may have renamed or moved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import files_under
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook
from lessonrun.records.journal import journal_for
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.read import from_notebook


def copy_at(place: Path, lesson_id: str) -> Path:
    """Return the copy that belongs at a place, under the name that it has now."""
    return place if place.exists() else next(copies_in(place.parent, lesson_id), place)


def copies_in(folder: Path, lesson_id: str) -> Iterator[Path]:
    """Yield a lesson's copies in a folder: the newest first, and separate hand-in files last."""
    paths = sorted(
        filter(Path.is_file, folder.glob("*.ipynb")),
        key=lambda path: (path.stem.endswith(HAND_IN_SUFFIX), -path.stat().st_mtime),
    )
    return (path for path in paths if read_copy(path, lesson_id))


def moved_copy(place: Path, lesson_id: str, out: Path) -> Path | None:
    """Return the copy that was worked on at `place`, if it is now in another folder under `out`."""
    left = {entry.id for entry in journal_for(place, lesson_id, ()).read()}
    for folder in sorted({path.parent for path in files_under(out)} if left else ()):
        for path in copies_in(folder, lesson_id):
            with suppress(LessonrunError):
                carried = from_notebook(read_notebook(path), path).actions or ()
                if any(one.entry and one.entry.id in left for one in carried):
                    return path
    return None


def read_copy(path: Path, lesson_id: str) -> Notebook | None:
    """Return the notebook at a path, if it is a learner's copy of this lesson."""
    with suppress(LessonrunError):
        notebook = read_notebook(path)
        own = as_mapping(notebook["metadata"].get("lessonrun"))
        return notebook if own.get("id") == lesson_id and own.get("released") else None
    return None
