"""Record an instructor's marks, as the review page sends them."""

from pydantic import Field

from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.review.queue import answer_key
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.records.grade import Override


class Decision(Document):
    """A mark for a group of answers, as the page sends it."""

    question: str
    learners: tuple[str, ...] = Field(min_length=1)
    answer_key: str
    points: float | None = Field(allow_inf_nan=False)
    met: dict[str, bool] = Field(default_factory=dict)
    teaches: bool = True
    ask_first: bool = False
    """Let it teach only after the marker has accepted what that would move."""
    comment: str = Field("", max_length=10_000)
    why: str = Field("", max_length=10_000)


def question_of(grades: ClassGrades, name: str) -> Question:
    questions = grades.lesson.questions
    if name not in questions:
        raise LessonrunError(f"There is no question {name!r}. {suggest(name, questions)}")
    return questions[name]


def record(grades: ClassGrades, decision: Decision, who: str) -> None:
    """Save a decision as an override for each of its learners, unless an answer has changed."""
    spec = question_of(grades, decision.question).spec
    worth, points = spec.points, decision.points
    if points is not None and not 0 <= points <= worth:
        raise LessonrunError(f"Give from 0 to {worth:g} points.")
    can_teach = points is not None and bool(prose_parts(spec))
    is_pending = decision.teaches and decision.ask_first and can_teach
    with grades.book.transaction():
        for learner in decision.learners:
            learner_grades = grades.of(learner)
            question_grade = learner_grades and learner_grades.lines.get(decision.question)
            if (
                not (learner_grades and question_grade)
                or answer_key(learner_grades, question_grade) != decision.answer_key
            ):
                raise LessonrunError("A regrade has changed this answer. Reload the page.")
            agrees = question_grade.grade and question_grade.grade.result.points == points
            action = "Withdrawn" if points is None else "Confirmed" if agrees else "Marked"
            grades.book.add_override(
                Override(
                    **decision.model_dump(include={"question", "points", "met"}),
                    teaches=decision.teaches and not is_pending,
                    pending=is_pending,
                    learner=learner,
                    max_points=worth,
                    answer=question_grade.grade.answer if question_grade.grade else {},
                    comment=decision.comment.strip(),
                    who=who,
                    at=timestamp(),
                    why=decision.why.strip() or decision.comment.strip() or f"{action} in review.",
                )
            )
