"""The functions of the public API."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError
from lessonrun.lesson import load
from lessonrun.lesson.answers import score_answers
from lessonrun.lesson.answers_file import read_answers
from lessonrun.lesson.model import Lesson
from lessonrun.records.cell import CellRecord
from lessonrun.records.result import Result

if TYPE_CHECKING:
    from lessonrun.runner.lesson_run import LessonRun

StrPath = str | PathLike[str]


def load_lesson(path: StrPath) -> Lesson:
    """Read a notebook, without running it. Raises `LessonrunError` if it is unusable."""
    return load.load_lesson(Path(path))


def run(
    lesson: Lesson | StrPath,
    *,
    out: StrPath | None = None,
    all_cells: bool = False,
    keep_going: bool = False,
    timeout: float | None = None,
) -> "LessonRun":
    """Execute a lesson. Its records are returned, and written under `out` if that is given.

    A cell's failure is an outcome, not an exception: look at `ok` and `failures`.
    """
    from lessonrun.runner.lesson_run import LessonRun, RunOptions
    from lessonrun.runner.pool import Watcher, run_lessons

    if timeout is not None and not timeout > 0:
        raise LessonrunError(f"timeout must be above 0 seconds, not {timeout}.")
    runs: list[LessonRun] = []
    options = RunOptions(None if out is None else Path(out), all_cells, keep_going, timeout)
    run_lessons([_loaded(lesson)], options, 1, Watcher(on_done=runs.append))
    return runs[0]


def score(
    lesson: Lesson | StrPath, answers: Iterable[Mapping[str, Any] | CellRecord] | StrPath
) -> list[Result]:
    """Score answers, or a file of them: a result for each, in order.

    Cell records among them are evidence for `requires`, and get no result.
    """
    lesson = _loaded(lesson)
    if isinstance(answers, str | PathLike):
        return score_answers(lesson, read_answers(Path(answers)))
    return score_answers(lesson, [answers] if isinstance(answers, Mapping) else answers)


def _loaded(lesson: Lesson | StrPath) -> Lesson:
    return lesson if isinstance(lesson, Lesson) else load_lesson(lesson)
