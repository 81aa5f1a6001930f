"""What runs inside the learner's kernel."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError
from lessonrun.limits import HEADLESS

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from lessonrun.learner.extension import Extension

_extension: "Extension | None" = None


def load(shell: "InteractiveShell") -> None:
    global _extension
    if os.environ.get(HEADLESS):
        shell.register_magic_function(lambda line: None, "line", "hand_in")
        return
    from lessonrun.learner.extension import Extension

    _extension = _extension or Extension(shell)
    _extension.show_status()


def answer(question: str, /, value: Any = None, **fields: Any) -> None:
    """Submit an answer from code, and print the feedback. For where forms cannot run.

    Give the value alone, as in `answer("price", 12.5)`, or the answer's fields by name.
    """
    if os.environ.get(HEADLESS):
        return
    from lessonrun.learner.by_code import submit

    submit(_loaded().book, question, value, fields)


def hand_in() -> Path | None:
    """Write the notebook, as last saved, with your answers inside it. Returns that file.

    Your code is also tried from the top in a new kernel, and any trouble is printed.
    """
    if os.environ.get(HEADLESS):
        return None
    from lessonrun.learner import handing_in
    from lessonrun.learner.panels import refresh

    book = _loaded().book
    with book.lock:
        path, warnings = handing_in.hand_in(book)
    refresh(book)
    for warning in warnings:
        print(f"Warning: {warning}")
    if warnings:
        print(f"{path.name} is written, and you can hand it in as it is.")
    return path


def _loaded() -> "Extension":
    if _extension is None:
        raise LessonrunError("Run %load_ext lessonrun in the lesson's notebook first.")
    return _extension
