"""Check lessons: run them, compare them with their references, and try their samples."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lessonrun.authoring.check.compare import differences
from lessonrun.authoring.check.questions import check_questions
from lessonrun.authoring.check.report import FILES, RUNS, VARIANTS, Case, Report, describe_failure
from lessonrun.authoring.check.variants import variant_problems
from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import load_lesson, with_scorer
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.records.capture import Captured
from lessonrun.records.store import RecordFolder
from lessonrun.runner.outcome import LessonRun, RunOptions
from lessonrun.runner.pool import Watcher, run_lessons
from lessonrun.scoring.local import LocalExecutor

_UPDATE = "If that is as it should be, run `lessonrun check --update`."


def check_lessons(
    lessons: Sequence[Lesson],
    on_report: Callable[[Report], None],
    watcher: Watcher,
    *,
    update: bool = False,
    timeout: float | None = None,
    cold: bool = False,
    jobs: int | None = None,
) -> None:
    """Check each lesson, and pass its report to `on_report`.

    With `update`, reference records that differ are rewritten.
    """
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as scratch:

        def report(run: LessonRun) -> None:
            fresh = RecordFolder(Path(scratch, run.lesson.id))
            on_report(_Check(run, fresh, update and run.ok, options).report())

        options = RunOptions(
            Path(scratch), timeout=timeout, cold=cold, watch_reads=True, kept_cases=True
        )
        run_lessons(lessons, options, jobs, replace(watcher, on_done=report))


@dataclass(frozen=True)
class _Check:
    run: LessonRun
    fresh: RecordFolder
    update: bool
    """Whether to rewrite the references. Never after a failed run, whose records would be poor."""
    options: RunOptions

    def report(self) -> Report:
        lesson = self.run.lesson
        cases = [
            self._check_run(),
            *map(self._check_checkpoint, lesson.checkpoints),
            self._check_files(),
        ]
        if any(case.updated for case in cases):
            # Its keys may come from the new records.
            lesson = with_scorer(load_lesson(lesson.path), lesson.scorer)
        execute = LocalExecutor(
            lesson, sandbox=False, timeout=self.options.timeout, cold=self.options.cold
        )
        cases += check_questions(lesson, execute)
        if lesson.variant and all(case.outcome != "failed" for case in cases):
            cases.append(Case.of(VARIANTS, list(variant_problems(lesson, self.options))))
        elif lesson.variant:
            cases.append(Case(VARIANTS, "skipped", "the common variant failed"))
        return Report(lesson.id, str(lesson.path), tuple(cases), self.run.seconds)

    def _check_run(self) -> Case:
        """Report the failures that belong to no checkpoint."""
        others = [r for r in self.run.failures if r.checkpoint_id not in self.run.records]
        problems = [f"{record.checkpoint_id}: {describe_failure(record)}" for record in others]
        return Case.of(RUNS, [*filter(None, [self.run.problem]), *problems])

    def _check_checkpoint(self, cell: Cell) -> Case:
        record, references = self.run.records[cell.name], self.run.lesson.reference
        seconds = record.duration_ms / 1000
        if record.status == "not-run":
            return Case(cell.name, "skipped", str(record.error).removeprefix("NotRun: "))
        if not record.ran:
            return Case(cell.name, "failed", describe_failure(record), seconds)
        try:
            reference = references.read(cell.name)
        except LessonrunError as error:
            return Case(cell.name, "failed", str(error), seconds)
        if reference is None:
            changes = [
                f"There is no reference record at {_relative_to_cwd(references.file(cell.name))}."
            ]
        else:
            changes = differences(self.run.lesson, cell, reference, record)
        if self.update and (changes or (reference and reference.code != record.code)):
            images = {name: (self.fresh.path / name).read_bytes() for name in record.images}
            references.write(Captured(record, images))
            detail = "\n".join(changes) if reference else "New reference record."
            return Case(cell.name, "passed", detail or "The code changed.", seconds, updated=True)
        return Case.of(cell.name, [*changes, _UPDATE] if changes else [], seconds)

    def _check_files(self) -> Case:
        lesson = self.run.lesson
        listed = lesson.files()
        problems = [
            f"metadata.lessonrun.files lists {pattern!r}, which matches no file."
            for pattern, found in listed.items()
            if not found
        ]
        folder = lesson.path.resolve().parent
        unlisted = self.run.files_read.difference(*listed.values(), [lesson.path.resolve()])
        problems += [
            f"The lesson reads {Path(os.path.relpath(path, folder)).as_posix()}, which is not "
            "listed in its metadata.lessonrun.files. Add it, so that it travels with the lesson."
            for path in sorted(unlisted)
        ]
        stale = [name for name in lesson.reference.ids() if name not in self.run.records]
        if not self.update:
            problems += [
                f"{name} has a reference, but is no checkpoint. {_UPDATE}" for name in stale
            ]
        elif stale:
            for name in stale:
                lesson.reference.remove(name)
            if not problems:
                return Case(FILES, "passed", f"Removed: {', '.join(stale)}.", updated=True)
        return Case.of(FILES, problems)


def _relative_to_cwd(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
