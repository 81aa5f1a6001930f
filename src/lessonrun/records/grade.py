"""A learner's grade for one question, and an instructor's mark that overrides it."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer

from lessonrun.records.formats import Document
from lessonrun.records.result import Result
from lessonrun.records.shown import Shown

_StoredResult = Annotated[
    Result,
    BeforeValidator(lambda data: Result.from_json(data) if isinstance(data, Mapping) else data),
    PlainSerializer(Result.to_json),
]


class Grade(Document):
    """The automatic result for the answer that counts."""

    answer: dict[str, Any]
    result: _StoredResult
    attempts: int = 0
    hints: int = 0
    doubts: tuple[str, ...] = ()
    """Why an instructor should look at it, where the result's feedback does not say."""
    details: tuple[str, ...] = ()
    """Each failed case, in full. For the instructor alone, since these may quote hidden cases."""
    authored: tuple[str, ...] = ()
    """In a learner's own variant, the author's Markdown that its feedback and answer may hold."""
    outputs: tuple[Shown, ...] = ()
    """What the answer's code showed when it was graded."""
    saved_outputs: tuple[Shown, ...] = ()
    """What it showed in the notebook that they sent. It proves nothing."""
    cells: tuple[Shown, ...] = ()
    """The answer as its cells, if any of them is Markdown."""
    pasted: tuple[Shown, ...] = ()
    """The pictures that they put into the answer's text."""
    learned_from: int = 0
    """The id of the last override that the scorer had learned from."""
    fingerprint: str = ""
    """A digest of all that the result depends on. While it holds, the result is used again."""


class Override(Document):
    """An instructor's mark. None is ever changed or deleted: the latest stands."""

    id: int = 0
    learner: str
    question: str
    points: float | None
    """None withdraws the earlier ones."""
    max_points: float
    answer: dict[str, Any]
    """The answer that was marked."""
    pasted: tuple[str, ...] | None = None
    """The digests of the pictures in it. Release 0.1 did not keep them."""
    automatic: float | None = None
    """The scorer's points at the time."""
    version: str = ""
    """The question's version at the time."""
    met: dict[str, bool]
    items: tuple[int, ...] = ()
    """The rubric items that apply. Their points are added to `start`."""
    start: float = 0
    follows_rubric: bool = False
    """It is an earlier mark, added up again after a change to one of its items."""
    teaches: bool = True
    """Whether the prose scorer may learn from it."""
    pending: bool = False
    """It will teach once the marker has seen what that would move, and accepts."""
    comment: str = ""
    """For the learner."""
    who: str
    at: str
    why: str


class RubricItem(Document):
    """A remark with points, which markers share and apply to many answers to one question."""

    id: int = 0
    question: str
    text: str
    points: float
    """Below 0 for a deduction."""
    counts_down: bool = False
    """Its rubric starts from full marks, and not from 0."""
    is_deleted: bool = False
