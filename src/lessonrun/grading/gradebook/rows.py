"""The rows of a gradebook that only grading uses."""

from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from lessonrun.course.roster import Learner
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import PICTURES, Notebook
from lessonrun.questions.authored import authored_texts
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import Document
from lessonrun.render.pictures import pictures_named

Problem = Literal["missing", "unreadable", "wrong-lesson", "no-answers", "broken"]


class Policy(Document):
    """The options that a gradebook remembers from one run to the next."""

    roster: str | None = None
    due: datetime | None = None
    late_penalty: str | None = None
    timeout: float | None = None
    scorer: str | None = None


class Receipt(Document):
    """Which file came from a learner and when, and whether it could be graded."""

    learner: Learner
    source: str
    """The folder or zip in which it was looked for."""
    file: str = ""
    problem: Problem | None = None
    """Why there is nothing to grade."""
    notes: tuple[str, ...] = ()
    """About the file."""
    remarks: tuple[str, ...] = ()
    """About its grading."""
    submitted: datetime | None = None
    timed_by: Literal["file", "timestamp", "canvas", "canvas-late"] | None = None
    replaced: tuple[str, ...] = ()
    """Digests of their work from other folders or zips, which this has replaced."""
    undrawn: tuple[str, ...] | None = None
    """The questions in pools that they did not get, once they have been graded."""


class StoredLesson(Document):
    """The lesson as it was graded, so that a gradebook can be reviewed without its file."""

    path: Path
    notebook: Notebook
    records: dict[str, CellRecord]
    scorer: str | None = None

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        records = {name: one for name in sorted(lesson.sources) if (one := lesson.record(name))}
        texts = (text for one in lesson.questions.values() for text in authored_texts(one.spec))
        pictures = lesson.pictures.uris(name for text in texts for name in pictures_named(text))
        held = {PICTURES: {**lesson.pictures.held, **pictures}} if pictures else {}
        return cls(
            path=lesson.path.resolve(),
            notebook=lesson.original | {"metadata": lesson.original["metadata"] | held},
            records=records,
            scorer=lesson.scorer,
        )

    def lesson(self) -> Lesson:
        return lesson_from(self.notebook, self.path, records=self.records, scorer=self.scorer)
