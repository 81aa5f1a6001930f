"""Find lessons to work on, make the learner's copy, and open it in JupyterLab."""

import os
import subprocess
import sys
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from lessonrun.authoring.starter import starter_course
from lessonrun.authoring.update import Update, find_copy
from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson.finding import is_notebook
from lessonrun.lesson.load import load_lesson, load_lessons
from lessonrun.lesson.model import Lesson
from lessonrun.limits import COURSE_LESSONS
from lessonrun.records.journal import journal_for
from lessonrun.submission.copies import read_copy
from lessonrun.submission.progress import Progress
from lessonrun.submission.standing import standings, summary


def available() -> tuple[list[Lesson], dict[Path, LessonrunError]]:
    """Load the lessons of the course in this folder, or else the bundled ones.

    Also return the error for each notebook that could not be loaded.
    """
    return load_lessons([lessons_folder()])


def lessons_folder() -> Path:
    own = Path("lessons")
    return own if any(map(is_notebook, own.rglob("*"))) else starter_course() / "lessons"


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
    place = copy_path(lesson, work)
    entries = journal_for(place, lesson.id, _settings(lesson, place).get("journal") or ()).read()
    if not entries:
        return "not started"
    return summary(standings(Progress(entries, lesson.questions, lesson.settings.counts)))


def copy_path(lesson: Lesson, work: Path) -> Path:
    return lesson.path if lesson.settings.released else find_copy(lesson, work)


def update_copy(
    lesson: Lesson, work: Path, learner: str | None = None, allow: Container[str] = ()
) -> Update:
    """Make the learner's copy, or bring the lesson's changes into the one that they have."""
    from lessonrun.authoring.release import prepare
    from lessonrun.scoring.local import load_variant

    learner = learner or _settings(lesson, find_copy(lesson, work)).get("learner")
    update = prepare(load_variant(lesson.path, learner) if learner else lesson, work, allow)
    update.write()
    return update


def open_in_lab(
    notebook: Path, work: Path, arguments: Sequence[str], *, lists_course: bool = True
) -> int:
    notebook, work = notebook.resolve(), work.resolve()
    root = work if notebook.is_relative_to(work) else notebook.parent
    lab = [sys.executable, "-m", "jupyterlab", str(notebook), f"--ServerApp.root_dir={root}"]
    if root == work and lists_course:
        os.environ[COURSE_LESSONS] = str(lessons_folder().resolve())
    if os.name == "posix":
        sys.stdout.flush()
        os.execv(lab[0], [*lab, *arguments])  # Lab takes over the terminal, and its Ctrl+C.
    return subprocess.call([*lab, *arguments])


def _settings(lesson: Lesson, copy: Path) -> dict[str, Any]:
    notebook = read_copy(copy, lesson.id)
    return dict(notebook["metadata"]["lessonrun"]) if notebook else {}
