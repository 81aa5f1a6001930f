"""The learner's own kernel, as a place to run cases.

A kernel remembers what its cells no longer say: a function stays defined after its cell has been
spoilt, or the function renamed. Grading would not find it, so the cases must not either.
"""

import ast
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from lessonrun.lesson.names import names_in
from lessonrun.probe.cases import observe
from lessonrun.probe.cells import split_at_failure
from lessonrun.questions.suite import CaseSuite, Observed
from lessonrun.records.capture import error_text
from lessonrun.records.observation import Observation, Request, input_for_cell, with_program

_UNDEFINED = object()
_NOT_RUN = Observation(outcome="not-run", shown="an earlier one did not finish")


@dataclass(frozen=True)
class CellRun:
    source: str
    checkpoint: str | None
    cell_id: str | None
    """The front end's id of the cell, if it sends one."""
    started: float
    bound: frozenset[str]
    """The names that this run got as far as binding."""
    dropped: frozenset[str]
    """The names that the cell's previous run bound, and this one did not."""
    error: str | None
    was_interrupted: bool

    @property
    def cell(self) -> str | None:
        """What tells its cell from others, as far as anything does."""
        return self.cell_id or self.checkpoint


class Session:
    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self.runs: list[CellRun] = []
        self.last_run: dict[str, CellRun] = {}
        """By checkpoint."""
        self.running: str | None = None
        """The checkpoint that is running now."""
        self._bound_by: dict[str, tuple[CellRun, Any]] = {}
        """By name, the run that last bound it, and what it meant before that cell ever did."""
        self._latest: dict[str | None, CellRun] = {}
        self._before: dict[str, Any] = {}
        self._source, self._started = "", 0.0
        self._materials: str | None = None
        self._files: Mapping[str, bytes] | None = None
        self._updated = 0.0

    def work_with(self, materials: str) -> None:
        """Note the lesson's code and data. If they are new, every cell is to run again."""
        if self._materials not in (None, materials):
            self._updated = time.time()
        self._materials = materials

    def forget_edited_modules(self, folder: Path, files: Mapping[str, bytes]) -> None:
        """If the learner's files have changed, have every cell run again, and import them anew."""
        before, self._files = self._files, files
        if not files or before == files:
            return
        paths = {(folder / name).resolve() for name in {*files, *(before or ())}}
        for name, module in list(sys.modules.items()):
            file = module.__dict__.get("__file__") if type(module) is ModuleType else None
            if (
                file
                and Path(file).name in {p.name for p in paths}
                and Path(file).resolve() in paths
            ):
                del sys.modules[name]
        for path in paths:  # Python would trust it after an edit within one second.
            Path(cache_from_source(str(path))).unlink(missing_ok=True)
        invalidate_caches()
        self._updated = self._updated if before is None else time.time()

    def is_outdated(self, run: CellRun) -> bool:
        """Whether the lesson's files, or the learner's, have changed since a run."""
        return run.started < self._updated

    def begin(self, source: str, checkpoint: str | None) -> None:
        self.running = checkpoint
        namespace = self._shell.user_ns
        self._before = {name: namespace.get(name, _UNDEFINED) for name in names_in(source).bound}
        self._source, self._started = source, time.time()

    def end(self, result: ExecutionResult, cell_id: str | None) -> None:
        checkpoint, self.running = self.running, None
        raised = result.error_before_exec or result.error_in_exec
        bound = frozenset(self._before) if raised is None else self._bound_before_failing(result)
        previous = self._latest.get(cell_id or checkpoint) if cell_id or checkpoint else None
        run = CellRun(
            source=self._source,
            checkpoint=checkpoint,
            cell_id=cell_id,
            started=self._started,
            bound=bound,
            dropped=previous.bound - bound if previous else frozenset(),
            error=None if raised is None else error_text(type(raised).__name__, str(raised)),
            was_interrupted=isinstance(raised, KeyboardInterrupt),
        )
        self.runs.append(run)
        self._latest[run.cell] = run
        if checkpoint:
            self.last_run[checkpoint] = run
        for name in run.bound:
            known = self._bound_by.get(name)
            is_same_cell = known and run.cell and known[0].cell == run.cell
            before = known[1] if known and is_same_cell else self._before[name]
            self._bound_by[name] = run, before if run.cell else None
        self._before = {}

    def has_run(self, cell_id: str, source: str) -> bool:
        """Whether a cell last ran with this code, to its end, and since the lesson's update."""
        run = self._latest.get(cell_id)
        if run is None or run.error or self.is_outdated(run):
            return False
        return run.source.strip() == source.strip()

    def needed_by(self, source: str) -> set[str]:
        """The names that a cell reads from others, and those that their functions read in turn."""
        names = names_in(source)
        needed = list(names.read.union(*names.read_by.values()) - names.bound)
        for name in needed:  # It grows.
            if known := self._bound_by.get(name):
                needed += names_in(known[0].source).read_by.get(name, frozenset()) - set(needed)
        return set(needed)

    def defined_by_cells(self, names: Iterable[str]) -> set[str]:
        """Those of the names that a cell has bound, and that the kernel still has."""
        return {name for name in names if name in self._bound_by and name in self._shell.user_ns}

    def observe(
        self, suite: CaseSuite, checkpoint: str, split: Sequence[str], *, trial: bool = False
    ) -> Observed:
        """Run the cases on what the cells have defined, up to the first that does not finish.

        `split` are the checkpoints that several cells share, whose runs do not replace each other.
        """
        with self._without_leftovers(split) as leftovers:
            requests = with_program(suite.requests, self.last_run[checkpoint].source)
            cases = self._observe(requests, trial=trial)
        # An author's own cell is the solution. A learner's copy has its values sealed in.
        return Observed(cases, cases, self.last_run[checkpoint].error, leftovers=leftovers)

    def try_code(self, suite: CaseSuite, code: str, solution: str) -> Observed:
        """Run the cases on other code, such as an author's sample, and leave no trace of it."""
        error, cases = self._try(suite, code)
        return Observed(cases, self._try(suite, solution)[1] if suite.needs_solution else (), error)

    def _try(self, suite: CaseSuite, code: str) -> tuple[str | None, list[Observation]]:
        seconds = max(request.timeout for request in suite.requests)
        python, typed = f"{self._shell.transform_cell(code)}\npass", input_for_cell(suite.requests)
        cell = Request(python, "test", True, seconds, typed)
        ran, *cases = self._observe([cell, *with_program(suite.requests, code)], trial=True)
        return None if ran.outcome == "value" else ran.shown, cases

    def _observe(self, requests: Sequence[Request], *, trial: bool) -> list[Observation]:
        reports = observe(requests, self._shell.user_ns, "all" if trial else "usual")
        untried = [_NOT_RUN] * (len(requests) - len(reports))
        return [*map(Observation.model_validate, reports), *untried]

    def _bound_before_failing(self, result: ExecutionResult) -> frozenset[str]:
        namespace, finished = self._shell.user_ns, frozenset[str]()
        with suppress(SyntaxError):
            done = split_at_failure(self._shell, result)[0]
            finished = names_in("\n".join(map(ast.unparse, done))).bound
        return frozenset(
            name
            for name, before in self._before.items()
            if name in finished or namespace.get(name, _UNDEFINED) is not before
        )

    @contextmanager
    def _without_leftovers(self, split: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Set aside what a cell once bound and its latest run did not. Gives those names."""
        namespace = self._shell.user_ns
        earlier = {
            name: before
            for name, (run, before) in self._bound_by.items()
            if run.cell
            and run.cell not in split
            and _has_dropped(self._latest[run.cell], run, name)
        }
        leftovers = {name: namespace.pop(name) for name in earlier if name in namespace}
        namespace.update({n: earlier[n] for n in leftovers if earlier[n] is not _UNDEFINED})
        try:
            yield tuple(leftovers)
        finally:
            namespace.update(leftovers)


def _has_dropped(latest: CellRun, earlier: CellRun, name: str) -> bool:
    """Whether an edit took a name out of a cell. Unedited, it may just fail to run twice."""
    return name not in latest.bound and latest.source != earlier.source
