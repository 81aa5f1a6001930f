"""Find lessons to work on, make the learner's copy, and open it in JupyterLab."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from lessonrun.authoring.starter import starter_course
from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson.load import load_lesson, load_lessons
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import is_notebook, read_notebook
from lessonrun.records.journal import Journal, work_folder
from lessonrun.submission.progress import Progress


def available() -> tuple[list[Lesson], dict[Path, LessonrunError]]:
    """Load the lessons of the course in this folder, or else the bundled ones.

    Also return the error for each notebook that could not be loaded.
    """
    own = Path("lessons")
    return load_lessons(
        [own if any(map(is_notebook, own.rglob("*"))) else starter_course() / "lessons"]
    )


def find(name: str) -> Lesson:
    """Load the lesson with this path, id or file name."""
    if Path(name).is_file():
        return load_lesson(Path(name))
    lessons, refused = available()
    for lesson in lessons:
        if name.removesuffix(".ipynb") in (lesson.id, lesson.path.stem):
            return lesson
    for path in (path for path in refused if path.stem == name):
        raise refused[path]
    raise LessonrunError(f"there is no lesson {name!r}. {suggest(name, (x.id for x in lessons))}")


def progress(lesson: Lesson, work: Path) -> str:
    """Describe in a few words how far the learner has got with a lesson."""
    place = _copy_path(lesson, work)
    entries = Journal(work_folder(place.parent, lesson.id)).read()
    if not entries:
        return "not started"
    return Progress(entries, lesson.questions, lesson.settings.counts).summary()


def working_copy(lesson: Lesson, work: Path, learner: str | None = None) -> Path:
    """Return the learner's copy, making it if need be. An existing one is kept, even if renamed."""
    from lessonrun.authoring.release import release
    from lessonrun.scoring.local import load_variant

    if lesson.settings.released:
        return lesson.path
    place = _copy_path(lesson, work)
    renamed = (path for path in sorted(place.parent.glob("*.ipynb")) if _is_copy(path, lesson))
    if not place.exists() and (found := next(renamed, None)):
        return found
    return release(
        load_variant(lesson.path, learner) if learner else lesson, work, keep_existing=True
    )


def open_in_lab(notebook: Path, work: Path, arguments: Sequence[str]) -> int:
    notebook, work = notebook.resolve(), work.resolve()
    root = work if notebook.is_relative_to(work) else notebook.parent
    lab = [sys.executable, "-m", "jupyterlab", str(notebook), f"--ServerApp.root_dir={root}"]
    if os.name == "posix":
        sys.stdout.flush()
        os.execv(lab[0], [*lab, *arguments])  # Lab takes over the terminal, and its Ctrl+C.
    return subprocess.call([*lab, *arguments])


def _copy_path(lesson: Lesson, work: Path) -> Path:
    if lesson.settings.released:
        return lesson.path
    return (work / lesson.layout()[lesson.path.resolve()]).with_suffix(".ipynb")


def _is_copy(path: Path, lesson: Lesson) -> bool:
    try:
        own = read_notebook(path)["metadata"].get("lessonrun")
    except LessonrunError:
        return False
    return isinstance(own, dict) and own.get("id") == lesson.id and "journal" not in own
