"""What a marker was looking at when they marked, so that a stale page cannot undo newer work."""

from dataclasses import astuple, dataclass
from typing import Self

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports.answer_text import answer_text, likeness
from lessonrun.grading.shown import to_show
from lessonrun.questions.kinds.manual import Manual


class Stale(LessonrunError):
    """A regrade has changed the answer or its points since the marker saw it."""


@dataclass(frozen=True)
class View:
    """An answer as it stood. As text, it is the `answerKey` that the page sends back."""

    answer: str
    edition: str
    automatic: str
    worth: str
    last_override: int

    @classmethod
    def of(
        cls, grades: ClassGrades, sheet: LearnerGrades, line: QuestionGrade, last_override: int
    ) -> Self:
        automatic, worth = line.grade and line.grade.result.points, line.question.spec.points
        return cls(
            answer_digest(sheet, line),
            grades.edition[:8],
            f"{automatic}",
            f"{worth}",
            last_override,
        )

    @classmethod
    def read(cls, text: str) -> Self:
        match text.split(":"):
            case [answer, edition, automatic, worth, last] if last.isdecimal():
                return cls(answer, edition, automatic, worth, int(last[:18]))
        raise Stale("A regrade has changed this answer. Reload the page.")

    def require_still_true(self, now: "View") -> None:
        if self.answer != now.answer:
            raise Stale("A regrade has changed this answer. Look again before you mark it.")
        if self.worth != now.worth:
            raise Stale("A regrade has changed what this question is worth. Look again.")
        if self.edition != now.edition and self.automatic != now.automatic:
            raise Stale(
                "A regrade has changed this answer's points. Look again before you mark it."
            )

    def __str__(self) -> str:
        return ":".join(map(str, astuple(self)))


def answer_digest(sheet: LearnerGrades, line: QuestionGrade) -> str:
    """Return a digest that is equal for answers that a marker would not tell apart."""
    spec, grade = line.question.spec, line.grade
    if grade is None:
        return digest(sheet.receipt.learner.group or sheet.key)
    if isinstance(spec, Manual) and spec.task:  # The work may be anywhere in the notebook.
        return digest(sheet.receipt.learner.group or sheet.key, sheet.receipt.work, grade.answer)
    outputs, saved = to_show(grade)
    shown = [one.digest for one in (*outputs, *saved, *grade.pasted) if spec.marked_by_hand]
    return digest(likeness(spec, answer_text(spec, grade.answer)), grade.result.prompt, shown)
