"""Let the prose scorers learn from an instructor's marks, and judge the other answers again."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.outcomes import StoredOutcomes
from lessonrun.grading.gradebook.store import open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.reports.spreadsheets import write_grades
from lessonrun.records.grade import Grade, Override
from lessonrun.scoring.answer_key import AnswerKeys
from lessonrun.scoring.examples import Examples, standing_overrides

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shift:
    """A learner's grade for a question, before and after the scorer learns from marks."""

    learner: str
    question: str
    before: Grade
    after: Grade

    @property
    def is_felt(self) -> bool:
        """Whether it changes the points, or whether a person is asked to look."""
        before, after = self.before.result, self.after.result
        return (before.points, before.needs_review) != (after.points, after.needs_review)


def relearn(folder: Path, *, warn: bool = True) -> list[Shift]:
    """Judge again the answers that the marks so far have a bearing on, and rewrite grades.csv."""
    with open_gradebook(folder) as book, sole_writer(folder):
        grades = ClassGrades(book)
        if warn and not grades.is_from_this_lessonrun:
            _log.warning(
                "These grades were made by another version of lessonrun. Run `lessonrun grade` "
                "again to get this one's corrections. Your own marks will stay."
            )
        shifts = list(shifts_by(book.overrides(), grades))
        with book.transaction():
            for shift in shifts:
                book.save_grades(shift.learner, {shift.question: shift.after})
            if any(shift.is_felt for shift in shifts):
                book.note_a_change()
        write_grades(grades)
        return shifts


@contextmanager
def settled_grades(folder: Path) -> Iterator[ClassGrades]:
    """A class's grades, after learning from any accepted marks that had not been got to."""
    relearn(folder)
    with open_gradebook(folder) as book:
        if waiting := pending(book.overrides()):
            _log.warning(
                "The scorer has not learned from %d of your marks. They count all the same. "
                "`lessonrun review` shows what else they would move.",
                len(waiting),
            )
        yield ClassGrades(book)


def pending(history: Sequence[Override]) -> list[Override]:
    """Return the marks that the scorer will learn from, once the marker accepts their effect."""
    return [one for one in standing_overrides(history).values() if one.pending]


def shifts_by(history: Sequence[Override], grades: ClassGrades) -> Iterator[Shift]:
    """Yield each grade that would be stored anew if these were all the marks. Saves nothing."""
    book, questions = grades.book, grades.lesson.questions
    stored = StoredOutcomes(book, book.setting("stage"), execute=None)
    examples = Examples(history)
    assessor = Assessor(AnswerKeys(grades.lesson, stored), stored, examples, keep_executed=True)
    latest = {name: examples.latest(name, one.spec) for name, one in questions.items()}
    for learner in book.behind_on(latest):
        earlier = book.grades(learner)
        if (receipt := book.receipt(learner)) and (submission := book.submission(learner)):
            _, later = assessor.assess(receipt, submission, earlier, grades.teammates(learner))
            changed = (name for name, grade in later.items() if grade != earlier[name])
            yield from (Shift(learner, name, earlier[name], later[name]) for name in changed)
