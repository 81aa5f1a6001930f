"""From all that a learner uploaded, choose the file to grade, or say why there is none."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath

from lessonrun.errors import LessonrunError
from lessonrun.files import decode
from lessonrun.grading.align import align
from lessonrun.grading.collect import Pile, canvas_says_late, recency
from lessonrun.grading.edition import Edition
from lessonrun.grading.lateness import read_time
from lessonrun.grading.rows import Problem, Submission
from lessonrun.grading.uploads import JOURNAL, Upload
from lessonrun.grading.work import Work, read_work
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.records.journal import json_lines, parse_entries

_LIKELY = (".ipynb", ".json", ".jsonl")
_TIMESTAMP = "timestamp.txt"
_MOST_TRIED = 50
_MOST_NAMED = 3
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class _Candidate:
    upload: Upload
    work: Work | None = None
    problem: Problem | None = None
    cause: str = ""

    @property
    def age(self) -> tuple[object, ...]:
        """Newer ones sort later. A file's own time is the least telling: copying changes it."""
        attachment, copy = recency(self.upload)
        handed_in = self.work.handed_in if self.work else ""
        return attachment, handed_in, copy, self.upload.modified or _LONG_AGO, self.upload.parts


def choose(pile: Pile, edition: Edition, source: str) -> tuple[Submission, Work | None]:
    """The newest usable file for this lesson. One with answers beats a working notebook."""
    blank = Submission(learner=pile.learner, source=source)
    files = [one for one in pile.uploads if one.read and one.path.name not in (JOURNAL, _TIMESTAMP)]
    if not files:
        cause = "Their folder is empty." if pile.uploads else "No file was found."
        return blank.model_copy(update={"problem": "missing", "notes": (cause,)}), None
    likely = [one for one in files if one.path.suffix.lower() in _LIKELY]
    tried = [_tried(one, pile, edition) for one in sorted(likely, key=recency)[-_MOST_TRIED:]]
    if all(one.problem for one in tried):
        others = (_tried(one, pile, edition) for one in files[:_MOST_TRIED] if one not in likely)
        tried += [one for one in others if not (one.problem and likely)]
    best = max(tried, key=_rank)
    named = {"file": best.upload.path.as_posix()}
    if best.problem:
        causes = [one.cause for one in sorted(tried, key=_rank, reverse=True)[:_MOST_NAMED]]
        return blank.model_copy(
            update=named | {"problem": best.problem, "notes": tuple(causes)}
        ), None
    notes = {"notes": tuple(_passed_over(best, tried))}
    return blank.model_copy(update=named | notes | _timing(best.upload, pile)), best.work


def _rank(one: _Candidate) -> tuple[object, ...]:
    order = (None, "no-answers", "unreadable", "wrong-lesson")
    return -order.index(one.problem), bool(one.work and one.work.actions), one.age


def _tried(upload: Upload, pile: Pile, edition: Edition) -> _Candidate:
    lesson, name = edition.lesson, upload.path.name
    try:
        work = read_work((upload.read or bytes)(), upload.path)
        beside = (*upload.parts[:-1], ".lessonrun", lesson.id, JOURNAL)
        for journal in pile.uploads if work.actions is None else ():
            if journal.parts == beside and journal.read:
                work = work.with_journal(parse_entries(json_lines(journal.read()), journal.path))
    except LessonrunError as error:
        return _Candidate(upload, None, "unreadable", str(error))
    if work.lesson_id and work.lesson_id.casefold() != lesson.id.casefold():
        cause = f"{name}: is the lesson {work.lesson_id!r}, not {lesson.id!r}."
        return _Candidate(upload, work, "wrong-lesson", cause)
    if not (work.lesson_id or _resembles(work, edition)):
        cause = f"{name}: has none of the questions of {lesson.id!r}."
        return _Candidate(upload, work, "wrong-lesson", cause)
    in_cells = any(isinstance(question.spec, CellAnswer) for question in lesson.questions.values())
    if work.actions is None and not in_cells:
        cause = f"{name}: is a working notebook, which holds no answers. Ask for the hand-in file."
        return _Candidate(upload, work, "no-answers", cause)
    return _Candidate(upload, work)


def _resembles(work: Work, edition: Edition) -> bool:
    if work.cells is None:
        return any(action.question in edition.lesson.questions for action in work.actions or ())
    found = align(edition.slots, work.cells, edition.lesson)
    return found.recognised > found.strangers / 2


def _passed_over(best: _Candidate, tried: list[_Candidate]) -> Iterator[str]:
    rivals = [one for one in tried if one is not best and one.problem is None]
    if rivals := [one for one in rivals if one.work != best.work]:
        names = ", ".join(one.upload.path.name for one in rivals[:_MOST_NAMED])
        yield f"{best.upload.path.name} was graded, and not {names}."
    for one in tried:
        is_notebook = one.upload.path.suffix.lower() == ".ipynb"
        if one.problem == "unreadable" and is_notebook:
            yield f"{one.cause} {best.upload.path.name} was graded instead."


def _timing(upload: Upload, pile: Pile) -> dict[str, object]:
    for stamp in pile.uploads:
        if stamp.path == PurePosixPath(upload.path.parent, _TIMESTAMP) and stamp.read:
            with suppress(LessonrunError, ValueError):
                return {
                    "submitted": read_time(decode(stamp.read(), stamp.path)),
                    "timed_by": "timestamp",
                }
    if (is_late := canvas_says_late(upload)) is not None:
        return {"timed_by": "canvas-late" if is_late else "canvas"}
    return {"submitted": upload.modified, "timed_by": "file"}
