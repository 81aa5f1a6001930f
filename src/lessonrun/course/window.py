"""Work out when a learner may work on an assignment that the class server gives out."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from lessonrun.course.course_file import Assignment
from lessonrun.course.people.learner import Learner

LEEWAY = timedelta(seconds=5)
"""What is typed in the last moment takes this long, at most, to reach the server."""


@dataclass(frozen=True)
class Window:
    """One learner's times for one assignment."""

    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    """The earliest of the closing time, the end of their time limit, and their marks' release."""
    time_limit: timedelta | None

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        learner: Learner,
        begun: datetime | None = None,
        released: datetime | None = None,
    ) -> Self:
        due, limit = learner.deadline(assignment.due), time_limit(assignment, learner)
        closes = assignment.closes
        if closes and due and assignment.due:
            closes += max(timedelta(0), due - assignment.due)
        elif closes:
            closes = max(closes, learner.due or closes) + learner.extension
        ends = [one for one in (closes, begun and limit and begun + limit, released) if one]
        return cls(assignment.opens, due, min(ends, default=None), limit)

    def has_opened(self, now: datetime) -> bool:
        return self.opens is None or now >= self.opens

    def is_closed(self, now: datetime) -> bool:
        return self.closes is not None and now > self.closes + LEEWAY


def time_limit(assignment: Assignment, learner: Learner) -> timedelta | None:
    """Return a learner's time limit. An extension adds to it, if it no more than doubles it."""
    if (limit := assignment.time_limit) is None:
        return None
    if learner.time_share or learner.time_limit:
        return learner.time_limit or limit * learner.time_share
    return limit + learner.extension if learner.extension <= limit else limit
