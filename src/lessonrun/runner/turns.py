"""Let kernels work side by side, except when one must have the machine to itself."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._running = 0
        self._waiting_to_be_alone = 0
        self._is_reserved = False

    @contextmanager
    def take(self, *, alone: bool) -> Iterator[Callable[[], None]]:
        """Wait for a turn. One that is `alone` can let the others back in, by calling its value."""
        with self._changed:
            self._waiting_to_be_alone += alone
            try:
                self._changed.wait_for(self._is_idle if alone else self._is_open)
            finally:
                self._waiting_to_be_alone -= alone
            self._running += 1
            self._is_reserved = alone

        def share() -> None:
            nonlocal alone
            with self._changed:
                if alone:
                    self._is_reserved = alone = False
                self._changed.notify_all()

        try:
            yield share
        finally:
            with self._changed:
                self._running -= 1
                share()

    def _is_idle(self) -> bool:
        return not self._running

    def _is_open(self) -> bool:
        return not (self._is_reserved or self._waiting_to_be_alone)


def work_as_batch() -> None:
    """Have Linux let this thread, and all that it starts, wait its turn when it is woken.

    A kernel's threads and ours wake one another for every message. This nearly halves the switches.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
