"""The record of one scored answer."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from lessonrun.records.formats import RESULT_VERSION, Document

Status = Literal["correct", "partial", "wrong", "unanswered", "unreadable", "incomplete", "broken"]
Tone = Literal["success", "warning", "error"]
ScoredBy = Literal["rules", "model", "instructor"]

JUDGED: tuple[Status, ...] = ("correct", "partial", "wrong")
"""The statuses that are a verdict on the answer."""


class Feedback(Document):
    title: str
    text: str
    type: Tone


class CriterionResult(Document):
    id: str
    """In a form, with the parts and row numbers that lead to it: `rows.1.plan.concrete`."""
    title: str
    verdict: Literal["met", "not-met", "doubtful"]
    met: bool
    """The best guess, also when the verdict is doubtful."""
    evidence: str | None
    """The learner's own words."""


class Result(Document):
    """A scored answer. Its JSON also holds the answer's own fields and the derived ones."""

    checkpoint_id: str | None
    """Null if the answer named no question."""
    fields: SkipJsonSchema[dict[str, Any]] = Field(default_factory=dict, exclude=True)
    """The answer as it was given, and the fields derived from it."""
    format_version: int = RESULT_VERSION
    prompt: str | None
    status: Status
    passed: bool
    attempt: int
    """Attempts used so far, this one included if it used one."""
    points: float | None
    """Null when the status is broken, or a person has yet to mark it: that is nobody's zero."""
    max_points: float
    ai_score: int | None = Field(ge=0, le=100)
    ai_feedback: tuple[Feedback, ...]
    needs_review: bool
    scored_by: ScoredBy
    criteria: tuple[CriterionResult, ...] = ()
    could_not_tell: bool = False
    """Whether it passes is only the prose scorer's best guess. Left out of the JSON when false."""

    @property
    def is_free(self) -> bool:
        """Whether it failed only on a guess, and so costs no attempt and locks nothing."""
        return self.could_not_tell and not self.passed

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Read a result from JSON. Keys that are not part of the verdict go in `fields`."""
        fields = {key: value for key, value in data.items() if key not in VERDICT_KEYS}
        return cls.model_validate({**data, "fields": fields})

    def to_json(self) -> dict[str, Any]:
        verdict = self.model_dump(mode="json", by_alias=True)
        if not self.could_not_tell:
            del verdict["couldNotTell"]
        return {"checkpointId": self.checkpoint_id, **self.fields, **verdict}


VERDICT_KEYS = frozenset(
    field.alias or name for name, field in Result.model_fields.items() if not field.exclude
)
