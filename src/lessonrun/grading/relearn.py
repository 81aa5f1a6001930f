"""Let the prose scorers learn from an instructor's marks, and judge the other answers again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.outcomes import StoredOutcomes
from lessonrun.grading.gradebook.store import Gradebook, open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.reports.spreadsheets import write_grades
from lessonrun.scoring.answer_key import AnswerKeys
from lessonrun.scoring.examples import Examples

_log = logging.getLogger(__name__)


def relearn(folder: Path, *, warn: bool = True) -> None:
    """Judge again the answers that the marks so far have a bearing on, and rewrite grades.csv."""
    with open_gradebook(folder) as book, sole_writer(folder):
        grades = ClassGrades(book)
        if warn and not grades.is_from_this_lessonrun:
            _log.warning(
                "These grades were made by another version of lessonrun. Run `lessonrun grade` "
                "again to get this one's corrections. Your own marks will stay."
            )
        stored = StoredOutcomes(book, book.setting("stage"), execute=None)
        keys = AnswerKeys(grades.lesson, stored)
        assessor = Assessor(keys, stored, Examples(book.overrides()), keep_executed=True)
        for learner in book.learners():
            _judge_again(book, assessor, learner)
        write_grades(grades)


@contextmanager
def settled_grades(folder: Path) -> Iterator[ClassGrades]:
    """A class's grades, after learning from any marks that the review page had not got to."""
    relearn(folder)
    with open_gradebook(folder) as book:
        yield ClassGrades(book)


def _judge_again(book: Gradebook, assessor: Assessor, learner: str) -> None:
    earlier, questions = book.grades(learner), assessor.keys.common.lesson.questions
    if all(
        grade.learned_from == assessor.examples.latest(name, questions[name].spec)
        for name, grade in earlier.items()
    ):
        return
    if (receipt := book.receipt(learner)) and (submission := book.submission(learner)):
        _, grades = assessor.assess(receipt, submission, earlier)
        with book.transaction():
            book.save_grades(learner, {n: one for n, one in grades.items() if one != earlier[n]})
