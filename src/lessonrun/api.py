"""The functions of the public API."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Lesson
from lessonrun.records.cell import CellRecord
from lessonrun.records.result import Result
from lessonrun.scoring.local import load_variant
from lessonrun.scoring.standalone import score_entries, score_file

if TYPE_CHECKING:
    from lessonrun.runner.outcome import LessonRun

StrPath = str | PathLike[str]


def load_lesson(path: StrPath, *, learner: str | None = None) -> Lesson:
    """Read a notebook. Raises `LessonrunError` if it is unusable.

    It is run only to make a `learner`'s variant whose keys come from the lesson's output.
    """
    return load_variant(Path(path), learner)


def run(
    lesson: Lesson | StrPath,
    *,
    out: StrPath | None = None,
    all_cells: bool = False,
    keep_going: bool = False,
    timeout: float | None = None,
    cold: bool = False,
    sandbox: bool = False,
) -> "LessonRun":
    """Execute a lesson. Its records are returned, and written under `out` if that is given.

    A cell's failure is an outcome, not an exception: look at `ok` and `failures`.
    """
    from lessonrun.runner.outcome import RunOptions
    from lessonrun.runner.pool import run_lesson

    if timeout is not None and not timeout > 0:
        raise LessonrunError(f"timeout must be above 0 seconds, not {timeout}.")
    options = RunOptions(
        None if out is None else Path(out), all_cells, keep_going, timeout, cold, sandbox
    )
    return run_lesson(_loaded(lesson), options)


def score(
    lesson: Lesson | StrPath,
    answers: Iterable[Mapping[str, Any] | CellRecord] | StrPath,
    *,
    sandbox: bool = True,
) -> list[Result]:
    """Score answers, or a file of them: a result for each, in order.

    For a hand-in, the last result for each question is the one that `lessonrun grade` gives.
    Cell records among them are evidence for `requires`, and get no result. The answer to a code
    question is executed in the sandbox, or with `sandbox=False` with this process's rights.
    """
    if isinstance(answers, str | PathLike):
        return list(score_file(_loaded(lesson), Path(answers), sandbox=sandbox).results)
    entries = [answers] if isinstance(answers, Mapping) else answers
    return list(score_entries(_loaded(lesson), entries, sandbox=sandbox).results)


def _loaded(lesson: Lesson | StrPath) -> Lesson:
    return lesson if isinstance(lesson, Lesson) else load_lesson(lesson)
