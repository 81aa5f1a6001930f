"""Read one uploaded file, and say whether it is a submission of this lesson."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from lessonrun.course.people.words import words_of
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Problem
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.uploads import Upload
from lessonrun.lesson.model import Lesson
from lessonrun.records.journal import JOURNAL
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.cells.resemblance import Resemblance
from lessonrun.submission.model import Submission
from lessonrun.submission.read import read_submission, with_journal


@dataclass(frozen=True)
class Candidate:
    upload: Upload
    submission: Submission | None = None
    problem: Problem | None = None
    cause: str = ""
    has_its_text: bool = True

    @property
    def is_answers(self) -> bool:
        """Whether it is a file of answers, and not a notebook."""
        return bool(self.submission and self.submission.cells is None)

    @property
    def digest(self) -> str | None:
        return self.submission.digest() if self.submission else None


def read_candidate(
    upload: Upload,
    uploaded: LearnerFiles,
    key: AnswerKey,
    siblings: Sequence[Lesson],
    other_work: Sequence[str],
) -> Candidate | None:
    """Read a file. Return None if it is for one of the `siblings`, which share its folder."""
    found = _read(upload, uploaded, key)
    submission, lesson = found.submission, key.lesson
    if submission and submission.lesson_id:
        is_theirs = submission.lesson_id.casefold() in (one.id.casefold() for one in siblings)
        return None if is_theirs else found
    is_named_so = _is_named_for(upload, lesson.id, lesson.path.stem)
    is_named_otherwise = not is_named_so and any(
        _is_named_for(upload, one.id, one.path.stem) for one in siblings
    )
    if is_named_otherwise and (found.problem or found.is_answers):
        return None
    other = next(
        (name for name in other_work if len(name) > 1 and _is_named_for(upload, name)), None
    )
    if other and found.is_answers and not is_named_so:
        cause = f"{upload.path}: is named for {other}. If it is for {lesson.id}, rename it."
        return Candidate(upload, submission, "wrong-lesson", cause)
    if not (submission and found.is_answers and siblings):
        return found
    theirs = {name for one in siblings for name in one.questions}
    actions = [
        a
        for a in submission.actions or ()
        if a.question in lesson.questions or a.question not in theirs
    ]
    shared = sorted({one.question for one in actions} & theirs)
    doubt = f"{upload.path.name} does not say which notebook it is for, and their ids overlap."
    notes = (*submission.notes, *([doubt] if shared and not is_named_so else ()))
    own = submission.model_copy(update={"actions": tuple(actions), "notes": notes})
    return Candidate(upload, own, found.problem, found.cause) if actions else None


def _is_named_for(upload: Upload, *names: str) -> bool:
    path = f" {' '.join(words_of(str(upload.path)))} "
    return any(f" {' '.join(words_of(name))} " in path for name in names)


def _read(upload: Upload, uploaded: LearnerFiles, key: AnswerKey) -> Candidate:
    lesson, name = key.lesson, upload.path.name
    try:
        submission = read_submission((upload.read or bytes)(), PurePath(name), lesson.questions)
        beside = (*upload.parts[:-1], ".lessonrun", lesson.id, JOURNAL)
        for journal in () if upload.path.stem.endswith(HAND_IN_SUFFIX) else uploaded.uploads:
            if journal.parts == beside and journal.read:
                submission = with_journal(submission, journal.read(), journal.path)
    except LessonrunError as error:
        return Candidate(upload, None, "unreadable", str(error))
    except Exception as error:  # Whatever one file does to a reader, the class is still graded.
        return Candidate(upload, None, "unreadable", f"{name}: cannot be read: {error!r}.")
    if submission.lesson_id and submission.lesson_id.casefold() != lesson.id.casefold():
        cause = f"{name}: is the lesson {submission.lesson_id!r}, not {lesson.id!r}."
        cause += " If you renamed your file, set metadata.lessonrun.id to the old name."
        return Candidate(upload, submission, "wrong-lesson", cause)
    is_ours, has_its_text = (True, True) if submission.lesson_id else _resembles(submission, key)
    if not is_ours:
        cause = f"{name}: has neither the questions nor the text of {lesson.id!r}."
        return Candidate(upload, submission, "wrong-lesson", cause)
    in_cells = any(q.spec.answer_cell or q.spec.marked_by_hand for q in lesson.questions.values())
    if submission.actions is None and not in_cells:
        cause = f"{name}: was saved without its answers. Ask for the hand-in file."
        return Candidate(upload, submission, "no-answers", cause)
    return Candidate(upload, submission, has_its_text=has_its_text)


def _resembles(submission: Submission, key: AnswerKey) -> tuple[bool, bool]:
    """Return whether a submission seems to be of this lesson, and whether its text agrees."""
    if submission.cells is None:
        return any(one.question in key.lesson.questions for one in submission.actions or ()), True
    found = Resemblance.of(key.outline, submission.cells, key.lesson)
    return found.is_enough, found.text > 0.5 or not found.has_other_text
