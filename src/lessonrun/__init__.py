"""Run, check and score interactive Jupyter notebook lessons.

The names in `__all__` are the public API. They load on first use, so that the command line and
`%load_ext lessonrun` start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

    from lessonrun.api import load_lesson, run, score
    from lessonrun.learner import answer, hand_in
    from lessonrun.lesson.model import Lesson
    from lessonrun.questions.marks import Mark, Unreadable
    from lessonrun.questions.spec import Spec
    from lessonrun.records.cell import CellRecord
    from lessonrun.records.result import Feedback, Result
    from lessonrun.runner.outcome import LessonRun

__all__ = [
    "CellRecord",
    "Feedback",
    "Lesson",
    "LessonRun",
    "LessonrunError",
    "Mark",
    "Result",
    "Spec",
    "Unreadable",
    "answer",
    "hand_in",
    "load_lesson",
    "run",
    "score",
]

_HOMES = {
    "CellRecord": "records.cell",
    "Feedback": "records.result",
    "Lesson": "lesson.model",
    "LessonRun": "runner.outcome",
    "Mark": "questions.marks",
    "Result": "records.result",
    "Spec": "questions.spec",
    "Unreadable": "questions.marks",
    "answer": "learner",
    "hand_in": "learner",
    "load_lesson": "api",
    "run": "api",
    "score": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lessonrun' has no attribute {name!r}")
    return getattr(import_module(f"lessonrun.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from lessonrun.learner import load

    load(shell)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "lessonrun.learner.server"}]


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "learner/bundles/lab", "dest": "lessonrun"}]
