"""Choose the outputs that a page may show: none that a solution had a hand in."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lessonrun.lesson.files import starter_of
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import changed_by, imported_modules, names_in
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.capture import Output
from lessonrun.runner.outcome import LessonRun, RunOptions
from lessonrun.runner.pool import run_lesson

OPTIONS = RunOptions(all_cells=True, watch_reads=True, keep_outputs=True)
_LEAST_SECONDS = 5


def public_outputs(solved: LessonRun) -> dict[str, tuple[Output, ...]]:
    """By cell, what it gives when the lesson is run as learners get it, without its solutions.

    So nothing can be given away, however a solution reaches a later cell. Output that only shows
    what an unfinished lesson does is left out too.
    """
    lesson = solved.lesson
    with_solutions = {cell.name for cell in lesson.cells if _has_solution(cell.source)}
    if not (with_solutions or lesson.settings.submit or lesson.settings.grading_files):
        return solved.outputs
    unsolved, dependent = _run_unsolved(solved), set(_seeming_to_depend(lesson))
    return {
        name: outputs
        for name, outputs in unsolved.outputs.items()
        if name not in with_solutions
        and unsolved.records[name].ran
        and (outputs == solved.outputs.get(name) or name not in dependent)
    }


def _run_unsolved(solved: LessonRun) -> LessonRun:
    """Run it in a copy, where no file that a solution has written is lying about."""
    lesson = solved.lesson
    cells = tuple(
        cell if cell.is_question else replace(cell, source=strip_solutions(cell.source).source)
        for cell in lesson.cells
    )
    layout = lesson.layout()
    place = layout.pop(lesson.path.resolve())
    root, submitted = lesson.root, lesson.submitted().values()
    unlisted = solved.files_read - {*lesson.grading_files(), lesson.path.resolve(), *layout}
    # Starter code may loop for ever, and should not be waited for much longer than the solution.
    longest = max((one.duration_ms / 1000 for one in solved.records.values()), default=0)
    options = replace(OPTIONS, keep_going=True, timeout=_LEAST_SECONDS + 3 * longest)
    with tempfile.TemporaryDirectory(prefix="lessonrun-", ignore_cleanup_errors=True) as scratch:
        for file, within in (layout | {file: file.relative_to(root) for file in unlisted}).items():
            (copy := Path(scratch, within)).parent.mkdir(parents=True, exist_ok=True)
            if file in submitted:
                copy.write_bytes(starter_of(file))
            else:
                shutil.copy(file, copy)
        Path(scratch, place).parent.mkdir(parents=True, exist_ok=True)
        return run_lesson(replace(lesson, path=Path(scratch, place), cells=cells), options)


def _seeming_to_depend(lesson: Lesson) -> Iterator[str]:
    """The cells that use a name which a solution, or another such cell, defines or changes."""
    modules = {part.removesuffix(".py") for name in lesson.submitted() for part in name.split("/")}
    touched: set[str] = set()
    for cell in (cell for cell in lesson.cells if not cell.is_question):
        names = names_in(cell.source)
        is_imported = modules.intersection(imported_modules(cell.source))
        if is_imported or _has_solution(cell.source) or touched & names.read:
            touched |= changed_by(cell.source) | (names.imported if is_imported else set())
            yield cell.name
        touched |= {name for name, reads in names.read_by.items() if touched & reads}


def _has_solution(source: str) -> bool:
    return not source.lstrip().startswith("%%question") and bool(strip_solutions(source).removed)
