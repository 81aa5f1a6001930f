"""Work out how much of a learner's work counts, going by when the server got each part of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from lessonrun.course.window import Window
from lessonrun.server.answers.sitting import Decision
from lessonrun.server.store import Store


class Event(NamedTuple):
    """A hand-in, or a change to their work."""

    received: float
    type: str
    """An entry's, or `notebook`."""
    written: str
    """When their computer says that it happened."""

    @property
    def is_change(self) -> bool:
        return self.type != "hand-in"


@dataclass(frozen=True)
class Cutoff:
    until: float
    """What had come by then is graded."""
    finished: float | None
    """The time by which that work is on time or late. None if there is none."""
    own_until: float
    """What `until` would be with no decision of staff's."""
    undecided: Sequence[Event]
    """What came later, and waits for staff."""


def events_of(store: Store, sitting: int) -> list[Event]:
    query = """SELECT received, type, written
        FROM entries WHERE sitting = ?1 AND (is_work OR type = 'hand-in')
        UNION ALL SELECT max(changed, min(received)), 'notebook', min(saved_at) FROM notebooks
        WHERE sitting = ?1 AND changed IS NOT NULL GROUP BY changed"""
    return sorted(map(Event._make, store.sql(query, sitting)), key=lambda one: one.received)


def cutoff(
    events: Sequence[Event],
    window: Window,
    grace: timedelta,
    decisions: Sequence[Decision] = (),
    resent: float | None = None,
) -> Cutoff:
    """Say what counts. `resent` is when they began to send again what a restored store lacked."""
    closing = window.last_moment.timestamp() if window.last_moment else math.inf
    if resent and window.due and resent > (deadline := (window.due + grace).timestamp()):
        closing = min(closing, max(deadline, resent - 1))  # It may have been on time.
    own_until = until = min(closing, _meant_to_count(events, closing, window.due, grace))
    finished = _last_change(events, until)
    if finished and window.due and window.closes and window.closes <= window.due + grace:
        finished = min(finished, window.closes.timestamp())  # The leeway is not lateness.
    for one in decisions:
        if one.counts != "no" and one.until > until:
            until, came = one.until, _last_change(events, one.until)
            in_time = min(came or math.inf, window.due.timestamp() if window.due else math.inf)
            finished = came if one.counts == "as-it-came" else finished or (came and in_time)
    settled = max([until, *(one.until for one in decisions)])
    later = [one for one in events if one.received > settled]
    is_meant = any(_was_meant(one, closing) for one in later) and any(e.is_change for e in later)
    return Cutoff(until, finished, own_until, later if is_meant else ())


def _meant_to_count(
    events: Sequence[Event], closing: float, due: datetime | None, grace: timedelta
) -> float:
    """After the due date, a stray keystroke must not make finished work late."""
    if due is None:
        return math.inf
    deadline, in_time = (
        (due + grace).timestamp(),
        [one for one in events if one.received <= closing],
    )
    if hand_ins := [one.received for one in in_time if one.type == "hand-in"]:
        return max(deadline, *hand_ins)
    went_on = any(one.type == "attempt" and one.received > deadline for one in in_time)
    return math.inf if went_on or _last_change(events, deadline) is None else deadline


def _last_change(events: Sequence[Event], until: float) -> float | None:
    return max((e.received for e in events if e.is_change and e.received <= until), default=None)


def _was_meant(event: Event, closing: float) -> bool:
    """Whether a learner may expect it to count. What is only typed after closing, they do not."""
    try:
        written = datetime.fromisoformat(event.written).timestamp()
    except (ValueError, OverflowError, OSError):
        return True
    return event.type in ("attempt", "hand-in") or min(event.received, written) <= closing
