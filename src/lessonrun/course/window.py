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
    """The closing time, or the end of their time limit if that is sooner."""
    time_limit: timedelta | None
    released: datetime | None = None
    """When their marks were released, which also closes it."""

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
        ends = [one for one in (closes, begun and limit and begun + limit) if one]
        return cls(assignment.opens, due, min(ends, default=None), limit, released)

    def has_opened(self, now: datetime) -> bool:
        return self.opens is None or now >= self.opens

    def is_closed(self, now: datetime) -> bool:
        return self.last_moment is not None and now > self.last_moment

    @property
    def last_moment(self) -> datetime | None:
        """When the last work that counts can arrive."""
        return min(
            filter(None, (self.closes and self.closes + LEEWAY, self.released)), default=None
        )

    @property
    def first_deadline(self) -> datetime | None:
        """Until when it is sure that all their work counts."""
        return min(filter(None, (self.due, self.closes, self.released)), default=None)


def time_limit(assignment: Assignment, learner: Learner) -> timedelta | None:
    """Return a learner's time limit. An extension adds to it, if it no more than doubles it."""
    if (limit := assignment.time_limit) is None:
        return None
    if learner.time_share or learner.time_limit:
        return learner.time_limit or limit * learner.time_share
    return limit + learner.extension if learner.extension <= limit else limit
