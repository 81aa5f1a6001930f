"""From all that a learner uploaded, choose the file to grade, or say why there is none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import NamedTuple

from lessonrun.course.times import read_time
from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.files import decode
from lessonrun.grading.gradebook.rows import Receipt, TimedBy
from lessonrun.grading.intake.answer_files import combined
from lessonrun.grading.intake.beside import with_uploaded_files
from lessonrun.grading.intake.candidates import Candidate, read_candidate
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.lms_names import MOODLE
from lessonrun.grading.intake.uploads import Upload
from lessonrun.lesson.model import Lesson
from lessonrun.records.journal import JOURNAL
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.model import Submission

_LIKELY = (".ipynb", ".json", ".jsonl")
_TIMESTAMP = "timestamp.txt"
_MOST_NAMED = 3
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class _Timing(NamedTuple):
    submitted: datetime | None
    timed_by: TimedBy
    note: str | None = None


@dataclass(frozen=True)
class Chooser:
    key: AnswerKey
    source: str
    zone: tzinfo | None
    siblings: Sequence[Lesson] = ()
    """The other lessons whose work is in the same folder."""
    other_work: Sequence[str] = ()
    """The names of the course's remaining assignments and lessons."""

    def choose(self, uploaded: LearnerFiles) -> tuple[Receipt, Submission | None]:
        """Return a receipt for a learner's newest usable file, and the submission in it.

        A file with answers beats one without. If none is usable, the receipt says why.
        """
        receipt = partial(Receipt, learner=uploaded.learner, source=self.source)
        tried = sorted(self._read(uploaded), key=partial(self._rank, uploaded), reverse=True)
        if not tried:
            is_empty = uploaded.uploads and not any(one.read for one in uploaded.uploads)
            cause = "Their folder is empty." if is_empty else "No file was found."
            return receipt(problem="missing", notes=(cause,)), None
        best, used = tried[0], list[Candidate]()
        receipt = partial(
            receipt,
            file=best.upload.path.as_posix(),
            content=best.upload.digest(),
            exact_time=best.upload.exact_time,
            last_worked=best.upload.last_worked,
            author=best.upload.author,
            is_unnamed=best.upload.is_served,
            doubt=best.upload.doubt or _rival_to_the_server(best, tried),
        )
        if best.problem or best.submission is None:
            causes = tuple(one.cause for one in tried[:_MOST_NAMED])
            return receipt(problem=best.problem, notes=causes), None
        # The same work may have been sent twice, and then it came when it first did.
        copies = [one for one in tried if one is best or one.digest == best.digest]
        timings = [min((self._timing(one.upload, uploaded) for one in copies), key=_earliness)]
        if best.is_answers:
            best, used = combined(tried, uploaded, self.key.lesson)
            timings += (self._timing(one.upload, uploaded) for one in used)
        timing = max(timings, key=_earliness)
        assert best.submission
        submission = with_uploaded_files(best.submission, best.upload, uploaded, self.key)
        ungraded = [one for one in tried if not any(one is other for other in (*copies, *used))]
        notes = (*best.upload.notes, *_describe(ungraded, best), *filter(None, [timing.note]))
        when = {"submitted": timing.submitted, "timed_by": timing.timed_by}
        return receipt(notes=notes, work=submission.digest(), **when), submission

    def _read(self, uploaded: LearnerFiles) -> list[Candidate]:
        def read(uploads: Iterable[Upload]) -> list[Candidate]:
            found = (
                read_candidate(one, uploaded, self.key, self.siblings, self.other_work)
                for one in uploads
            )
            return list(filter(None, found))

        files = [f for f in uploaded.uploads if f.read and f.path.name not in (JOURNAL, _TIMESTAMP)]
        others = [one for one in files if one.path.suffix.lower() not in _LIKELY]
        tried = read(one for one in files if one.path.suffix.lower() in _LIKELY)
        if all(one.problem for one in tried):
            tried += [one for one in read(others) if not one.problem or others == files]
        return tried

    def _rank(self, uploaded: LearnerFiles, one: Candidate) -> tuple[object, ...]:
        """Return a sort key that is highest for the most usable, and then the newest, file.

        The modification time counts least, since copying a file changes it.
        """
        order = ("wrong-lesson", "unreadable", "no-answers", None)
        actions = one.submission.actions if one.submission else None
        fitness = order.index(one.problem), one.has_its_text, bool(actions)
        attachment, copy = uploaded.recency(one.upload)
        timing = self._timing(one.upload, uploaded)
        stamped = timing.submitted if timing.timed_by == "timestamp" else None
        handed_in = one.submission.handed_in if one.submission else ""
        modified = one.upload.modified or _LONG_AGO
        return (
            one.upload.is_served,
            fitness,
            attachment,
            stamped or _LONG_AGO,
            handed_in,
            copy,
            modified,
            _in_number_order(str(one.upload.path)),
        )

    def _timing(self, upload: Upload, uploaded: LearnerFiles) -> _Timing:
        if upload.is_served:
            return _Timing(upload.modified, "server")
        name = uploaded.lms_name(upload)
        if name and name.column != MOODLE:
            return _Timing(None, "canvas-late" if name.is_late else "canvas")
        # In an LMS's download, or in their own zip, a timestamp would be the learner's word.
        stamps = [
            one
            for one in (() if name else uploaded.uploads)
            if one.parts[-1] == _TIMESTAMP and one.path.parent in upload.path.parents
            if not one.is_packed
        ]
        if not stamps:
            return _Timing(upload.modified, "file")
        stamp = max(stamps, key=lambda one: len(one.parts))
        try:
            return _Timing(
                read_time(decode((stamp.read or bytes)(), "It").text, self.zone), "timestamp"
            )
        except (LessonrunError, ValueError) as error:
            return _Timing(None, "unread", f"{stamp.path}: {error}")


def _in_number_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _earliness(timing: _Timing) -> tuple[bool, datetime]:
    """Return a sort key that is lowest for the earliest of the times that can be trusted."""
    return timing.timed_by not in ("timestamp", "canvas", "server"), timing.submitted or _LONG_AGO


def _rival_to_the_server(best: Candidate, tried: Sequence[Candidate]) -> str | None:
    """Return a doubt if a file has work that the class server lacks."""
    if not (best.upload.is_served and best.submission):
        return None
    known = _work_in(best.submission)
    for one in tried:
        if one.submission and not one.problem and not _work_in(one.submission) <= known:
            return (
                f"Their work on the class server was graded, and {one.upload.path} has other "
                "answers. `lessonrun confirm` that file to grade it instead, or --ignore it."
            )
    return None


def _work_in(submission: Submission) -> set[str]:
    answers = (one for one in submission.actions or () if one.answer)
    cells = (one for one in submission.cells or () if one.kind != "question")
    return {
        *(digest(one.question, one.answer) for one in answers),
        *(digest(one.source.split()) for one in cells),
        *(digest(name, one.data) for name, one in submission.work.items()),
    }


def _describe(ungraded: Sequence[Candidate], best: Candidate) -> Iterator[str]:
    if rivals := [
        one for one in ungraded if not one.problem and one.has_its_text >= best.has_its_text
    ]:
        paths = (one.upload.path for one in rivals[:_MOST_NAMED])
        names = ", ".join(
            "another of that name" if one == best.upload.path else str(one) for one in paths
        )
        yield f"{best.upload.path} was graded, and not {names}."
    for one in ungraded:
        if one.problem == "unreadable" and one.upload.path.suffix.lower() == ".ipynb":
            yield f"{one.cause} {best.upload.path.name} was graded instead."
