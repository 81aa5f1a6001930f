"""Run cases in a forked copy of the kernel, so that nothing they do in memory outlasts them."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import random
import select
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .deadline import Clock

_GRACE_SECONDS = 1
"""How long the copy has, past a case's limit, to report the timeout by itself."""
_KERNELS_MODULES = (
    *("ipykernel", "IPython", "debugpy", "pydev", "_pydev", "tqdm", "zmq"),
    "lessonrun.runner.forked.streams",
)
_KERNELS_NATIVE_THREADS = ("ZMQbg", "jemalloc")


class Died(Exception):
    """The copy ended before it had answered."""


def can_fork() -> bool:
    """Whether a copy would work. It has no threads, so code that relies on any would hang."""
    if sys.platform != "linux":
        return False
    if not _has_other_threads():
        return True
    # NumPy's BLAS stops its threads at any fork, and starts them again when it needs them.
    if (pid := _fork()) == 0:
        os._exit(0)
    _end(pid)
    return not _has_other_threads()


def in_copy(work: Callable[[], Iterable[Any]], limits: Sequence[float]) -> Iterator[Any]:
    """Yield what `work` yields in a copy, each item within its limit in seconds.

    Raises `TimeoutError` or `Died` in place of an item that does not come.
    """
    incoming, outgoing = os.pipe()
    state = random.getstate()
    if (pid := _fork()) == 0:
        random.setstate(state)  # Python reseeds it in every child.
        _serve(work, outgoing)
    os.close(outgoing)
    pipe, received = select.poll(), bytearray()
    pipe.register(incoming)
    try:
        for seconds in limits:
            clock, end = Clock(seconds + _GRACE_SECONDS, pid), received.find(b"\n")
            while end < 0:
                if (left := clock.left()) <= 0:
                    raise TimeoutError
                if pipe.poll(1000 * left):
                    if not (chunk := os.read(incoming, 2**20)):
                        raise Died
                    received += chunk
                    end = received.find(b"\n", -len(chunk))
            line, received = received[:end], received[end + 1 :]
            yield json.loads(line)
    finally:
        os.close(incoming)
        _end(pid)


def _serve(work: Callable[[], Iterable[Any]], outgoing: int) -> NoReturn:
    try:
        from IPython.core.getipython import get_ipython

        gc.freeze()  # A collection would write to every object, and so copy every page.
        # The kernel's sockets are not the copy's to use.
        if kernel := getattr(get_ipython(), "kernel", None):
            kernel.session.send = lambda *args, **kwargs: None
        own = os.getpid()
        with os.fdopen(outgoing, "w") as pipe:
            for item in work():
                if os.getpid() != own:  # The case has forked in its turn.
                    break
                print(json.dumps(item), file=pipe, flush=True)
    finally:
        os._exit(0)


def _fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of the threads that `can_fork` has weighed.
        return os.fork()


def _end(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _has_other_threads() -> bool:
    own = {str(thread.native_id) for thread in threading.enumerate() if _is_kernels(thread)}
    own |= {str(os.getpid()), str(threading.get_native_id())}  # A fork leaves their ids stale.
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # It has just ended.
            if task.name not in own and not (task / "comm").read_text().startswith(
                _KERNELS_NATIVE_THREADS
            ):
                return True
    return False


def _is_kernels(thread: threading.Thread) -> bool:
    code = getattr(thread, "_target", None) or type(thread)
    return str(getattr(code, "__module__", "")).startswith(_KERNELS_MODULES)
