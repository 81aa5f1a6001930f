"""Stop a case that runs for too long, without charging it for a busy machine."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

MOST_STRETCH = 3
"""However busy the machine is, a case gets at most this many times its limit."""


class TimeUp(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


class Clock:
    """Counts down a thread's time, leaving out what it spends waiting for a processor."""

    def __init__(self, seconds: float, native_id: int) -> None:
        self._seconds = seconds
        self._statistics = Path(f"/proc/{native_id}/schedstat")
        self._started, self._waited_before = time.monotonic(), self._waited()

    def left(self) -> float:
        elapsed = time.monotonic() - self._started
        waited = max(0, self._waited() - self._waited_before)
        return min(self._seconds + waited, MOST_STRETCH * self._seconds) - elapsed

    def _waited(self) -> float:
        try:
            return int(self._statistics.read_bytes().split()[1]) / 1e9
        except OSError:  # Only Linux keeps this figure.
            return 0


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` in the block once its time is up, or after it if the block swallows that."""
    clock = Clock(seconds, threading.get_native_id())
    can_signal = hasattr(signal, "setitimer") and (
        threading.current_thread() is threading.main_thread()
    )
    expired = threading.Event()
    with (_alarm if can_signal else _watching_thread)(clock, seconds, expired):
        yield
    if expired.is_set():
        raise TimeUp


@contextlib.contextmanager
def _alarm(clock: Clock, seconds: float, expired: threading.Event) -> Iterator[None]:
    def ring(*_: object) -> None:
        if (left := clock.left()) > 0.001:
            signal.setitimer(signal.ITIMER_REAL, left)
        else:
            expired.set()
            raise TimeUp

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def _watching_thread(clock: Clock, seconds: float, expired: threading.Event) -> Iterator[None]:
    """Stops a loop where there are no signals. It cannot cut a sleep short."""
    import ctypes

    target, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        left = seconds
        while not done.wait(left):
            if (left := clock.left()) <= 0:
                expired.set()
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(TimeUp))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
