"""The row that says how one learner stands with one lesson."""

import json
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from lessonrun.course.course_file import Assignment
from lessonrun.course.people.learner import Learner
from lessonrun.course.window import Window
from lessonrun.records.formats import Document
from lessonrun.server.store import Store


class Decision(Document):
    """A person's word on the work that came after a learner's time was up."""

    until: float
    """When the last of that work came."""
    counts: Literal["on-time", "as-it-came", "no"]
    who: str
    at: str


class Sitting(NamedTuple):
    id: int
    lesson: int
    person: int
    edition: str
    """The one that their answers are judged by, which is the one that their copy is of."""
    stamp: str | None
    """Of their variant."""
    begun: float
    changed: float | None
    """When their work last changed. None if they have done nothing."""
    touched: float | None
    """When anything last happened that could change their grade."""
    handed_in: float | None
    released: float | None
    """When their marks were first shown, which closed the lesson for them."""
    is_shown: bool
    resent: float | None
    """When their computer last proved to have work that the store had lost."""
    revision: int
    size: int
    decided: str

    @property
    def decisions(self) -> list[Decision]:
        return [Decision.model_validate(one) for one in json.loads(self.decided)]

    @property
    def last_worked(self) -> float:
        return max(self.changed or 0, self.handed_in or 0)

    def window(self, assignment: Assignment, learner: Learner) -> Window:
        released = moment(self.released) if self.released else None
        return Window.of(assignment, learner, moment(self.begun), released)


def sittings(store: Store, lesson: int, person: int | None = None) -> list[Sitting]:
    """Return a lesson's sittings, or only one person's."""
    whose = () if person is None else (person,)
    query = f"SELECT * FROM sittings WHERE lesson = ?{' AND person = ?' * len(whose)}"
    return list(map(Sitting._make, store.sql(query, lesson, *whose)))


def add_sitting(store: Store, lesson: int, person: int, edition: str, begun: float) -> None:
    query = "INSERT OR IGNORE INTO sittings (lesson, person, edition, begun) VALUES (?, ?, ?, ?)"
    store.sql(query, lesson, person, edition, begun)


def update_sitting(store: Store, sitting: int, **columns: object) -> None:
    names = ", ".join(f"{name} = ?" for name in columns)
    store.sql(f"UPDATE sittings SET {names} WHERE id = ?", *columns.values(), sitting)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
