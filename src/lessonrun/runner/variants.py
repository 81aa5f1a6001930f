"""Load one learner's variant of a lesson, running it if its keys come from its output."""

from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson
from lessonrun.runner.outcome import RunOptions, first_failure


def load_variant(path: Path, learner: str | None) -> Lesson:
    lesson = load_lesson(path, learner)
    # The reference records hold the common variant's output, and no learner's.
    if not (lesson.variant and lesson.settings.learner and lesson.sources):
        return lesson
    from lessonrun.runner.pool import run_lesson

    run = run_lesson(lesson, RunOptions())
    if not run.ok:
        cause = first_failure(run)
        raise LessonrunError(f"{path}: the variant for {learner!r} does not run: {cause}")
    return load_lesson(path, learner, run.records)
