"""Write a small lesson to start from."""

from importlib.resources import files
from pathlib import Path

from lessonrun.authoring.check.lessons import check_lessons
from lessonrun.errors import LessonrunError
from lessonrun.lesson import text_notebook
from lessonrun.lesson.ids import require_safe
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import reference_folder
from lessonrun.lesson.notebook import new_notebook, write_notebook
from lessonrun.runner.pool import Watcher


def new_lesson(name: str) -> Path:
    """Write the lesson and its reference records. In a course, a bare name goes in `lessons`."""
    path = Path(name)
    if path.suffix.lower() not in (".ipynb", *text_notebook.SUFFIXES):
        path = Path(f"{name}.ipynb")
    if len(path.parts) == 1 and Path("lessons").is_dir():
        path = "lessons" / path
    try:
        lesson_id = require_safe("-".join(path.stem.split()))
    except ValueError as error:
        raise LessonrunError(f"{name}: {error}") from error
    for taken in (path, reference_folder(path, lesson_id).path):
        if taken.exists():
            raise LessonrunError(f"{taken}: exists already. Choose another name.")
    template = (files(__package__) / "templates" / "lesson.md").read_text(encoding="utf-8")
    title = path.stem.replace("-", " ").replace("_", " ")
    text = template.replace("TITLE", title[0].upper() + title[1:])
    notebook = new_notebook(text_notebook.parse(text, ".md")["cells"], id=lesson_id)
    write_notebook(
        path, notebook | {"metadata": notebook["metadata"] | text_notebook.KEEP_SETTINGS}
    )
    check_lessons([load_lesson(path)], lambda report: None, Watcher(), update=True)
    return path
