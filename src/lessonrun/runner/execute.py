"""Execute a plan in new kernels, so that a step which hangs or kills one costs only itself."""

import logging
import threading
import time
from collections.abc import Callable

from lessonrun.lesson.names import is_inert
from lessonrun.probe.cases import CRASHED, timed_out
from lessonrun.questions.marks import Broken
from lessonrun.records.capture import Capture
from lessonrun.records.observation import Observation
from lessonrun.records.shown import shown_by
from lessonrun.runner.cases import resume_cell, run_cases, script_input
from lessonrun.runner.kernels.kernel import (
    Ending,
    Kernel,
    KernelStartError,
    require_sandbox,
    run_to_end,
    running_kernel,
)
from lessonrun.runner.openings import Openings
from lessonrun.runner.plan import (
    CaseOutcomes,
    CaseStep,
    CellOutcome,
    CellStep,
    Observations,
    Plan,
    Step,
    StepOutcome,
)
from lessonrun.runner.turns import Turns
from lessonrun.runner.workspace import Workspace

_VOLATILE: dict[str, object] = {"duration_ms": 0, "ran_at": "", "traceback": None}
_VOLATILE |= dict.fromkeys(("html", "markdown", "images"), ())

_log = logging.getLogger(__name__)
_turns = Turns()


class Stopped(BaseException):
    """The run was interrupted. It is no `Exception`, which judging would turn into a status."""


def execute(
    plan: Plan, workspace: Workspace, openings: Openings, stop: threading.Event
) -> Observations:
    """Raises `Broken` if no kernel starts, and `LessonrunError` if there is no sandbox."""
    prove_sandbox(workspace)
    try:
        with workspace.holding(plan.files) as own:
            return run_to_end(_Execution(plan, own, openings, stop).observations(), stop)
    except KernelStartError as error:
        raise Broken(f"The kernel did not start: {error}.") from error


def prove_sandbox(workspace: Workspace) -> None:
    if workspace.sandbox:
        require_sandbox(workspace.launch())


class _Execution:
    """Runs the steps from the top, in as many kernels as it takes.

    A step can time out or lose its kernel through no fault of its own. So the first time that one
    does, a new kernel starts with the machine to itself. What happens to the step then counts.
    Later kernels pass over what has killed one.
    """

    def __init__(
        self, plan: Plan, workspace: Workspace, openings: Openings, stop: threading.Event
    ) -> None:
        self._plan, self._workspace, self._openings, self._stop = plan, workspace, openings, stop
        self._deadline = time.monotonic() + workspace.most.seconds
        self._cells: dict[int, CellOutcome] = {}
        self._cases: dict[tuple[int, int], Observation] = {}
        self._tried: set[int] = set()
        """The steps that have had their first try."""
        self._on_trial: int | None = None
        """The step for whose sake the machine is held."""
        self._fatal: set[int | tuple[int, int]] = set()
        self._one_by_one: set[int] = set()
        self._share: Callable[[], None] = lambda: None

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    async def observations(self) -> Observations:
        finished, started = False, time.monotonic()
        while not finished and self._seconds_left > 0:
            asked = time.monotonic()
            with _turns.take(alone=self._on_trial is not None) as self._share:
                self._deadline += time.monotonic() - asked
                finished = await self._run_in_new_kernel()
        _log.debug("executed %d steps in %.2f s", len(self._plan.steps), time.monotonic() - started)
        steps = enumerate(self._plan.steps)
        return Observations(self._plan, tuple(self._outcome(at, step) for at, step in steps))

    async def _run_in_new_kernel(self) -> bool:
        """Returns whether it reached the end of the plan."""
        if self._stop.is_set():
            raise Stopped
        asked = time.monotonic()
        with self._openings.launch(self._plan, self._workspace, self._stop) as (launch, shared):
            self._deadline += time.monotonic() - asked
            self._cells |= dict.fromkeys(range(shared), CellOutcome(status="ok"))
            try:
                async with running_kernel(launch, self._stop) as kernel:
                    return await self._run_steps(kernel, shared)
            except KernelStartError as error:
                if self._stop.is_set():
                    raise Stopped from error
                if not shared:
                    raise
                self._openings.give_up(str(error))
                return False

    async def _run_steps(self, kernel: Kernel, first: int) -> bool:
        for at, step in enumerate(self._plan.steps[first:], first):
            if isinstance(step, CellStep):
                counts = await self._run_cell(kernel, at, step)
            else:
                counts = await self._run_cases(kernel, at, step)
            if self._stop.is_set():
                raise Stopped
            if not counts or self._seconds_left <= 0:
                return False
            self._end_trial(at)
            if not kernel.usable:
                return False
        kernel.discard = not self._workspace.in_place
        return True

    async def _run_cell(self, kernel: Kernel, at: int, step: CellStep) -> bool:
        """Returns False if the step is to be tried again."""
        if at in self._fatal:
            return True
        capture = Capture(step.name or "cell", step.source)
        script_input(kernel, step.input)
        ending = await kernel.execute(step.source, capture, self._cell_seconds)
        obstacles: tuple[str, ...] = ()
        has_begun = not str(ending.error).startswith(("SyntaxError", "IndentationError"))
        if ending.status == "error" and step.is_learners and has_begun and kernel.usable:
            resumed, obstacles = await resume_cell(kernel, self._cell_seconds)
            ending = ending if resumed.status in ("ok", "error") else resumed
        if self._seconds_left <= 0:
            return False
        is_in_doubt = ending.status == "kernel-died" or (
            ending.status == "timeout" and not is_inert(step.source)
        )
        if is_in_doubt and self._gets_second_try(at, ending.error):
            return False
        if not kernel.usable:
            self._fatal.add(at)
        captured = capture.finish(ending.status, ending.error)
        record = captured.record
        outcome = CellOutcome(
            status=record.status,
            error=record.error,
            obstacles=obstacles,
            record=record.model_copy(update=_VOLATILE) if step.recorded else None,
            outputs=shown_by(captured) if step.is_learners else (),
        )
        self._cells.setdefault(at, outcome)
        return True

    async def _run_cases(self, kernel: Kernel, at: int, step: CaseStep) -> bool:
        """Returns False if the step is to be tried again."""
        waiting = [
            number
            for number, request in enumerate(step.requests)
            if (at, number) not in self._fatal and (request.keep or (at, number) not in self._cases)
        ]
        # After a kernel is lost, only one case at a time can show which is to blame.
        most = 1 if at in self._one_by_one else len(waiting)
        while waiting and kernel.usable:
            requests = [step.requests[number] for number in waiting[:most]]
            if is_bare := self._needs_no_isolation(at):
                seconds = min(sum(request.timeout for request in requests) + 1, self._seconds_left)
                found = await run_cases(kernel, requests, seconds, "none")
            else:
                found = await run_cases(kernel, requests, self._seconds_left)
            if self._seconds_left <= 0:
                return False
            if isinstance(found, Ending):
                if is_bare:
                    return not self._gets_second_try(at, found.error)
                if len(requests) > 1:
                    self._one_by_one.add(at)
                    self._gets_second_try(at, found.error)
                    return False
                report = timed_out(requests[0].timeout) if found.status == "timeout" else CRASHED
                found = [Observation.model_validate(report)]
            if not found[-1].finished:
                if self._gets_second_try(at, found[-1].shown):
                    return False
                self._fatal.add((at, waiting[len(found) - 1]))
                self._end_trial(at)
            for observation in found:
                self._cases.setdefault((at, waiting.pop(0)), observation)
        return True

    def _needs_no_isolation(self, at: int) -> bool:
        """Whether nothing comes after a step, and it would get a second try if it went wrong."""
        is_last = at == len(self._plan.steps) - 1 and not self._workspace.in_place
        return is_last and self._workspace.second_tries and at not in self._tried

    @property
    def _cell_seconds(self) -> float:
        return min(self._workspace.cell_seconds, self._seconds_left)

    def _gets_second_try(self, at: int, cause: str | None) -> bool:
        if at in self._tried or not self._workspace.second_tries:
            return False
        _log.info("trying step %d again, alone, after: %s", at + 1, cause)
        self._tried.add(at)
        self._on_trial = at
        return True

    def _end_trial(self, at: int) -> None:
        if self._on_trial == at:
            self._on_trial = None
            self._share()

    def _outcome(self, at: int, step: Step) -> StepOutcome:
        late = f"the whole submission ran for more than {self._workspace.most.seconds:g} s"
        if isinstance(step, CellStep):
            return self._cells.get(at) or CellOutcome(status="not-run", error=f"NotRun: {late}")
        unreached = Observation(outcome="not-run", shown=late)
        numbers = range(len(step.requests))
        return CaseOutcomes(cases=tuple(self._cases.get((at, n), unreached) for n in numbers))
