"""Run one lesson from its first cell to its last, and record its checkpoints."""

import asyncio
import re
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.probe.process import log_failed_commands
from lessonrun.records.capture import Capture, Captured, Output
from lessonrun.records.cell import CellRecord
from lessonrun.records.observation import Observation, Request, with_program
from lessonrun.records.store import RecordFolder
from lessonrun.runner.cases import run_cases, script_input
from lessonrun.runner.kernels.kernel import INTERRUPTED, Kernel, KernelStartError, running_kernel
from lessonrun.runner.kernels.launch import Launch
from lessonrun.runner.outcome import FilesUsed, LessonRun, Mishap, RunOptions
from lessonrun.runner.reads import files_used, is_material, watch_files

_COMMANDS = "commands.log"
_RUNS_A_COMMAND = re.compile(r"(?m)^\s*[!%]|= *!|\.system\(")


@dataclass
class LessonJob:
    """A lesson ready to run. Making one refuses what cannot run, before any kernel starts."""

    lesson: Lesson
    options: RunOptions
    launch: Launch
    on_cell: Callable[[Lesson, Cell], None] = lambda lesson, cell: None
    _records: dict[str, CellRecord] = field(default_factory=dict, init=False)
    _failures: list[CellRecord] = field(default_factory=list, init=False)
    _observed: dict[str, list[Observation]] = field(default_factory=dict, init=False)
    _mishaps: list[Mishap] = field(default_factory=list, init=False)
    _outputs: dict[str, tuple[Output, ...]] = field(default_factory=dict, init=False)
    _run_id: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)

    def __post_init__(self) -> None:
        lesson, options = self.lesson, self.options
        self._timeout = options.timeout or lesson.settings.timeout or limits.cell_seconds()
        self._folder = RecordFolder(options.out / lesson.id) if options.out else None
        self._cells = [
            cell for cell in lesson.cells if not cell.is_question or self._kept_cases(cell)
        ]
        names = [cell.name.casefold() for cell in self._cells if self._is_recorded(cell)]
        if len(set(names)) < len(names):
            raise LessonrunError(
                f"{lesson.path}: a checkpoint's id duplicates a name like cell-001, which "
                "--all-cells gives to an untagged cell. Rename the checkpoint."
            )

    def clear_old_records(self) -> None:
        if self._folder:
            self._folder.clear()

    def run(self, stop: threading.Event) -> LessonRun:
        """Run the lesson in a new kernel.

        Checkpoints that it never reaches are marked `not-run`.
        """
        started = time.monotonic()
        problem, used = None, FilesUsed()
        pending = list(self._cells)
        try:
            if not stop.is_set():
                used = asyncio.run(self._run_cells(pending, stop))
        except KernelStartError as error:
            problem = f"the kernel did not start: {error}"
        if stop.is_set() and (pending or any(r.error == INTERRUPTED for r in self._failures)):
            problem = "the run was interrupted"
        for cell in pending:
            self._skip(cell, problem or self._reason_for_stopping())
        failures, seconds = tuple(self._failures), time.monotonic() - started
        return LessonRun(
            self.lesson,
            self._records,
            failures,
            seconds,
            problem,
            frozenset(one for one in used.read if is_material(one, self.lesson.course)),
            self._observed,
            tuple(self._mishaps),
            self._outputs,
            used,
        )

    async def _run_cells(self, pending: list[Cell], stop: threading.Event) -> FilesUsed:
        """Run cells, taking each off `pending`, for as long as the lesson can go on."""
        async with running_kernel(self.launch, stop) as kernel:
            if self.options.watch_reads:
                watch_files(kernel, self.lesson.course)
            if _RUNS_A_COMMAND.search(self.lesson.code):
                kernel.call(log_failed_commands, str(kernel.scratch / _COMMANDS))
            while pending and kernel.usable and not stop.is_set():
                await self._run_cell(kernel, pending.pop(0))
                if self._failures and not self.options.keep_going:
                    break
            return files_used(kernel)

    async def _run_cell(self, kernel: Kernel, cell: Cell) -> None:
        self.on_cell(self.lesson, cell)
        if requests := self._kept_cases(cell):
            if isinstance(found := await run_cases(kernel, requests), list):
                self._observed[cell.name] = found
            return
        if "skip-execution" in cell.tags:
            self._skip(cell, "the cell is tagged skip-execution")
            return
        capture = Capture(cell.name, cell.source, self._run_id)
        script_input(kernel, self.lesson.input_for(cell.name))
        ending = await kernel.execute(cell.source, capture, self._timeout)
        expected = ending.status == "error" and kernel.usable and "raises-exception" in cell.tags
        captured = capture.finish(ending.status, ending.error, error_expected=expected)
        if not captured.record.ran:
            self._failures.append(captured.record)
        self._mishaps += _mishaps(cell, captured.record, kernel.scratch / _COMMANDS)
        self._save_record(cell, captured)

    def _skip(self, cell: Cell, reason: str) -> None:
        # The error is not null, since a null error is what shows that a cell ran.
        capture = Capture(cell.name, cell.source, self._run_id)
        self._save_record(cell, capture.finish("not-run", f"NotRun: {reason}"))

    def _save_record(self, cell: Cell, captured: Captured) -> None:
        if self._is_recorded(cell):
            self._records[cell.name] = captured.record
            if self.options.keep_outputs:
                self._outputs[cell.name] = captured.outputs
            if self._folder:
                self._folder.write(captured)

    def _is_recorded(self, cell: Cell) -> bool:
        return not cell.is_question and (self.options.all_cells or cell.checkpoint is not None)

    def _reason_for_stopping(self) -> str:
        return (
            f"{self._failures[-1].checkpoint_id} failed"
            if self._failures
            else "a case ended the kernel"
        )

    def _kept_cases(self, cell: Cell) -> list[Request]:
        """The cases of a question cell that later cells may rely on, if they are to be run."""
        question = self.lesson.questions.get(cell.name) if self.options.kept_cases else None
        suite = question.spec.case_suite if question else None
        if not (question and suite):
            return []
        (solution,) = (c.source for c in self.lesson.cells if c.name == question.spec.answer_cell)
        return [request for request in with_program(suite.requests, solution) if request.keep]


def _mishaps(cell: Cell, record: CellRecord, commands: Path) -> Iterator[Mishap]:
    is_expected = "raises-exception" in cell.tags
    failed = commands.read_text(encoding="utf-8").splitlines() if commands.exists() else []
    commands.unlink(missing_ok=True)
    if record.status != "ok":
        return
    if is_expected and not (failed or record.traceback):
        yield Mishap(cell.name, "no-exception")
    elif not is_expected:
        yield from (Mishap(cell.name, "command", line) for line in failed)
        if record.traceback:  # A figure is drawn, and a value shown, after the code has ended.
            yield Mishap(cell.name, "traceback", record.traceback)
