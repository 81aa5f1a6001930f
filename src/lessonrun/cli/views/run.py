"""What `run` and `check` show: progress, a line for each lesson, and a closing summary."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from lessonrun.authoring.check.cache import CheckCache
from lessonrun.authoring.check.pictures import write_page
from lessonrun.authoring.check.report import CACHED, LOADS, Case, Report, describe_failure
from lessonrun.cli.terminal import (
    INTERRUPTED,
    complain,
    count,
    inert,
    progress_bar,
    say,
    say_detail,
    say_passed_over,
)
from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import load_lessons
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.runner.outcome import LessonRun
from lessonrun.runner.pool import Watcher

_PICTURES = Path("checkpoints/latest/pictures.html")


class _View:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._started = time.monotonic()
        self._tally: Counter[str] = Counter()
        self._interrupted = False
        self.lessons, refused = load_lessons(paths)
        self.watcher = Watcher(self._on_done, self._on_cell, self._on_refused)
        self._progress = progress_bar()
        self._task = self._progress.add_task("starting", total=len(self.lessons))
        for path, error in refused.items():
            self._on_refused(path, error)

    def __enter__(self) -> Self:
        self._resume()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> bool:
        self._pause()
        self._interrupted = kind is KeyboardInterrupt
        if (kind is None or self._interrupted) and self._tally.total() > self._tally["refused"]:
            outcomes = ", ".join(f"{number} {name}" for name, number in self._tally.most_common())
            seconds = time.monotonic() - self._started
            lead = "Interrupted. " if self._interrupted else ""
            summary = (
                f"{lead}{count(self._tally.total(), 'lesson')} in {seconds:.1f} s: {outcomes}."
            )
            say("\n", (summary, "bold"), self._closing())
        return self._interrupted

    @property
    def exit_status(self) -> int:
        if self._interrupted:
            return INTERRUPTED
        return 2 if self._tally["refused"] else 1 if self._tally["failed"] else 0

    def _closing(self) -> str:
        return ""

    def _on_done(self, run: LessonRun) -> None:
        pass

    def _on_cell(self, lesson: Lesson, cell: Cell) -> None:
        self._progress.update(self._task, description=inert(f"{lesson.id}: {cell.name}"))

    def _on_refused(self, path: Path, error: LessonrunError) -> None:
        self._tally["refused"] += 1
        complain(error)

    def _show(self, name: str, ok: bool, summary: str, details: Sequence[tuple[str, str]]) -> None:
        self._tally["passed" if ok else "failed"] += 1
        self._progress.advance(self._task)
        self._pause()
        verdict = ("ok    ", "green") if ok else ("FAILED", "bold red")
        say(verdict, "  ", (name, "bold"), "  ", (summary, "dim"))
        for heading, detail in details:
            say("  ", (heading, "bold"))
            say_detail(detail, indent=4)
        self._resume()

    def _pause(self) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def _resume(self) -> None:
        self._progress.start()


class RunView(_View):
    """Prints each lesson's outcome as `run` finishes it."""

    def __init__(self, paths: Sequence[Path], out: Path) -> None:
        self._out = out
        self._records = 0
        super().__init__(paths)

    def _on_done(self, run: LessonRun) -> None:
        self._records += len(run.records)
        statuses = Counter(record.status for record in run.records.values())
        summary = count(len(run.records), "record")
        if set(statuses) - {"ok"}:
            summary += f" ({', '.join(f'{n} {status}' for status, n in statuses.items())})"
        details = [
            (
                f"{run.lesson.path}, {record.checkpoint_id}: {record.status}",
                describe_failure(record),
            )
            for record in run.failures
        ]
        if run.problem and not details:
            details.append((str(run.lesson.path), run.problem))
        self._show(run.lesson.id, run.ok, f"{summary}, {run.seconds:.1f} s", details)

    def _closing(self) -> str:
        if self._records:
            return f" {count(self._records, 'record')} in {self._out}."
        return " No cell is tagged checkpoint:<id>; --all-cells records every cell."


class CheckView(_View):
    """Prints each lesson's report as `check` finishes it, and keeps the reports."""

    def __init__(self, paths: Sequence[Path], cache: CheckCache | None) -> None:
        self.reports: list[Report] = []
        self._cache = cache
        super().__init__(paths)

    def batches(self) -> Iterator[list[Lesson]]:
        """Yield the lessons that the cache does not know to pass, and then name the others.

        One may write what another reads, so the cache is asked again after each batch.
        """
        left = self.lessons
        while True:
            passed = {one.id: self._cache.passed(one.path) if self._cache else None for one in left}
            if all(passed.values()):
                break
            yield [one for one in left if not passed[one.id]]
            left = [one for one in left if passed[one.id]]
        for lesson, known in zip(left, filter(None, passed.values()), strict=True):
            case = Case(CACHED, "skipped", "Nothing has changed since it passed.")
            self.reports.append(Report(lesson.id, str(lesson.path), (case,)))
            self._tally["cached"] += 1
            self._progress.advance(self._task)
            say_passed_over(lesson.id, known.warnings)

    def show(self, report: Report) -> None:
        self.reports.append(report)
        if self._cache:
            (lesson,) = (one for one in self.lessons if one.id == report.lesson_id)
            self._cache.keep(lesson, report)
        outcomes = Counter("updated" if case.updated else case.outcome for case in report.cases)
        summary = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.most_common())
        details = [
            (f"{report.path}, {case.name}: {'updated' if case.updated else 'failed'}", case.detail)
            for case in report.cases
            if case.updated or case.outcome == "failed"
        ]
        details += [
            (f"{report.path}, {case.name}: warning", warning)
            for case in report.cases
            for warning in case.warnings
        ]
        self._show(report.lesson_id, report.ok, f"{summary}, {report.seconds:.1f} s", details)

    def show_pictures(self) -> None:
        """Write the page of the pictures that differ, or remove one that no longer applies."""
        cases = ((report.lesson_id, case) for report in self.reports for case in report.cases)
        if changed := [(name, picture) for name, case in cases for picture in case.pictures]:
            write_page(_PICTURES, changed)
            say(f"See {count(len(changed), 'picture')} side by side in {_PICTURES}")
        else:
            _PICTURES.unlink(missing_ok=True)

    def _on_refused(self, path: Path, error: LessonrunError) -> None:
        super()._on_refused(path, error)
        self.reports.append(Report(path.stem, str(path), (Case.of(LOADS, [str(error)]),)))
