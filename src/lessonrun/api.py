"""The functions of the public API."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import Evidence
from lessonrun.records.cell import CellRecord
from lessonrun.records.result import Result
from lessonrun.runner.variants import load_variant
from lessonrun.scoring.answers import score_answers
from lessonrun.submission.answers_file import read_answers, released_to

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

    Cell records among them are evidence for `requires`, and get no result. The answer to a code
    question is executed in the sandbox, or with `sandbox=False` with this process's rights.
    """
    lesson = _loaded(lesson)
    if isinstance(answers, str | PathLike):
        is_common = lesson.variant and not lesson.settings.learner
        if is_common and (learner := released_to(Path(answers))):
            lesson = load_variant(lesson.path, learner)
        answers = read_answers(Path(answers))
    run_code = None
    if any(question.spec.kind == "code" for question in lesson.questions.values()):
        from lessonrun.runner.code_answers import CodeRunner
        from lessonrun.runner.outcome import RunOptions

        run_code = CodeRunner(lesson, RunOptions(sandbox=sandbox))
    entries = [answers] if isinstance(answers, Mapping) else answers
    return score_answers(lesson, entries, Evidence(run_code=run_code))


def _loaded(lesson: Lesson | StrPath) -> Lesson:
    return lesson if isinstance(lesson, Lesson) else load_lesson(lesson)
