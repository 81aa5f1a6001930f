"""Check that a lesson works for learners who draw other values than its author."""

from collections.abc import Iterator

from lessonrun.authoring.check.questions import check_questions
from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import variant_of
from lessonrun.lesson.model import Lesson
from lessonrun.runner.outcome import RunOptions, first_failure
from lessonrun.runner.pool import run_lesson
from lessonrun.scoring.local import LocalExecutor

_RUN = 3
"""How many of the loaded variants are also run."""
_LOADED = 50
"""How many variants to load. That is quick, and finds a rare division by zero or equal options."""


def variant_problems(common: Lesson, options: RunOptions) -> Iterator[str]:
    """Try several learners' variants, and yield the problems of the first that has any."""
    for number in range(1, _LOADED + 1):
        learner = f"learner-{number}"
        try:
            lesson = variant_of(common, learner)
            problems = list(_problems(lesson, common, options)) if number <= _RUN else []
        except LessonrunError as error:
            yield f"With --learner {learner}: {error}"
            return
        if problems and lesson.variant:
            left = f", without {', '.join(sorted(lesson.undrawn))}" if lesson.undrawn else ""
            yield f"With --learner {learner}, who draws {lesson.variant.values}{left}:"
            yield from problems
            return


def _problems(lesson: Lesson, common: Lesson, options: RunOptions) -> Iterator[str]:
    run = run_lesson(
        lesson, RunOptions(timeout=options.timeout, cold=options.cold, kept_cases=True)
    )
    if not run.ok:
        yield first_failure(run)
        return
    lesson = variant_of(lesson, lesson.settings.learner, run.records)
    usual = {cell.name: cell.source for cell in common.cells}
    varied = {cell.name for cell in lesson.cells if cell.source != usual.get(cell.name)}
    # A code sample takes a kernel, so it is tried again only if its own question has changed.
    execute = LocalExecutor(lesson, sandbox=False, timeout=options.timeout, cold=options.cold)
    for case in check_questions(lesson, execute, sampled=varied):
        if case.outcome == "failed":
            yield f"{case.name}: {case.detail}"
