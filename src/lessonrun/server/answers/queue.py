"""A bounded queue of slow verdicts, which is fair between learners."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from lessonrun import limits

MOST_EACH = 20

_log = logging.getLogger(__name__)


@dataclass
class _Line:
    """One learner's jobs, which are done one at a time and in order."""

    turn: float
    jobs: deque[Callable[[], None]] = field(default_factory=deque)
    is_running: bool = False
    emptied: Future[None] = field(default_factory=Future)


class FairQueue:
    """The next turn goes to whoever has had the least time, so endless loops delay their author."""

    def __init__(self, workers: int) -> None:
        self._changed = threading.Condition()
        self._lines: dict[int, _Line] = {}
        self._had: dict[int, float] = {}
        """By person, where their last job left them on the clock."""
        self._clock = 0.0
        """The turn of the job that was last begun. Nobody can save up time by staying away."""
        self._size, self._most = 0, limits.queued()
        self._is_open = True
        for _ in range(workers):
            threading.Thread(target=self._work, daemon=True).start()

    def __len__(self) -> int:
        return self._size

    def has_room(self, person: int, more: int = 0) -> bool:
        """Whether it can take a job of someone's, after `more` that they are about to add."""
        line = self._lines.get(person)
        return self._size + more < self._most and (len(line.jobs) if line else 0) + more < MOST_EACH

    def add(self, person: int, job: Callable[[], None]) -> None:
        with self._changed:
            turn = max(self._clock, self._had.get(person, 0))
            self._lines.setdefault(person, _Line(turn)).jobs.append(job)
            self._size += 1
            self._changed.notify()

    def emptied(self, person: int) -> Future[None] | None:
        """Return what is done when all of someone's jobs are. None if they have none."""
        line = self._lines.get(person)
        return line.emptied if line else None

    def close(self) -> None:
        """Begin no more jobs."""
        self._is_open = False

    def _work(self) -> None:
        while True:
            with self._changed:
                while not (self._is_open and (waiting := self._waiting())):
                    self._changed.wait()
                person = min(waiting, key=lambda one: self._lines[one].turn)
                line = self._lines[person]
                line.is_running, self._clock = True, max(self._clock, line.turn)
            started = time.monotonic()
            try:
                line.jobs[0]()
            except BaseException as error:  # It is still in the store, and is queued again.
                _log.log(
                    logging.WARNING if self._is_open else logging.DEBUG, "Not judged: %r", error
                )
            self._finish(person, line, time.monotonic() - started)

    def _waiting(self) -> list[int]:
        return [person for person, line in self._lines.items() if not line.is_running]

    def _finish(self, person: int, line: _Line, seconds: float) -> None:
        with self._changed:
            line.jobs.popleft()
            self._size -= 1
            self._had[person] = line.turn = line.turn + seconds
            line.is_running = False
            if not line.jobs:
                del self._lines[person]
                line.emptied.set_result(None)
            self._changed.notify()
