"""Run several lessons at once."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.runner.kernels.launch import Launch
from lessonrun.runner.outcome import LessonRun, RunOptions
from lessonrun.runner.turns import work_as_batch
from lessonrun.runner.workspace import Workspace


def _raise(path: Path, error: LessonrunError) -> None:
    raise error


@dataclass(frozen=True)
class Watcher:
    """Callbacks that report progress. Only `on_cell` is called from other threads."""

    on_done: Callable[[LessonRun], None] = lambda run: None
    on_cell: Callable[[Lesson, Cell], None] = lambda lesson, cell: None
    on_refused: Callable[[Path, LessonrunError], None] = _raise


def default_jobs() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_lesson(lesson: Lesson, options: RunOptions) -> LessonRun:
    runs: list[LessonRun] = []
    run_lessons([lesson], options, 1, Watcher(on_done=runs.append))
    return runs[0]


def run_lessons(
    lessons: Sequence[Lesson], options: RunOptions, workers: int | None, watcher: Watcher
) -> None:
    """Run the lessons, and hand over each run as it ends, keeping none.

    The work is in the kernels, so a thread for each is enough. On Ctrl+C every lesson is stopped,
    recorded and handed over before the KeyboardInterrupt goes on.
    """
    jobs = []
    for lesson in lessons:
        try:
            launch = _launch(lesson, options)
            if launch.is_forked and lesson is lessons[0]:
                launch.template_address()
            # Imported only now, so that the template's imports and nbclient's overlap.
            from lessonrun.runner.job import LessonJob

            jobs.append(LessonJob(lesson, options, launch, watcher.on_cell))
        except LessonrunError as error:
            watcher.on_refused(lesson.path, error)
    if jobs:
        from lessonrun.runner.kernels.kernel import require_sandbox

        require_sandbox(jobs[0].launch)
    # All are cleared first, so that however this ends, no old record is left to pass for new.
    for job in jobs:
        job.clear_old_records()
    stop = threading.Event()
    with ThreadPoolExecutor(workers or default_jobs(), "lessonrun", work_as_batch) as threads:
        unreported = set()
        try:
            while jobs:
                unreported.add(threads.submit(jobs.pop(0).run, stop))
            for future in as_completed(unreported):
                unreported.remove(future)
                watcher.on_done(future.result())
        except KeyboardInterrupt:
            stop.set()
            for future in as_completed(unreported):
                watcher.on_done(future.result())
            raise
        finally:
            stop.set()


def _launch(lesson: Lesson, options: RunOptions) -> Launch:
    sandbox = options.sandbox
    workspace = Workspace.of(lesson, sandbox=sandbox, in_place=not sandbox, cold=options.cold)
    try:
        spec = workspace.kernel_spec()
    except LessonrunError as error:
        raise LessonrunError(f"{lesson.path}: {error}") from error
    if sandbox and spec:
        raise LessonrunError(f"{lesson.path}: the sandbox can only run lessonrun's own Python.")
    return workspace.launch()
