"""Record an instructor's marks, and let the scorers learn from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import Field

from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.rows import Override
from lessonrun.grading.gradebook.store import open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import Marks
from lessonrun.grading.reports.spreadsheets import write_grades
from lessonrun.grading.review.queue import answer_key
from lessonrun.questions.judging import Question
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.runner.workers import Outputs
from lessonrun.scoring.answer_key import Editions
from lessonrun.scoring.examples import Examples


class Decision(Document):
    """A mark for a group of answers, as the page sends it."""

    question: str
    learners: tuple[str, ...] = Field(min_length=1)
    answer_key: str
    points: float | None = Field(allow_inf_nan=False)
    met: dict[str, bool] = Field(default_factory=dict)
    teaches: bool = True
    comment: str = Field("", max_length=10_000)
    why: str = Field("", max_length=10_000)


def question_of(marks: Marks, name: str) -> Question:
    questions = marks.lesson.questions
    if name not in questions:
        raise LessonrunError(f"There is no question {name!r}. {suggest(name, questions)}")
    return questions[name]


def record(marks: Marks, decision: Decision, who: str) -> None:
    worth, points = question_of(marks, decision.question).spec.points, decision.points
    if points is not None and not 0 <= points <= worth:
        raise LessonrunError(f"Give from 0 to {worth:g} points.")
    with marks.book.transaction():
        for learner in decision.learners:
            sheet = marks.of(learner)
            line = sheet and sheet.lines[decision.question]
            if not (sheet and line) or answer_key(sheet, line) != decision.answer_key:
                raise LessonrunError("A regrade has changed this answer. Reload the page.")
            agrees = line.grade and line.grade.result["points"] == points
            deed = "Withdrawn" if points is None else "Confirmed" if agrees else "Marked"
            marks.book.add_override(
                Override(
                    **decision.model_dump(include={"question", "points", "met", "teaches"}),
                    learner=learner,
                    max_points=worth,
                    answer=line.grade.answer if line.grade else {},
                    comment=decision.comment.strip(),
                    who=who,
                    at=timestamp(),
                    why=decision.why.strip() or decision.comment.strip() or f"{deed} in review.",
                )
            )


def relearn(folder: Path) -> None:
    """Score again what the marks so far have a bearing on, and rewrite grades.csv."""
    with open_gradebook(folder) as book, sole_writer(folder):
        marks = Marks(book)
        outputs = Outputs(book, book.setting("stage"), workers=None)
        assessor = Assessor(Editions(marks.snapshot, outputs), outputs, Examples(book.overrides()))
        for learner in book.learners():
            _rescore(marks, assessor, learner)
        write_grades(marks)


@contextmanager
def settled_marks(folder: Path) -> Iterator[Marks]:
    """With all learned that there is to learn, even if the review page was killed first."""
    relearn(folder)
    with open_gradebook(folder) as book:
        yield Marks(book)


def _rescore(marks: Marks, assessor: Assessor, learner: str) -> None:
    book, earlier = marks.book, marks.book.grades(learner)
    questions = assessor.editions.common.lesson.questions
    if all(
        grade.learned_from == assessor.examples.latest(name, questions[name].spec)
        for name, grade in earlier.items()
    ):
        return
    if (submission := book.submission(learner)) and (work := book.work(learner)):
        _, grades = assessor.assess(submission, work, earlier)
        moved = {
            name: one
            for name, one in grades.items()
            if one.fingerprint != earlier[name].fingerprint
        }
        with book.transaction():
            book.save_grades(learner, moved)
