"""What a learner's computer and the class server say to each other, under `/v1`."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import AwareDatetime, Field, ValidationError

from lessonrun.lesson.notebook import Notebook
from lessonrun.records.formats import Document
from lessonrun.records.journal import Entry
from lessonrun.records.result import Feedback
from lessonrun.submission.attempts import QUEUED

VERSION = "v1"
SEAT = "lessonrun_class"
"""The key of a served copy's metadata that holds its `Seat`."""
MOST_ENTRIES = 200
MOST_ANSWER_BYTES = 500_000


class Seat(Document):
    """Whose copy this is, of which lesson on which server. It is no secret, and proves nothing."""

    class_id: str
    person: int
    lesson: int
    edition: str = ""
    """A digest of the lesson as learners see it."""

    @classmethod
    def of(cls, notebook: Notebook) -> Self | None:
        try:
            return cls.model_validate(notebook["metadata"].get(SEAT))
        except ValidationError:
            return None

    @property
    def place(self) -> tuple[str, int, int]:
        """What stays the same from one edition to the next."""
        return self.class_id, self.person, self.lesson


class ListedLesson(Document):
    id: int
    lesson_id: str
    title: str
    place: str
    """Where its copy goes, from the learner's work folder."""
    handed_in: datetime | None
    has_marks: bool


class ListedAssignment(Document):
    name: str
    state: Literal["not-open", "not-begun", "open", "closed"]
    opens: datetime | None
    due: datetime | None
    closes: datetime | None
    time_limit: str | None
    """In words."""
    lessons: tuple[ListedLesson, ...]
    """None are listed until the learner may have them."""


class Welcome(Document):
    class_id: str
    title: str
    person: int
    name: str
    is_staff: bool
    is_on_a_hub: bool
    assignments: tuple[ListedAssignment, ...]


class Begin(Document):
    assignment: str = Field(max_length=200)


class Copy(Document):
    notebook: Notebook
    folder: str
    """The folder, from the work folder, that the paths below are in."""
    place: str
    files: dict[str, str]
    """By path, the SHA-256 of each file that goes with it."""


class Exchange(Document):
    """The entries that a learner's computer has yet to hear the end of."""

    after: int = Field(default=0, ge=0, lt=2**62)
    """The highest number in its journal."""
    after_id: str = ""
    """That entry's id, which shows whether the server still has it."""
    began: str | None = Field(default=None, max_length=100)
    """As in the last `Status`."""
    entries: tuple[Entry, ...] = Field(default=(), max_length=MOST_ENTRIES)
    cells: tuple[dict[str, Any], ...] = ()
    """The notebook's cells, if code is to be checked."""
    wait: bool = False
    """Hold the reply for a while, until no verdict is still to come."""


class Status(Document):
    """How a lesson stands for a learner."""

    due: datetime | None
    closes: datetime | None
    began: str | None = None
    """The server's signed word on when their time limit began."""
    edition: str
    revision: int
    """Of the notebook that the server has."""
    marks: str | None
    """Something that changes when their marks may have. None until those are released."""


class Exchanged(Document):
    entries: tuple[Entry, ...]
    status: Status
    now: datetime


class SavedNotebook(Document):
    notebook: Notebook
    revision: int = Field(ge=0, lt=2**62)
    """From a learner, the revision that it goes on from."""
    writer: str = Field(max_length=100)
    """Tells one computer's folder from another's."""
    saved_at: AwareDatetime
    handed_in: int = 0
    """From the server, the last revision that was handed in."""


class QuestionMark(Document):
    points: float | None
    max_points: float
    is_provisional: bool
    is_excused: bool
    remarks: tuple[Feedback, ...]
    html: dict[str, str]
    """By text, each part of the remarks that has Markdown in it."""
    comment: str
    request: str | None
    """Their request for a regrade, until it is answered."""
    was_regraded: bool


class Marks(Document):
    summary: str
    questions: dict[str, QuestionMark]


class Regrade(Document):
    question: str = Field(max_length=200)
    text: str


def is_queued(entry: Entry) -> bool:
    """Whether the server has an attempt, and has yet to judge it."""
    return (entry.result or {}).get("status") == QUEUED
