"""A learner's marks as they stand: the automatic ones, then overrides, excuses and lateness."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lessonrun.course.lateness import Penalty, days_late
from lessonrun.digests import code_digest
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Policy, Problem, Receipt, StoredLesson
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.lesson.variants import draw_variant
from lessonrun.questions.judging import Question
from lessonrun.records.grade import Grade, Override
from lessonrun.scoring.examples import standing_overrides

Status = Problem | Literal["graded", "late", "needs-review", "excused"]

TOTAL = ""
"""Stands for the total, among the ids of questions."""


@dataclass(frozen=True)
class QuestionGrade:
    """One learner's mark for one question."""

    question: Question
    grade: Grade | None
    override: Override | None
    excused: bool

    @property
    def points(self) -> float | None:
        if self.excused:
            return None
        if self.override:
            return self.override.points
        return self.grade.result.points if self.grade else None

    @property
    def is_broken(self) -> bool:
        is_settled = self.excused or self.override
        return not is_settled and (self.grade is None or self.grade.result.status == "broken")

    @property
    def outdated(self) -> str | None:
        """Why an override, which still stands, deserves another look."""
        override, worth = self.override, self.question.spec.points
        if override and self.grade and override.answer != self.grade.answer:
            return "The answer has changed since it was marked."
        if override and override.max_points != worth:
            return f"It was marked out of {override.max_points:g}, and is now out of {worth:g}."
        return None

    @property
    def needs_review(self) -> bool:
        if self.excused or self.override:
            return not self.excused and self.outdated is not None
        return bool(self.grade and self.grade.result.needs_review)


@dataclass(frozen=True)
class LearnerGrades:
    """One learner's marks."""

    receipt: Receipt
    lines: Mapping[str, QuestionGrade]
    policy: Policy

    @property
    def key(self) -> str:
        return self.receipt.learner.key

    @cached_property
    def status(self) -> Status:
        lines = self.lines.values()
        if all(line.excused for line in lines):
            return "excused"
        if any(line.is_broken for line in lines):
            return self.receipt.problem or "broken"
        if any(line.needs_review for line in lines):
            return "needs-review"
        return "late" if self.days_late else "graded"

    @property
    def max_points(self) -> float:
        lines = self.lines.values()
        return round(sum(one.question.spec.points_possible for one in lines if not one.excused), 4)

    @property
    def earned(self) -> float | None:
        """None where there is no grade. An answer that awaits its marker adds nothing yet."""
        if self.status not in ("graded", "late", "needs-review"):
            return None
        return sum(line.points or 0 for line in self.lines.values())

    @property
    def penalty(self) -> float:
        rule = Penalty.read(self.policy.late_penalty or "0")
        return round(rule.cost(self.earned or 0, self.days_late), 4)

    @property
    def points(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)

    @property
    def scaled_points(self) -> float | None:
        """Out of the whole lesson's points, also for one who is excused from part of it."""
        whole = sum(line.question.spec.points_possible for line in self.lines.values())
        if self.points is None or not self.max_points:
            return self.points
        lines = self.lines.values()
        extra = sum(one.points or 0 for one in lines if one.question.spec.is_extra_credit)
        extra *= self.points / (self.earned or 1)  # It is not scaled up, but lateness costs it too.
        return (self.points - extra) * whole / self.max_points + extra

    @property
    def is_whole(self) -> bool:
        """Whether every question that counts has points."""
        return all(line.excused or line.points is not None for line in self.lines.values())

    @cached_property
    def days_late(self) -> int:
        receipt, learner = self.receipt, self.receipt.learner
        due, submitted = learner.due or self.policy.due, learner.submitted or receipt.submitted
        if due is None:
            return 0
        if submitted is None:
            has_more_time = learner.due or learner.extension
            return int(receipt.timed_by == "canvas-late" and not has_more_time)
        return days_late(submitted, due + learner.extension)

    def notes(self) -> list[str]:
        """For the instructor."""
        receipt = self.receipt
        if self.status == "excused":
            return []
        notes = [*receipt.notes, *receipt.remarks]
        if self.policy.roster and not receipt.learner.on_roster:
            notes.append("They are not on the roster.")
        if self.days_late:
            basis = "roster" if receipt.learner.submitted else receipt.timed_by
            days = f"{self.days_late} day{'s' * (self.days_late > 1)}"
            notes.append(f"Late by {days}{_BASES.get(basis, '')}, which costs {self.penalty:g}.")
        elif receipt.timed_by == "canvas-late" and not receipt.learner.submitted:
            notes.append("Canvas says that it is late, and not by how much. Nothing was taken off.")
        for name, line in self.lines.items():
            if line.is_broken and line.grade:
                cause = line.grade.details[:1] or (line.grade.result.ai_feedback[0].text,)
                notes.append(f"{name}: {' '.join(cause[0].split())}")
            elif line.grade and line.needs_review:
                reasons = line.grade.doubts
                if line.points is None and not reasons:
                    reasons = line.grade.details[:1] or ("It is waiting for you to mark it.",)
                notes += [f"{name}: {' '.join(reason.split())}" for reason in reasons]
        return notes

    def as_points(self) -> dict[str, float | None]:
        return {TOTAL: self.points, **{name: line.points for name, line in self.lines.items()}}


_BASES: dict[str | None, str] = {
    "file": ", going by the file's time",
    "canvas-late": " or more, going by Canvas",
}


class ClassGrades:
    """A class's marks, read from its gradebook one learner at a time."""

    def __init__(self, book: Gradebook, *, finished: bool = True) -> None:
        if finished and not book.setting("finished"):
            raise LessonrunError(
                f"{book.folder}: its grading has not finished. Run `lessonrun grade` again, "
                "which resumes it, or wait if it is running."
            )
        self.book = book
        self.lesson = StoredLesson.model_validate(book.setting("lesson")).lesson()
        self.policy = Policy.model_validate(book.setting("policy"))

    @property
    def is_from_this_lessonrun(self) -> bool:
        """Whether the code that made the grades is the code that is running."""
        return bool(self.book.setting("code") == code_digest())

    def __iter__(self) -> Iterator[LearnerGrades]:
        keys = sorted(self.book.learners(), key=lambda key: (key.casefold(), key))
        return filter(None, map(self.of, keys))

    def of(self, key: str) -> LearnerGrades | None:
        if (receipt := self.book.receipt(key)) is None:
            return None
        learner, grades = receipt.learner, self.book.grades(key)
        overrides = standing_overrides(self.book.overrides(key))
        undrawn = receipt.undrawn
        if undrawn is None and self.lesson.undrawn:
            variant = draw_variant(self.lesson.original, self.lesson.id, key)
            undrawn = tuple(variant.undrawn if variant else ())
        lines = {
            name: QuestionGrade(
                question,
                grades.get(name),
                overrides.get((key, name)),
                learner.excused or name in learner.excused_from,
            )
            for name, question in self.lesson.questions.items()
            if name not in (undrawn or ())
        }
        return LearnerGrades(receipt, lines, self.policy)
