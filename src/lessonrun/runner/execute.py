"""Execute a submission's steps, so that one which hangs or kills the kernel costs only itself."""

import asyncio
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lessonrun.questions.marks import Broken, Observation
from lessonrun.records.capture import Capture
from lessonrun.runner.cases import LOST, run_cases
from lessonrun.runner.kernels import cold_start
from lessonrun.runner.kernels.kernel import (
    Kernel,
    KernelStartError,
    require_sandbox,
    running_kernel,
)
from lessonrun.runner.kernels.launch import Launch, sandboxed, unconfined
from lessonrun.runner.plan import Output, Stage, Step

_VOLATILE = {"durationMs": 0, "ranAt": "", "html": [], "images": [], "traceback": None}


class Stopped(BaseException):
    """The run was interrupted. It is no `Exception`, which scoring would turn into a status."""


def execute(steps: Sequence[Step], stage: Stage, stop: threading.Event) -> list[Output]:
    """An output for each step. Raises `Broken` if the fault is this machine's."""
    prove_sandbox(stage)
    try:
        return asyncio.run(_Execution(steps, stage, stop).outputs())
    except KernelStartError as error:
        raise Broken(f"The kernel did not start: {error}.") from error


def prove_sandbox(stage: Stage) -> None:
    if stage.sandbox:
        with _launch(stage) as launch:
            require_sandbox(launch)


@contextmanager
def _launch(stage: Stage, code: str = "") -> Iterator[Launch]:
    libraries = None if cold_start.could_tell(code) else stage.libraries
    if stage.sandbox:
        yield sandboxed(libraries, stage.folder, stage.files, stage.hidden, stage.most)
        return
    with tempfile.TemporaryDirectory(prefix="lessonrun-", ignore_cleanup_errors=True) as root:
        Path(root, stage.folder).mkdir(parents=True, exist_ok=True)
        for place, file in stage.files.items():
            Path(root, place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, Path(root, place))
        yield unconfined(libraries, Path(root, stage.folder))


class _Execution:
    """When the kernel is lost, another starts from the top, without the step that is to blame.

    A kernel can die through no fault of the step that it was on, so each gets a second try.
    """

    def __init__(self, steps: Sequence[Step], stage: Stage, stop: threading.Event) -> None:
        self._steps, self._stage, self._stop = steps, stage, stop
        self._deadline = time.monotonic() + stage.most["seconds"]
        self._cells: dict[int, Output] = {}
        self._cases: dict[tuple[int, int], Observation] = {}
        self._suspects: set[int] = set()
        self._fatal: set[int | tuple[int, int]] = set()

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    async def outputs(self) -> list[Output]:
        code, finished = "\n".join(step.source for step in self._steps), False
        while not finished and self._seconds_left > 0:
            with _launch(self._stage, code) as launch:
                async with running_kernel(launch, self._stop) as kernel:
                    finished = await self._run_all(kernel)
        return [self._output(at, step) for at, step in enumerate(self._steps)]

    async def _run_all(self, kernel: Kernel) -> bool:
        for at, step in enumerate(self._steps):
            await (self._run_cases if step.requests else self._run_cell)(kernel, at, step)
            if self._stop.is_set():
                raise Stopped
            if not kernel.usable or self._seconds_left <= 0:
                return False
        return True

    async def _run_cell(self, kernel: Kernel, at: int, step: Step) -> None:
        if at in self._fatal:
            return
        capture = Capture(step.name or "cell", step.source)
        seconds = min(self._stage.cell_seconds, self._seconds_left)
        ending = await kernel.execute(step.source, capture, seconds)
        if self._seconds_left <= 0:
            return
        if ending.status == "kernel-died" and at not in self._suspects:
            self._suspects.add(at)
            return
        if not kernel.usable:
            self._fatal.add(at)
        record = capture.finish(ending.status, ending.error).record
        output: Output = {"status": record.status, "error": record.error}
        if step.recorded:
            output["record"] = record.to_json() | _VOLATILE
        self._cells.setdefault(at, output)

    async def _run_cases(self, kernel: Kernel, at: int, step: Step) -> None:
        wanted = [
            number
            for number, request in enumerate(step.requests)
            if (at, number) not in self._fatal
            and (request["keep"] or (at, number) not in self._cases)
        ]
        one_by_one = at in self._suspects
        for batch in [[number] for number in wanted] if one_by_one else filter(None, [wanted]):
            requests = [step.requests[number] for number in batch]
            found = await run_cases(kernel, requests, self._seconds_left)
            if self._seconds_left <= 0:
                return
            if not kernel.usable and not one_by_one:
                self._suspects.add(at)
                return
            for number, observation in zip(batch, found or [LOST] * len(batch), strict=True):
                self._cases.setdefault((at, number), observation)
            if not kernel.usable:
                self._fatal.add((at, batch[0]))
                return

    def _output(self, at: int, step: Step) -> Output:
        late = f"the whole submission ran for more than {self._stage.most['seconds']:g} s"
        if not step.requests:
            return self._cells.get(at) or {"status": "not-run", "error": f"NotRun: {late}"}
        unreached = {"raised": [], "shown": f"no result, as {late}", "unreached": True}
        return {"cases": [self._cases.get((at, n), unreached) for n in range(len(step.requests))]}
