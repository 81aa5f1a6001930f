"""Check lessons: run them, compare them with their references, and try their samples."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from lessonrun.authoring.check.compare import (
    VOLATILE_TAGS,
    differences,
    idle_masks,
    is_from_0_1,
    unchecked_differences,
)
from lessonrun.authoring.check.pictures import TOLERANCE, ChangedPicture, changed_pictures
from lessonrun.authoring.check.questions import check_questions
from lessonrun.authoring.check.report import (
    FILES,
    RUNS,
    SOURCE,
    VARIANTS,
    Case,
    Report,
    describe_failure,
)
from lessonrun.authoring.check.source import source_warnings
from lessonrun.authoring.check.variants import variant_problems
from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import load_lesson, with_scorer
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.records.capture import Captured
from lessonrun.records.cell import CellRecord
from lessonrun.records.store import RecordFolder
from lessonrun.runner.outcome import LessonRun, Mishap, RunOptions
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
    strict: bool = False,
    pictures: bool = False,
) -> None:
    """Check each lesson, and pass its report to `on_report`.

    With `update`, reference records that differ are rewritten.
    """
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as scratch:

        def report(run: LessonRun) -> None:
            fresh = RecordFolder(Path(scratch, run.lesson.id))
            found = _Check(run, fresh, update and run.ok, options, pictures).report()
            on_report(
                replace(found, cases=tuple(map(Case.strictly, found.cases))) if strict else found
            )

        options = RunOptions(
            Path(scratch), timeout=timeout, cold=cold, watch_reads=True, kept_cases=True
        )
        run_lessons(lessons, options, jobs, replace(watcher, on_done=report))


def case_names(lesson: Lesson) -> list[str]:
    """The cases that checking `lesson` will give."""
    names = [RUNS, *(cell.name for cell in lesson.cells if cell.checkpoint), FILES]
    names += [SOURCE] if source_warnings(lesson) else []
    return [*names, VARIANTS] if lesson.variant else names


@dataclass(frozen=True)
class _Check:
    run: LessonRun
    fresh: RecordFolder
    update: bool
    """Whether to rewrite the references. Never after a failed run, whose records would be poor."""
    options: RunOptions
    pictures: bool

    def report(self) -> Report:
        lesson = self.run.lesson
        cases = [
            self._check_run(),
            *map(self._check_checkpoint, lesson.checkpoints),
            self._check_files(),
        ]
        if warnings := source_warnings(lesson):
            cases.append(Case(SOURCE, "passed", warnings=tuple(warnings)))
        if any(case.updated for case in cases):
            # Its keys may come from the new records.
            lesson = with_scorer(load_lesson(lesson.path), lesson.scorer)
        execute = LocalExecutor(
            lesson, sandbox=False, timeout=self.options.timeout, cold=self.options.cold
        )
        with closing(execute):
            cases += map(self._unless_unreached, check_questions(lesson, execute))
        if lesson.variant and all(case.outcome != "failed" for case in cases):
            cases.append(Case.of(VARIANTS, list(variant_problems(lesson, self.options))))
        elif lesson.variant:
            cases.append(Case(VARIANTS, "skipped", "the common variant failed"))
        seconds, used = self.run.seconds, self.run.files_used
        return Report(lesson.id, str(lesson.path), tuple(cases), seconds, used)

    def _unless_unreached(self, case: Case) -> Case:
        """A code question below a cell that failed would only repeat that failure."""
        names = [cell.name for cell in self.run.lesson.cells]
        failed = {record.checkpoint_id for record in self.run.failures}
        above = [name for name in names[: names.index(case.name)] if name in failed]
        is_code = self.run.lesson.questions[case.name].spec.case_suite
        if case.outcome == "failed" and is_code and above:
            return Case(case.name, "skipped", f"{above[0]} failed")
        return case

    def _check_run(self) -> Case:
        """Report the failures that belong to no checkpoint."""
        others = [r for r in self.run.failures if r.checkpoint_id not in self.run.records]
        problems = [f"{record.checkpoint_id}: {describe_failure(record)}" for record in others]
        mishaps = [one for one in self.run.mishaps if one.cell not in self.run.records]
        case = Case.of(RUNS, [*filter(None, [self.run.problem]), *problems])
        return replace(case, warnings=tuple(f"{one.cell}: {_describe(one)}" for one in mishaps))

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
        mishaps = [one for one in self.run.mishaps if one.cell == cell.name]
        # What passed with release 0.1's reference still does.
        was_accepted = reference and reference.traceback and is_from_0_1(reference)
        for mishap in (one for one in mishaps if one.kind == "traceback" and not was_accepted):
            return Case(cell.name, "failed", _describe(mishap), seconds)
        warnings = [f"The mask {mask!r} matches nothing." for mask in idle_masks(cell, record)]
        case = self._compare(cell, record, reference)
        warnings += [*map(_describe, mishaps), *case.warnings]
        return replace(case, seconds=seconds, warnings=tuple(warnings))

    def _compare(self, cell: Cell, record: CellRecord, reference: CellRecord | None) -> Case:
        lesson, references = self.run.lesson, self.run.lesson.reference
        pictures, unchecked = tuple(self._changed_pictures(cell, record, reference)), []
        if reference is None:
            path = _relative_to_cwd(references.file(cell.name))
            changes, renewal = [f"There is no reference record at {path}."], "New reference record."
        else:
            changes = differences(lesson, cell, reference, record)
            changes += [f"{picture.name} {picture.change}" for picture in pictures]
            unchecked = [] if changes else unchecked_differences(lesson, cell, reference, record)
            renewal = "\n".join(changes) or "The code changed." * (reference.code != record.code)
            if is_from_0_1(reference) and (record.html or record.markdown) and not record.traceback:
                renewal = renewal or "What it displays is compared from now on."
        if self.update and renewal:
            images = {name: (self.fresh.path / name).read_bytes() for name in record.images}
            references.write(Captured(record, images))
            return Case(cell.name, "passed", renewal, updated=True)
        update = _UPDATE.replace("--update", "--pictures --update") if pictures else _UPDATE
        return replace(
            Case.of(cell.name, [*changes, update] if changes else []),
            warnings=("\n".join([*unchecked, _UPDATE]),) if unchecked else (),
            pictures=pictures,
        )

    def _changed_pictures(
        self, cell: Cell, record: CellRecord, reference: CellRecord | None
    ) -> Iterator[ChangedPicture]:
        if self.pictures and reference and not cell.tags & VOLATILE_TAGS:
            lesson = self.run.lesson
            given = (
                cell.comparison.picture_tolerance,
                lesson.settings.picture_tolerance,
                TOLERANCE,
            )
            yield from changed_pictures(
                [lesson.reference.path / name for name in reference.images],
                [self.fresh.path / name for name in record.images],
                next(one for one in given if one is not None),
            )

    def _check_files(self) -> Case:
        lesson = self.run.lesson
        problems = [f"metadata.lessonrun.{problem}" for problem in lesson.unmatched_globs()]
        folder = lesson.path.resolve().parent
        unlisted = self.run.files_read.difference(
            *lesson.files().values(), lesson.materials().values()
        )
        unlisted -= {lesson.path.resolve()}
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


def _describe(mishap: Mishap) -> str:
    if mishap.kind == "no-exception":
        return "The tag 'raises-exception' has no effect, since the cell raises none."
    if_meant = "If that is meant, tag the cell raises-exception."
    if mishap.kind == "command":
        return f"The command {mishap.text}. {if_meant}"
    lines = [line for line in mishap.text.splitlines() if line.strip()]
    start = max(
        (at for at, line in enumerate(lines) if re.match(r"\w+(Error|Exception)\b", line)),
        default=-1,
    )
    error = "".join(f"\n  {line[:200]}" for line in lines[start:][:8])
    return f"It shows a traceback, as when a figure cannot be drawn. {if_meant}{error}"


def _relative_to_cwd(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
