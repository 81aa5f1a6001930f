"""Score one file or list of answers by itself, as the command and the function `score` do."""

import logging
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import read_bytes
from lessonrun.lesson.load import dealt
from lessonrun.lesson.model import Lesson
from lessonrun.records.journal import JOURNAL, work_folder
from lessonrun.scoring.answer_key import AnswerKey, variant_with_keys
from lessonrun.scoring.local import LocalExecutor
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import Scored, score_submission
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.model import Submission
from lessonrun.submission.own_files import files_in, with_files
from lessonrun.submission.read import from_answers, read_submission, with_journal

_log = logging.getLogger(__name__)


def score_entries(lesson: Lesson, entries: Iterable[Any], *, sandbox: bool) -> Scored:
    return _score(lesson, from_answers(entries, lesson.questions), sandbox)


def score_file(lesson: Lesson, path: Path, *, sandbox: bool) -> Scored:
    """A hand-in is scored on the variant that it names, unless the lesson is someone's already."""
    submission = read_submission(read_bytes(path), path, lesson.questions, expect_answers=True)
    beside = work_folder(path.parent, lesson.id) / JOURNAL
    if beside.is_file() and not path.stem.endswith(HAND_IN_SUFFIX):
        submission = with_journal(submission, read_bytes(beside), beside)
    if beside.is_file() or not submission.work:  # Else the folder may be anyone's.
        own = () if lesson.settings.released else lesson.submitted().values()
        files = files_in(path.parent, lesson.submit_globs).items()
        submission = with_files(submission, {n: read_bytes(f) for n, f in files if f not in own})
    in_cells = any(q.spec.answer_cell or q.spec.marked_by_hand for q in lesson.questions.values())
    if submission.actions is None and not in_cells:
        raise LessonrunError(
            f"{path}: holds no answers. It is a notebook, but was saved without them."
        )
    if (submission.lesson_id or lesson.id).casefold() != lesson.id.casefold():
        _log.warning("%s is the lesson %r, not %r.", path, submission.lesson_id, lesson.id)
    if lesson.variant and not lesson.settings.learner and submission.released_to:
        execute = LocalExecutor(lesson, sandbox=False)
        lesson = variant_with_keys(lesson, submission.released_to, execute)
    return _score(dealt(lesson) if submission.stamp else lesson, submission, sandbox)


def _score(lesson: Lesson, submission: Submission, sandbox: bool) -> Scored:
    options = ScoringOptions(every_attempt=True, lend_solutions=submission.cells is None)
    with closing(LocalExecutor(lesson, sandbox=sandbox)) as execute:
        return score_submission(AnswerKey(lesson, execute), submission, execute, options)
