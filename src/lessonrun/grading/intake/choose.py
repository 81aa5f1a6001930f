"""From all that a learner uploaded, choose the file to grade, or say why there is none."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePath

from lessonrun.course.lateness import read_time
from lessonrun.errors import LessonrunError
from lessonrun.files import decode
from lessonrun.grading.gradebook.rows import Problem, Receipt
from lessonrun.grading.intake.beside import with_uploaded_files
from lessonrun.grading.intake.collect import LearnerFiles
from lessonrun.grading.intake.lms_names import CANVAS
from lessonrun.grading.intake.uploads import Upload
from lessonrun.records.journal import JOURNAL
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.cells.resemblance import Resemblance
from lessonrun.submission.model import Submission
from lessonrun.submission.read import read_submission, with_journal

_LIKELY = (".ipynb", ".json", ".jsonl")
_TIMESTAMP = "timestamp.txt"
_MOST_TRIED = 50
_MOST_NAMED = 3
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class _Candidate:
    upload: Upload
    submission: Submission | None = None
    problem: Problem | None = None
    cause: str = ""
    has_its_text: bool = True


def choose(
    uploaded: LearnerFiles, key: AnswerKey, source: str
) -> tuple[Receipt, Submission | None]:
    """Choose a learner's newest usable file for this lesson, and return a receipt and submission.

    A file with answers beats one without. If none is usable, the receipt says why.
    """
    blank = Receipt(learner=uploaded.learner, source=source)
    files = [
        one for one in uploaded.uploads if one.read and one.path.name not in (JOURNAL, _TIMESTAMP)
    ]
    if not files:
        cause = "Their folder is empty." if uploaded.uploads else "No file was found."
        return blank.model_copy(update={"problem": "missing", "notes": (cause,)}), None
    likely = [one for one in files if one.path.suffix.lower() in _LIKELY]
    tried = [
        _read_candidate(one, uploaded, key)
        for one in sorted(likely, key=uploaded.recency)[-_MOST_TRIED:]
    ]
    if all(one.problem for one in tried):
        others = (
            _read_candidate(one, uploaded, key) for one in files[:_MOST_TRIED] if one not in likely
        )
        tried += [one for one in others if not (one.problem and likely)]
    tried.sort(key=partial(_rank, uploaded), reverse=True)
    best = tried[0]
    named = {"file": best.upload.path.as_posix()}
    if best.problem:
        causes = tuple(one.cause for one in tried[:_MOST_NAMED])
        return blank.model_copy(update=named | {"problem": best.problem, "notes": causes}), None
    notes = {"notes": tuple(_describe_ungraded_files(best, tried))}
    receipt = blank.model_copy(update=named | notes | _submission_time(best.upload, uploaded))
    return receipt, best.submission and with_uploaded_files(
        best.submission, best.upload, uploaded, key
    )


def _rank(uploaded: LearnerFiles, one: _Candidate) -> tuple[object, ...]:
    """Return a sort key that is highest for the most usable, and then the newest, file.

    The modification time counts least, since copying a file changes it.
    """
    order = ("wrong-lesson", "unreadable", "no-answers", None)
    fitness = (
        order.index(one.problem),
        one.has_its_text,
        bool(one.submission and one.submission.actions),
    )
    attachment, copy = uploaded.recency(one.upload)
    handed_in = one.submission.handed_in if one.submission else ""
    return fitness, attachment, handed_in, copy, one.upload.modified or _LONG_AGO, one.upload.parts


def _read_candidate(upload: Upload, uploaded: LearnerFiles, key: AnswerKey) -> _Candidate:
    lesson, name = key.lesson, upload.path.name
    try:
        submission = read_submission((upload.read or bytes)(), PurePath(name), lesson.questions)
        beside = (*upload.parts[:-1], ".lessonrun", lesson.id, JOURNAL)
        for journal in () if upload.path.stem.endswith(HAND_IN_SUFFIX) else uploaded.uploads:
            if journal.parts == beside and journal.read:
                submission = with_journal(submission, journal.read(), journal.path)
    except LessonrunError as error:
        return _Candidate(upload, None, "unreadable", str(error))
    except Exception as error:  # Whatever one file does to a reader, the class is still graded.
        return _Candidate(upload, None, "unreadable", f"{name}: cannot be read: {error!r}.")
    if submission.lesson_id and submission.lesson_id.casefold() != lesson.id.casefold():
        cause = f"{name}: is the lesson {submission.lesson_id!r}, not {lesson.id!r}."
        cause += " If you renamed your file, set metadata.lessonrun.id to the old name."
        return _Candidate(upload, submission, "wrong-lesson", cause)
    is_ours, has_its_text = (True, True) if submission.lesson_id else _resembles(submission, key)
    if not is_ours:
        cause = f"{name}: has neither the questions nor the text of {lesson.id!r}."
        return _Candidate(upload, submission, "wrong-lesson", cause)
    in_cells = any(q.spec.answer_cell or q.spec.marked_by_hand for q in lesson.questions.values())
    if submission.actions is None and not in_cells:
        cause = f"{name}: was saved without its answers. Ask for the hand-in file."
        return _Candidate(upload, submission, "no-answers", cause)
    return _Candidate(upload, submission, has_its_text=has_its_text)


def _resembles(submission: Submission, key: AnswerKey) -> tuple[bool, bool]:
    """Return whether a submission seems to be of this lesson, and whether its text agrees."""
    if submission.cells is None:
        return any(one.question in key.lesson.questions for one in submission.actions or ()), True
    found = Resemblance.of(key.outline, submission.cells, key.lesson)
    return found.is_enough, found.text > 0.5 or not found.has_other_text


def _describe_ungraded_files(best: _Candidate, tried: list[_Candidate]) -> Iterator[str]:
    usable = (one for one in tried[1:] if not one.problem and one.has_its_text >= best.has_its_text)
    if rivals := [one for one in usable if _digest(one) != _digest(best)]:
        names = ", ".join(str(one.upload.path) for one in rivals[:_MOST_NAMED])
        yield f"{best.upload.path} was graded, and not {names}."
    for one in tried:
        is_notebook = one.upload.path.suffix.lower() == ".ipynb"
        if one.problem == "unreadable" and is_notebook:
            yield f"{one.cause} {best.upload.path.name} was graded instead."


def _digest(one: _Candidate) -> str | None:
    return one.submission.digest() if one.submission else None


def _submission_time(upload: Upload, uploaded: LearnerFiles) -> dict[str, object]:
    name = uploaded.lms_name(upload)
    if name and name.column == CANVAS:
        return {"timed_by": "canvas-late" if name.is_late else "canvas"}
    # In an LMS's download, or in their own zip, a timestamp would be the learner's word.
    for stamp in () if name else uploaded.uploads:
        if stamp.path == upload.path.parent / _TIMESTAMP and stamp.read and not stamp.is_packed:
            with suppress(LessonrunError, ValueError):
                moment = read_time(decode(stamp.read(), stamp.path))
                return {"submitted": moment, "timed_by": "timestamp"}
    return {"submitted": upload.modified, "timed_by": "file"}
