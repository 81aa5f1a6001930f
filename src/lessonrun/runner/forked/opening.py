"""Run a lesson's opening cells before there is a kernel, and let kernels be forked from there."""

import importlib
import io
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lessonrun.runner.forked import ipykernel_start, linux
from lessonrun.runner.forked.leftovers import Generators, Leftovers

_STAND_IN = "raise SystemExit('Each learner has their own.')\n"


class _Relay:
    """Stands for a stream or a kernel that does not exist yet, since a cell may keep hold of it."""

    def __init__(self, target: object) -> None:
        vars(self)["target"] = target

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self)["target"], name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(vars(self)["target"], name, value)


class Opening:
    """This process's IPython shell, and what a fork needs to go on from it."""

    def __init__(self) -> None:
        self._kernel = _Relay(SimpleNamespace(eventloop=None))
        self._streams = _Relay(_nowhere()), _Relay(_nowhere())
        self._shell = ipykernel_start.shell_without_kernel(self._kernel)
        self._generators = Generators()
        self.cwd = Path.cwd()

    def run(
        self,
        cells: Sequence[str],
        learners_files: Sequence[str],
        temporary: str | None,
        report: Callable[..., None],
    ) -> bool:
        """Run cells, reporting after each what stops it being shared. Return whether all can be."""
        self._resume()
        linux.adopt_orphans()
        tempfile.tempdir = temporary
        stand_ins = [_stand_in(Path(one)) for one in learners_files]
        leftovers, fault = Leftovers(), None
        report(begun=True)
        for source in cells:
            if fault := self._run_cell(source, stand_ins):
                report(fault=fault, is_final=True)
                return False
            left = leftovers.unforkable()
            report(fault=(fault := left and f"it leaves {left}"))
        for one in stand_ins:
            one.unlink()
        self.cwd = Path.cwd()
        return not fault

    def attach(self, kernel: object) -> None:
        """Point whatever the cells kept at a fork's real kernel and streams."""
        relays, targets = (self._kernel, *self._streams), (kernel, sys.stdout, sys.stderr)
        for relay, target in zip(relays, targets, strict=True):
            vars(relay)["target"] = target

        def once() -> None:
            self._shell.events.unregister("pre_execute", once)
            self._resume()

        # Not yet: IPython draws a random tip for its banner when it is first asked who it is.
        self._shell.events.register("pre_execute", once)

    def _resume(self) -> None:
        importlib.invalidate_caches()
        self._generators.resume()

    def _run_cell(self, source: str, stand_ins: Sequence[Path]) -> str | None:
        real, (sys.stdout, sys.stderr) = (sys.stdout, sys.stderr), self._streams
        result = self._shell.run_cell(source, store_history=True)
        streams, (sys.stdout, sys.stderr) = (sys.stdout, sys.stderr), real
        for one in stand_ins:
            if not one.exists() or one.stat().st_atime or one.stat().st_mtime:
                return f"it uses {one.name}, of which each learner has their own"
        if error := result.error_before_exec or result.error_in_exec:
            return f"it raises {type(error).__name__}"
        faults = {
            "it calls exit()": self._shell.exit_now,
            "it redirects its output": streams != self._streams,
            "it draws random numbers with no seed": self._generators.has_drawn_unseeded(source),
        }
        return next((fault for fault, is_so in faults.items() if is_so), None)


def _nowhere() -> io.TextIOWrapper:
    sink = io.BytesIO()
    sink.write = len  # type: ignore[method-assign, assignment]
    return io.TextIOWrapper(sink, encoding="UTF-8", errors="replace")


def _stand_in(path: Path) -> Path:
    """Make a file whose times show whether anything has read or written it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_STAND_IN)
    os.utime(path, (0, 0))
    return path
