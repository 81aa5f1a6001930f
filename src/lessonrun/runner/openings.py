"""Run the cells that plans begin with once, and start each plan's kernel from there."""

import logging
import shutil
import tempfile
import threading
import time
import uuid
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from lessonrun.files import copy_files
from lessonrun.runner.forked.copying import copy_tree
from lessonrun.runner.kernels.launch import COMMAND, Launch
from lessonrun.runner.kernels.templates import ForkedProcess
from lessonrun.runner.plan import Plan
from lessonrun.runner.workspace import Workspace

_MOST_OPENINGS = 8
_POLL_SECONDS = 0.05
_START_SECONDS = 60

_Cells = tuple[str, ...]

_log = logging.getLogger(__name__)


class Unshareable(Exception):
    """A cell must be run for each plan."""

    def __init__(self, source: str, reason: str) -> None:
        super().__init__(reason)
        self.source = source


class Openings:
    """One workspace's openings. Their processes end with it."""

    def __init__(self, workspace: Workspace) -> None:
        self._is_on = workspace.shares_opening and not workspace.in_place
        self._given = workspace.without_submitted()
        self._unshareable: set[str] = set()
        self._benches: list[_Bench] = []
        self._lock = threading.Lock()

    @contextmanager
    def launch(
        self, plan: Plan, own: Workspace, stop: threading.Event
    ) -> Iterator[tuple[Launch, int]]:
        """Yield how to start a kernel with `own` files, and how many steps it will have run."""
        with ExitStack() as stack:
            found = None
            if self._can_share(plan, own):
                try:
                    found = self._shared(plan, own, stop, stack)
                except OSError as error:
                    self.give_up(str(error))
            yield found or (stack.enter_context(own.fresh_launch(plan.code)), 0)

    def give_up(self, reason: str) -> None:
        _log.info("the opening cells are run for each submission from now on: %s", reason)
        self._is_on = False

    def close(self) -> None:
        self._is_on = False
        with self._lock:
            self._benches.clear()

    def _can_share(self, plan: Plan, own: Workspace) -> bool:
        if not (self._is_on and self._parts(plan)):
            return False
        if own.launch(plan.code).libraries is None:
            _log.info("the opening cells are not shared, since the code needs a cold kernel")
            return False
        return self._given.files.items() <= own.files.items()

    def _parts(self, plan: Plan) -> list[_Cells]:
        """Return the plan's opening in its parts, up to any cell that cannot be shared."""
        parts: list[_Cells] = []
        for part in plan.opening():
            cut = next((at for at, one in enumerate(part) if one in self._unshareable), None)
            parts += filter(None, [part[:cut]])
            if cut is not None:
                break
        return parts

    def _shared(
        self, plan: Plan, own: Workspace, stop: threading.Event, stack: ExitStack
    ) -> tuple[Launch, int] | None:
        bench = stack.enter_context(self._bench())
        while parts := self._parts(plan):
            try:
                opening = bench.opening(parts, stop)
            except Unshareable as error:
                if error.source not in self._unshareable:
                    first = error.source.strip().partition("\n")[0][:60]
                    _log.info("each submission runs the cells from %r on, since %s", first, error)
                self._unshareable.add(error.source)
            else:
                files = {at: one for at, one in own.files.items() if at not in self._given.files}
                return stack.enter_context(opening.fork(files)), sum(map(len, parts))
        return None

    @contextmanager
    def _bench(self) -> Iterator["_Bench"]:
        """Sandboxes each have their own files at the same paths, so only they can share a bench."""
        with self._lock:
            bench = self._benches.pop() if self._benches else _Bench(self._given)
            if self._given.sandbox:
                self._benches.append(bench)
        try:
            yield bench
        finally:
            if self._is_on and not self._given.sandbox:
                with self._lock:
                    self._benches.append(bench)


class _Folder:
    """A bench's files. Cells may keep paths, so with no sandbox every kernel works in `work`."""

    def __init__(self) -> None:
        made = tempfile.TemporaryDirectory(prefix="lessonrun-", ignore_cleanup_errors=True)
        weakref.finalize(self, made.cleanup)
        self.path = Path(made.name)
        self.sockets, self.work = self.path / "k", self.path / "work"
        self.sockets.mkdir()

    def clear(self) -> None:
        with tempfile.TemporaryDirectory(dir=self.path, ignore_cleanup_errors=True) as waste:
            if self.work.exists():
                self.work.rename(Path(waste, "work"))

    def restore(self, snapshot: Path) -> None:
        self.clear()
        copy_tree(snapshot, self.work)


class _Bench:
    """The openings that are in use in one folder."""

    def __init__(self, workspace: Workspace) -> None:
        self._start = _Start(workspace, _Folder())
        self._openings: dict[tuple[_Cells, ...], _Opening] = {}
        self._lock = threading.Lock()

    def opening(self, parts: Sequence[_Cells], stop: threading.Event) -> "_Opening":
        """Return the opening that has run these cells, running them if none has."""
        parent = self.opening(parts[:-1], stop) if len(parts) > 1 else self._start
        with self._lock:
            found = self._openings.pop(key := tuple(parts), None) or _Opening(parent, parts[-1])
            self._openings[key] = found
            if len(self._openings) > _MOST_OPENINGS:
                del self._openings[next(iter(self._openings))]
        found.require_running(stop)
        return found


class _Start:
    """The template, and the lesson's files as they are before any cell."""

    def __init__(self, workspace: Workspace, folder: _Folder) -> None:
        self.workspace, self.folder = workspace, folder

    @contextmanager
    def fork(self, files: Mapping[str, Path]) -> Iterator[Launch]:
        workspace, work = self.workspace, self.folder.work
        if not workspace.sandbox:
            self.folder.clear()
            (work / "tmp").mkdir(parents=True)
            workspace.copy_to(work / "course")
        yield workspace.launch(root=work / "course")


class _Opening(_Start):
    """A process that has run some cells, and the files as those left them."""

    def __init__(self, parent: _Start, cells: _Cells) -> None:
        super().__init__(parent.workspace, parent.folder)
        self._parent, self._cells = parent, cells
        name = uuid.uuid4().hex[:8]
        self._address, self._snapshot = self.folder.sockets / name, self.folder.path / name
        self._lock = threading.Lock()
        self._is_running = False
        self._refusal: tuple[str, str] | None = None

    def require_running(self, stop: threading.Event) -> None:
        with self._lock:
            if not (self._is_running or self._refusal):
                self._refusal = self._run(stop)
                self._is_running = not self._refusal
        if self._refusal:
            raise Unshareable(*self._refusal)

    @contextmanager
    def fork(self, files: Mapping[str, Path]) -> Iterator[Launch]:
        """Yield how to fork from here, with these further files."""
        work, sockets = self.folder.work, self.folder.sockets
        with tempfile.TemporaryDirectory(dir=sockets) as within_reach:
            if self.workspace.sandbox:
                files = copy_files(files, Path(within_reach))
            else:
                self.folder.restore(self._snapshot)
                copy_files(files, work / "course")
            launch = replace(self.workspace, files=files).launch(root=work / "course")
            yield replace(launch, opening=self._address)

    def _run(self, stop: threading.Event) -> tuple[str, str] | None:
        """Run the cells. Return the first that cannot be shared, and why."""
        started, workspace = time.monotonic(), self.workspace
        with self._parent.fork({}) as launch:
            (log := self._address.with_suffix(".log")).touch()
            request = launch.request(COMMAND, self.folder.sockets, log)
            request["opening"] = {
                "address": str(self._address),
                "cells": self._cells,
                "learners_files": [workspace.path_of(one, launch) for one in workspace.submitted],
                "temporary": None if workspace.sandbox else str(self.folder.work / "tmp"),
            }
            process = ForkedProcess(launch.template_address(), request)
        end = weakref.finalize(self, _end, process, self._snapshot)
        if "begun" not in _report(process, _START_SECONDS, stop):
            end()
            raise OSError(log.read_text(errors="replace").strip().rpartition("\n")[2])
        process.watch(True)
        if refusal := self._follow(process, stop):
            end()
            return refusal
        process.watch(False)  # What it forks is watched apart.
        if not workspace.sandbox:
            copy_tree(self.folder.work, self._snapshot)
        seconds = time.monotonic() - started
        _log.info("ran %d opening cells once, in %.2f s, to share", len(self._cells), seconds)
        return None

    def _follow(self, process: ForkedProcess, stop: threading.Event) -> tuple[str, str] | None:
        """A later cell may clear up what one has left, so only the last run of faults counts."""
        refusal = None
        for source in self._cells:
            report = _report(process, self.workspace.cell_seconds, stop)
            fault = report.get("fault", "it did not finish")
            refusal = (refusal or (source, fault)) if fault else None
            if "fault" not in report or report.get("is_final"):
                return refusal
        if not refusal and "ready" not in _report(process, _START_SECONDS, stop):
            return self._cells[-1], "it did not finish"
        return refusal


def _report(process: ForkedProcess, seconds: float, stop: threading.Event) -> dict[str, Any]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not stop.is_set():
        if report := process.receive(_POLL_SECONDS):
            return report
    return {}


def _end(process: ForkedProcess, snapshot: Path) -> None:
    process.kill()
    process.wait()
    shutil.rmtree(snapshot, ignore_errors=True)
