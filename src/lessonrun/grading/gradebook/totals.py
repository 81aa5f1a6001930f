"""A learner's marks as they stand: the automatic ones, then overrides, excuses and lateness."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lessonrun.course.lateness import Penalty
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.words import words_of
from lessonrun.digests import code_digest
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.lateness import Lateness, counted, lateness_of
from lessonrun.grading.gradebook.rows import (
    LateCharge,
    Policy,
    Problem,
    Receipt,
    RegradeRequest,
    StoredLesson,
)
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.variants import draw_variant
from lessonrun.questions.judging import Question
from lessonrun.records.grade import Grade, Override, RubricItem
from lessonrun.records.result import Feedback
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
    items: tuple[RubricItem, ...] = ()
    """The rubric items that its marker applied."""
    request: RegradeRequest | None = None
    """The learner's request for a regrade, until a marker replies."""

    @property
    def comment(self) -> str:
        """What its marker says to the learner: the rubric items, and then their own words."""
        items = [f"{item.text} ({item.points:+g})" for item in self.items]
        return "; ".join(filter(None, [*items, self.override.comment if self.override else ""]))

    @property
    def remarks(self) -> tuple[Feedback, ...]:
        """What the scorer says to the learner, unless a marker has overruled it."""
        if self.grade is None or self.excused:
            return ()
        result, mark = self.grade.result, self.override
        stands = mark is None or (mark.points == result.points and not result.could_not_tell)
        return result.ai_feedback if stands else ()

    @property
    def points(self) -> float | None:
        if self.excused:
            return None
        if self.override:
            return min(self.override.points or 0, self.question.spec.points)
        return self.grade.result.points if self.grade else None

    @property
    def is_broken(self) -> bool:
        is_settled = self.excused or self.override
        return not is_settled and (self.grade is None or self.grade.result.status == "broken")

    @property
    def outdated(self) -> str | None:
        """Why an override, which still stands, deserves another look."""
        override, grade, worth = self.override, self.grade, self.question.spec.points
        if override is None:
            return None
        is_same_picture = grade and override.pasted in (None, tuple(p.digest for p in grade.pasted))
        if grade and not (override.answer == grade.answer and is_same_picture):
            return "The answer has changed since it was marked."
        if override.max_points != worth:
            given = f"{override.points:g} of {override.max_points:g}"
            return f"It was marked {given}, and is now out of {worth:g}."
        now = grade.result.points if grade else None
        # The prose scorer also moves as it learns from marks, which is no reason to look again.
        has_learned = (
            grade and grade.learned_from and override.version in ("", self.question.version)
        )
        if now not in (None, override.automatic, override.points) and not has_learned:
            return f"Since it was marked, a regrade has changed the scorer's points to {now:g}."
        return None

    @property
    def needs_review(self) -> bool:
        if self.request:
            return True
        if self.excused or self.override:
            return not self.excused and self.outdated is not None
        return bool(self.grade and self.grade.result.needs_review)


@dataclass(frozen=True)
class LearnerGrades:
    """One learner's marks."""

    receipt: Receipt
    lines: Mapping[str, QuestionGrade]
    policy: Policy
    lateness: Lateness
    """This notebook's own."""
    charge: LateCharge | None

    @property
    def key(self) -> str:
        return self.receipt.learner.key

    @cached_property
    def status(self) -> Status:
        lines = self.lines.values()
        if all(line.excused for line in lines):
            return "excused"
        if self.receipt.is_held or any(line.is_broken for line in lines):
            return "needs-review" if self._is_marked_in_part else self.receipt.problem or "broken"
        if self.receipt.doubt or self.lateness.doubt or any(line.needs_review for line in lines):
            return "needs-review"
        return "late" if self.days_late else "graded"

    @property
    def _is_marked_in_part(self) -> bool:
        """Whether a person has begun to mark work that could not be read, or did not come."""
        lines = self.lines.values()
        has_no_work = self.receipt.problem not in (None, "broken") and not self.receipt.is_held
        return (
            has_no_work
            and any(one.override for one in lines)
            and any(one.is_broken for one in lines)
        )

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
        share = self.charge.share if self.charge else 1
        return round(rule.cost(self.earned or 0, self.days_late - self.slip_days, share), 4)

    @property
    def points(self) -> float | None:
        return None if self.earned is None else round(self.earned - self.penalty, 4)

    @property
    def whole_points(self) -> float:
        """What the lesson is out of for one who is excused from nothing."""
        return sum(line.question.spec.points_possible for line in self.lines.values())

    @property
    def scaled_points(self) -> float | None:
        """Out of the whole lesson's points, also for one who is excused from part of it."""
        if self.points is None or not self.max_points:
            return self.points
        lines = self.lines.values()
        extra = sum(one.points or 0 for one in lines if one.question.spec.is_extra_credit)
        extra *= self.points / (self.earned or 1)  # It is not scaled up, but lateness costs it too.
        return (self.points - extra) * self.whole_points / self.max_points + extra

    @property
    def is_whole(self) -> bool:
        """Whether every question that counts has points."""
        return all(line.excused or line.points is not None for line in self.lines.values())

    @property
    def days_late(self) -> int:
        """In a course, those of the whole assignment."""
        return self.charge.days if self.charge else self.lateness.days

    @property
    def may_be_late(self) -> bool:
        """Whether a person must decide how late it is."""
        return bool(self.lateness.doubt) and self.earned is not None

    @property
    def slip_days(self) -> int:
        return self.charge.slip_days if self.charge else 0

    def notes(self) -> list[str]:
        """For the instructor."""
        receipt = self.receipt
        if self.status == "excused":
            return []
        notes = [*filter(None, [receipt.doubt]), *receipt.queries, *receipt.notes, *receipt.remarks]
        if self.policy.roster and not (receipt.learner.on_roster or self.status == "held"):
            notes.append("They are not on the roster.")
        if self._is_marked_in_part:
            rest = ", ".join(name for name, line in self.lines.items() if line.is_broken)
            notes.append(f"It is marked in part, and counts 0 so far for {rest}.")
        if self.may_be_late:
            notes.append(f"{self.lateness.doubt} Nothing is taken off until you decide.")
        if self.days_late and self.earned is not None:
            slip = f" Slip days cover {self.slip_days}." if self.slip_days else ""
            late = f"{counted(self.days_late)}{self.lateness.basis}"
            notes.append(f"Late by {late}, which costs {self.penalty:g}.{slip}")
        for name, line in self.lines.items():
            if line.request:
                notes.append(
                    f"{name}: They ask for a regrade: {' '.join(line.request.text.split())}"
                )
            elif line.is_broken and line.grade:
                cause = line.grade.details[:1] or (line.grade.result.ai_feedback[0].text,)
                notes.append(f"{name}: {' '.join(cause[0].split())}")
            elif line.grade and line.needs_review:
                reasons = (line.outdated,) if line.outdated else line.grade.doubts
                if line.points is None and not reasons:
                    reasons = line.grade.details[:1] or ("It is waiting for you to mark it.",)
                notes += [f"{name}: {' '.join(reason.split())}" for reason in reasons]
        return notes

    def as_points(self) -> dict[str, float | None]:
        return {TOTAL: self.points, **{name: line.points for name, line in self.lines.items()}}


class ClassGrades:
    """A class's marks, read from its gradebook one learner at a time."""

    def __init__(
        self, book: Gradebook, loaded: Mapping[str, Lesson] | None = None, *, finished: bool = True
    ) -> None:
        """`loaded` has the lessons that the caller has read already, by `edition`."""
        if finished and not book.setting("finished"):
            raise LessonrunError(
                f"{book.folder}: its grading has not finished. Run `lessonrun grade` again, "
                "which resumes it, or wait if it is running."
            )
        self.book = book
        self.edition: str = book.setting("edition") or ""
        """A digest of the lesson and the code that the grades were made with."""
        known = (loaded or {}).get(self.edition)
        self.lesson = known or StoredLesson.model_validate(book.setting("lesson")).lesson()
        self.policy = Policy.model_validate(book.setting("policy"))

    @property
    def is_from_this_lessonrun(self) -> bool:
        """Whether the code that made the grades is the code that is running."""
        return bool(self.book.setting("code") == code_digest())

    def __iter__(self) -> Iterator[LearnerGrades]:
        return filter(None, map(self.of, self.learners()))

    def learners(self) -> list[str]:
        """List the learners' keys, in order."""
        return sorted(self.book.learners(), key=lambda key: (key.casefold(), key))

    def teammates(self, key: str) -> list[Learner]:
        """List the others whom a learner's work counts for."""
        return [one for one in self._teams.get(key, ()) if one.key != key]

    def _rubric(self, items: Sequence[int]) -> Iterator[RubricItem]:
        rubric = self.book.rubric() if items else {}
        return (rubric[one] for one in items if not rubric[one].is_deleted)

    @cached_property
    def _teams(self) -> dict[str, list[Learner]]:
        groups = defaultdict(list)
        for learner in self.book.people(in_groups=True).values():
            groups[words_of(learner.group)].append(learner)
        return {one.key: members for members in groups.values() for one in members}

    def of(self, key: str, only: str | None = None) -> LearnerGrades | None:
        """Return a learner's marks, or `only` that for one question, which is quicker."""
        if (receipt := self.book.receipt(key)) is None:
            return None
        learner, grades = receipt.learner, self.book.grades(key, only)
        overrides = standing_overrides(history := self.book.overrides(key))
        requests = self.book.regrade_requests(key)
        undrawn = receipt.undrawn
        if undrawn is None and self.lesson.undrawn:
            variant = draw_variant(self.lesson.original, self.lesson.id, key)
            undrawn = tuple(variant.undrawn if variant else ())
        lines = {
            name: QuestionGrade(
                question,
                grades.get(name),
                override := overrides.get((key, name)),
                learner.excused or name in learner.excused_from,
                tuple(self._rubric(override.items)) if override else (),
                _unanswered(requests.get(name), history),
            )
            for name, question in self.lesson.questions.items()
            if name not in (undrawn or ()) and only in (None, name)
        }
        lateness = lateness_of(receipt, self.policy, self.book.ruling(key))
        return LearnerGrades(receipt, lines, self.policy, lateness, self.book.charge(key))


def _unanswered(
    request: RegradeRequest | None, history: Sequence[Override]
) -> RegradeRequest | None:
    """Return a request, unless a person has marked its answer since."""
    if request is None:
        return None
    since = (one for one in history if one.id > request.last_override and not one.follows_rubric)
    # Accepting what a mark teaches stores the mark again, under its old time.
    replies = (one for one in since if one.question == request.question and one.at >= request.at)
    return None if any(replies) else request
