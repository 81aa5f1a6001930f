"""The rows of a gradebook that only grading uses."""

from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Literal, Self

from lessonrun.course.people.learner import Learner
from lessonrun.course.times import read_zone
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import PICTURES, Notebook
from lessonrun.questions.authored import authored_texts
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import Document
from lessonrun.render.pictures import pictures_named
from lessonrun.submission.model import Submission

Problem = Literal["missing", "unreadable", "wrong-lesson", "no-answers", "held", "broken"]
TimedBy = Literal["file", "timestamp", "unread", "canvas", "canvas-late", "server"]
"""What the time of a submission rests on. `unread` is a timestamp that could not be read."""


class Policy(Document):
    """The options that a gradebook remembers from one run to the next."""

    roster: str | None = None
    due: datetime | None = None
    late_penalty: str | None = None
    timeout: float | None = None
    scorer: str | None = None
    timezone: str | None = None
    due_zone: str | None = None
    """The zone that the due date named."""
    grace: timedelta = timedelta(0)
    encoding: str | None = None
    """The roster's."""
    groups: str | None = None
    """The heading of the roster's column of groups."""
    trusts_file_times: bool = False
    has_slip_days: bool = False
    assignment: str | None = None
    """Its name in `course.yml`, if the lesson is graded as part of a course."""
    worksheet: str | None = None

    @property
    def zone(self) -> tzinfo | None:
        """The zone of every time that names none. None is this machine's."""
        name = self.timezone or self.due_zone
        return read_zone(name) if name else None


class Comparison(Document):
    """The copies of one group's members on the class server, as they were scored."""

    members: tuple[str, ...]
    """The keys of those who have work."""
    digest: str
    """Of the copies' answers, points and lateness."""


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
    queries: tuple[str, ...] = ()
    """About whose it is, and about other files that may be theirs. They name other learners."""
    remarks: tuple[str, ...] = ()
    """About its grading."""
    doubt: str | None = None
    """Why a person must decide whether this is the work to grade."""
    submitted: datetime | None = None
    timed_by: TimedBy | None = None
    listed_time: datetime | None = None
    """When the roster said that it came, as it was last graded."""
    outdated_time: datetime | None = None
    """What the roster said of the work that this replaced."""
    content: str = ""
    """The digest of the file."""
    exact_time: int | None = None
    """The file's time in nanoseconds, by which it is known if it is renamed."""
    last_worked: dict[int, float] | None = None
    """When the class server had last got work from them and each teammate, by its own number."""
    author: str = ""
    """The key of the learner whose copy on the class server it is."""
    comparison: Comparison | None = None
    """If it was chosen from several of their group's copies."""
    is_unnamed: bool = False
    """Another file has taken its name, which therefore no longer says whose it is."""
    work: str = ""
    """The digest of the submission that was read from it."""
    inputs: str = ""
    """A digest of all that its grades depend on. While it holds, the files are not read again."""
    replaced: tuple[str, ...] = ()
    """Digests of their work from other folders or zips, which this has replaced."""
    undrawn: tuple[str, ...] | None = None
    """The questions in pools that they did not get, once they have been graded."""

    @property
    def is_held(self) -> bool:
        """Whether this is a file that waits for a person to say whose it is."""
        return self.problem == "held" and bool(self.file)


class Displaced(Document):
    """What a learner had before work came under another name, which may prove not to be theirs."""

    receipt: Receipt | None
    submission: Submission | None
    marks: tuple[int, ...]
    """The ids of the marks that they had by then."""


class Confirmation(Document):
    """A person's word on whose the files with some name are."""

    name: str
    learner: str | None = None
    """None if they are nobody's on the roster."""
    is_ignored: bool = False
    """They are not to be graded at all."""
    content: str | None = None
    """Their digest, if the name could next be used for other work."""
    who: str
    at: str


class LateRuling(Document):
    """A person's word on how late a submission is."""

    days: int
    work: str
    """The digest of the submission. The ruling lapses when another comes."""
    due: datetime | None = None
    """Their due date at the time."""
    who: str
    at: str


class RegradeRequest(Document):
    """A learner's request that a person look at a mark. The next mark on it is the reply."""

    question: str
    text: str
    at: str
    last_override: int
    """The id of the gradebook's newest mark at the time."""


class LateCharge(Document):
    """What a course has worked out about the lateness of a learner's whole assignment."""

    days: int
    slip_days: int
    """How many of those days their slip days cover."""
    share: float = 1
    """This notebook's share of a penalty in points."""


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
