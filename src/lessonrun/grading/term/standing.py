"""Where a learner stands in a course: each assignment, their total, and signs of falling behind."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple, Self

from lessonrun.course.course_file import Assignment, Course
from lessonrun.course.people.learner import Learner
from lessonrun.course.totals import Score, Total, total
from lessonrun.course.window import Window
from lessonrun.grading.gradebook.assignment import AssignmentGrades
from lessonrun.grading.gradebook.totals import LearnerGrades

NOT_DUE = "not-due"
_SETTLED = ("graded", "late", "missing", "excused", NOT_DUE)
_LOW_PERCENT = 60
_STEEP_FALL = 0.2
_RECENT = 2


class Line(NamedTuple):
    """One question, as a learner's page lists it."""

    title: str
    points: float | None
    possible: float
    comment: str


@dataclass(frozen=True)
class Entry:
    """A learner's result for one assignment."""

    assignment: Assignment
    status: str
    points: float | None
    """After any penalty. None if no work was graded."""
    possible: float
    """What counts so far. It leaves out what is excused, not yet due, or stopped by our fault."""
    due: datetime | None
    days_late: int
    slip_days: int
    penalty: float
    absent: tuple[str, ...]
    """The titles of the notebooks that are overdue, if others came."""
    lines: tuple[Line, ...]
    may_have_sent: bool = False
    """They seem to have sent nothing, but some work is not yet anyone's."""

    @classmethod
    def of(
        cls,
        grades: AssignmentGrades,
        assignment: Assignment,
        titles: Sequence[str],
        grace: timedelta,
        now: datetime,
    ) -> Self:
        notebooks, due = grades.notebooks, grades.learner.deadline(assignment.due)
        end = due or Window.of(assignment, grades.learner).closes
        is_due = now > end + grace if end else not (assignment.opens and now < assignment.opens)

        def counts(one: LearnerGrades) -> bool:
            return one.status != "broken" and (is_due or one.points is not None)

        graded = [one for one in notebooks if one.points is not None]
        return cls(
            assignment,
            status=NOT_DUE if grades.status == "missing" and not is_due else grades.status,
            points=round(sum(one.points or 0 for one in graded), 4) if graded else None,
            possible=sum(one.max_points for one in notebooks if counts(one)),
            due=due,
            days_late=max((one.days_late for one in graded), default=0),
            slip_days=max((one.slip_days for one in graded), default=0),
            penalty=sum(one.penalty for one in graded),
            absent=tuple(
                title
                for title, one in zip(titles, notebooks, strict=True)
                if graded and is_due and one.status == "missing"
            ),
            lines=tuple(
                Line(
                    line.question.title,
                    line.points,
                    line.question.spec.points_possible,
                    line.comment,
                )
                for one in graded
                for line in one.lines.values()
                if not line.excused
            ),
        )

    @property
    def share(self) -> float | None:
        return (self.points or 0) / self.possible if self.possible else None

    @property
    def is_settled(self) -> bool:
        return self.status in _SETTLED and not self.may_have_sent


@dataclass(frozen=True)
class Standing:
    course: Course
    learner: Learner
    entries: Sequence[Entry]
    """In order of due date."""

    @cached_property
    def total(self) -> Total:
        scores = [
            Score(one.assignment.name, one.assignment.category, one.points or 0, one.possible)
            for one in self.entries
        ]
        return total(scores, self.course.categories)

    @property
    def is_provisional(self) -> bool:
        """Whether something that waits for a person may change the total."""
        return not all(one.is_settled for one in self.entries)

    @property
    def slip_days_left(self) -> int:
        return self.course.late.slip_days - sum(one.slip_days for one in self.entries)

    def concerns(self) -> Iterator[str]:
        """Yield each sign that they are falling behind. Work that waits for staff is no sign."""
        counted = [one for one in self.entries if one.is_settled and one.possible]
        missing = [one.assignment.name for one in counted if one.status == "missing"]
        if len(missing) > 1 or (counted and counted[-1].status == "missing"):
            yield f"Did not hand in {', '.join(missing)}."
        settled = Standing(self.course, self.learner, counted).total.percent
        if settled is not None and settled < _LOW_PERCENT:
            yield f"Has {settled:.0f}% on the work that is marked."
        shares = [one.share or 0 for one in counted]
        if len(shares) >= 2 * _RECENT:
            before, lately = map(statistics.fmean, (shares[:-_RECENT], shares[-_RECENT:]))
            if before - lately >= _STEEP_FALL:
                yield f"Has gone from {before:.0%} to {lately:.0%} on the last {_RECENT}."
        if len(counted) >= _RECENT and all(one.days_late for one in counted[-_RECENT:]):
            yield f"Was late with the last {_RECENT}."
