"""What a gradebook holds."""

from datetime import datetime
from typing import Any, Literal

from lessonrun.course.roster import Learner
from lessonrun.records.formats import Document
from lessonrun.records.result import Result

Problem = Literal["missing", "unreadable", "wrong-lesson", "no-answers", "broken"]


class Policy(Document):
    """The options that a gradebook remembers from one run to the next."""

    roster: str | None = None
    due: datetime | None = None
    late_penalty: str | None = None
    timeout: float | None = None


class Submission(Document):
    learner: Learner
    source: str
    """The folder or zip in which it was looked for."""
    file: str = ""
    problem: Problem | None = None
    """Why there is nothing to grade."""
    notes: tuple[str, ...] = ()
    """About the file."""
    remarks: tuple[str, ...] = ()
    """About its grading."""
    submitted: datetime | None = None
    timed_by: Literal["file", "timestamp", "canvas", "canvas-late"] | None = None
    replaced: tuple[str, ...] = ()
    """Digests of their work from other folders or zips, which this has replaced."""


class Grade(Document):
    """The automatic verdict on the answer that counts."""

    answer: dict[str, Any]
    result: dict[str, Any]
    attempts: int = 0
    hints: int = 0
    details: tuple[str, ...] = ()
    """For the instructor alone: these may quote hidden cases."""
    learned_from: int = 0
    """The scorer knew the question's overrides up to this one."""
    fingerprint: str = ""
    """Of all that the verdict depends on. While that stays the same, so does the verdict."""

    @property
    def verdict(self) -> Result:
        return Result.from_json(self.result)


class Override(Document):
    """An instructor's mark. None is ever changed or deleted: the latest stands."""

    id: int = 0
    learner: str
    question: str
    points: float | None
    """None withdraws the earlier ones."""
    max_points: float
    answer: dict[str, Any]
    """The answer that was marked."""
    met: dict[str, bool]
    teaches: bool = True
    """Whether the prose scorer may learn from it."""
    comment: str = ""
    """For the learner."""
    who: str
    at: str
    why: str
