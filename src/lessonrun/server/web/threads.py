"""Share the class server's threads out, so that nothing slow holds up a quick verdict."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lessonrun.server.web.call import Call, Route

T = TypeVar("T")

_REQUESTS_FOR_A_SECOND = 100
"""What a second of the processor counts as, against a learner's allowance."""
_LIGHT_BYTES, _LIGHT_SECONDS, _HEAVY_FOR_SECONDS = 1500, 0.05, 300


class Threads:
    def __init__(self) -> None:
        # Python runs one thread at a time, so more help only where they spend it waiting.
        self._quick, self._slow, self._staff, self._waiting = map(ThreadPoolExecutor, (3, 2, 4, 16))
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._heavy_until: dict[int, float] = {}

    async def run(self, work: Callable[[], T], call: Call, route: Route) -> T:
        """Do a request's work. A learner's are done one at a time, in the order that they came."""
        loop = asyncio.get_running_loop()
        if call.person.is_staff:
            return await loop.run_in_executor(self._staff, work)
        offered = call.service.classroom.lessons.get(int(call.parts[0])) if call.parts else None
        threads = self._slow if route.is_slow else self._quick
        threads = self._waiting if offered and offered.edition.may_keep_waiting else threads
        async with self._turns[call.person.id]:
            if threads is self._quick and self._is_light(call):
                reply, seconds = _timed(work)
            else:
                reply, seconds = await loop.run_in_executor(threads, _timed, work)
        if seconds > _LIGHT_SECONDS and not route.is_slow:
            self._heavy_until[call.person.id] = time.monotonic() + _HEAVY_FOR_SECONDS
        call.charge(0 if route.is_slow else int(seconds * _REQUESTS_FOR_A_SECOND))
        return reply

    def _is_light(self, call: Call) -> bool:
        """Whether to answer at once, since passing it to a thread would cost as much as its work.

        It is a short answer, from a learner none of whose requests has lately taken long.
        """
        was_heavy = time.monotonic() < self._heavy_until.get(call.person.id, 0)
        return 0 < len(call.body) <= _LIGHT_BYTES and not was_heavy


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.thread_time()
    return work(), time.thread_time() - started
