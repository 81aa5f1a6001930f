"""A learner at work: the journal behind the forms, in the Jupyter server and in the kernel."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError
from lessonrun.limits import HEADLESS

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from lessonrun.learner.kernel.extension import Extension

_extension: "Extension | None" = None


def load(shell: "InteractiveShell") -> None:
    if os.environ.get(HEADLESS):
        shell.register_magic_function(lambda line: None, "line", "hand_in")
    else:
        in_kernel(shell).show_status()


def in_kernel(shell: "InteractiveShell") -> "Extension":
    """The kernel's one extension. Our JupyterLab extension calls this to load it unseen."""
    global _extension
    from lessonrun.learner.kernel.extension import Extension

    _extension = _extension or Extension(shell)
    return _extension


def answer(question: str, /, value: Any = None, **fields: Any) -> None:
    """Submit an answer from code, and print the feedback. For where forms cannot run.

    Give the value alone, as in `answer("price", 12.5)`, or the answer's fields by name.
    """
    if os.environ.get(HEADLESS):
        return
    from lessonrun.learner.kernel.by_code import submit

    try:
        submit(_loaded().book, question, value, fields)
    finally:
        _loaded().refresh()


def hand_in() -> Path | None:
    """Put your answers inside the notebook, as last saved. Returns the file to hand in.

    In JupyterLab that is the notebook itself, and elsewhere `<notebook>-hand-in.ipynb`. Your code
    is also tried from the top in a new kernel, and any trouble is printed. A copy from a class
    server is sent there, and its receipt is printed.
    """
    if os.environ.get(HEADLESS):
        return None
    from lessonrun.learner.kernel.by_code import say_what_was_handed_in

    path, warnings = _loaded().write_hand_in()
    _loaded().refresh()
    for warning in warnings:
        print(f"Warning: {warning}")
    if not say_what_was_handed_in(_loaded().book) and warnings:
        print(f"{path.name} is written, and you can hand it in as it is.")
    return path


def _loaded() -> "Extension":
    if _extension is None:
        raise LessonrunError("Run %load_ext lessonrun in the lesson's notebook first.")
    return _extension
