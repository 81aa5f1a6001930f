"""Score on this machine with no gradebook, as `score`, `check`, `release` and a hand-in do."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import Broken
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.workers import LocalWorkers
from lessonrun.runner.workspace import Workspace
from lessonrun.scoring.answer_key import variant_with_keys
from lessonrun.scoring.steps import solution_steps

_MISSING = ("FileNotFoundError", "ModuleNotFoundError", "OSError", "OperationalError")

_log = logging.getLogger(__name__)


class LocalExecutor:
    """Executes a lesson's plans, each only once. It starts nothing until it is given one."""

    def __init__(
        self, lesson: Lesson, *, sandbox: bool, timeout: float | None = None, cold: bool = False
    ) -> None:
        self._lesson, self._sandbox, self._timeout, self._cold = lesson, sandbox, timeout, cold
        self._known: dict[Plan, Observations] = {}

    def __call__(self, plan: Plan) -> Observations:
        workers = self._workers
        if plan not in self._known:
            self._known[plan] = workers.execute(plan)
        return self._known[plan]

    def close(self) -> None:
        """End the processes that it keeps. They also end when it is collected."""
        if "_workers" in vars(self):
            self._workers.stop()

    @property
    def workspace(self) -> Workspace:
        return self._workers.workspace

    @cached_property
    def _workers(self) -> LocalWorkers:
        """Work in a copy of the lesson's files; or, with no sandbox, in place if it needs to."""
        lesson = self._lesson
        copy = Workspace.of(lesson, sandbox=self._sandbox, timeout=self._timeout, cold=self._cold)
        if warning := copy.kernel_warning():
            _log.warning(warning)
        if self._sandbox or lesson.settings.released or lesson.settings.submit:
            return LocalWorkers(copy)
        plan = Plan(solution_steps(lesson, lesson.sources if lesson.settings.learner else ()))
        solved = (workers := LocalWorkers(copy)).execute(plan)
        if not any(str(outcome.error).startswith(_MISSING) for _, outcome in solved.cells()):
            self._known[plan] = solved
            return workers
        _log.info(
            "%s: running in its own folder, as it reads files that it does not list", lesson.id
        )
        folder = str(lesson.path.resolve().parent)
        return LocalWorkers(replace(copy, in_place=True, folder=folder, files={}))


def load_variant(path: Path, learner: str | None) -> Lesson:
    """Read a lesson as `learner` has it, running it if its keys come from its output."""
    lesson = load_lesson(path, learner)
    if not (lesson.variant and lesson.settings.learner and lesson.sources):
        return lesson
    execute = LocalExecutor(lesson, sandbox=False)
    expected = {cell.name for cell in lesson.cells if "raises-exception" in cell.tags}
    try:
        for step, outcome in execute(Plan(solution_steps(lesson, lesson.sources))).cells():
            if outcome.error and step.name not in expected:
                raise Broken(f"{step.name}: {outcome.error}")
    except Broken as error:
        raise LessonrunError(
            f"{path}: the variant for {learner!r} does not run: {error}"
        ) from error
    return variant_with_keys(lesson, learner, execute)
