"""Judge one answer to one question. Every verdict, live or graded, is reached here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.questions.marks import Broken, Evidence, Mark, Unreadable, is_blank, join, note
from lessonrun.questions.spec import Spec
from lessonrun.records.result import (
    JUDGED,
    VERDICT_KEYS,
    CriterionResult,
    Feedback,
    Result,
    Status,
    Tone,
)

_TITLES: dict[Status, str] = {
    "unreadable": "Could not read this answer",
    "incomplete": "Not unlocked yet",
    "broken": "Could not be scored",
}
COULD_NOT_TELL = "I could not tell; your instructor will read this."


@dataclass(frozen=True)
class Question:
    """A question in a lesson: its id, and the spec that its YAML gives."""

    id: str
    spec: Spec
    fault: str | None = None
    """Why the question cannot be scored as the lesson stands."""
    sources: tuple[str, ...] = ()
    """The checkpoints whose output it takes values from."""
    version: str = ""
    """A digest of the settings that a verdict depends on."""
    key_is_secret: bool = False
    """Whether its verdicts go to learners who have no copy of its key."""

    @property
    def title(self) -> str:
        words = self.id.replace("_", " ")
        return self.spec.title or (words.capitalize() if words[1:] == words[1:].lower() else words)


def judge_answer(
    question: Question, answer: Mapping[str, Any], evidence: Evidence, attempts_used: int = 0
) -> Result:
    """Judge an answer and return its result. A fault in it or its question becomes a status."""
    spec = question.spec
    given = {key: value for key, value in answer.items() if key not in VERDICT_KEYS}
    given = _without(spec.outputs(), given)
    mark = _mark(question, given, evidence)
    if mark.annotated is not None:
        given |= {spec.answer_field: mark.annotated} if spec.answer_field else mark.annotated
    unknown = mark.status == "broken" or mark.unmarked
    is_free = mark.could_not_tell and not mark.passed
    return Result(
        checkpoint_id=question.id,
        fields={**given, **mark.facts},
        prompt=spec.prompt,
        status=mark.status,
        passed=mark.passed,
        attempt=attempts_used + (mark.status in JUDGED and not is_free),
        points=None if unknown else round(spec.points * mark.credit, 4),
        max_points=spec.points,
        ai_score=None if unknown else _percent(mark),
        ai_feedback=_feedback(mark),
        needs_review=mark.doubtful or unknown or (spec.provisional and mark.status in JUDGED),
        scored_by=mark.scored_by,
        criteria=tuple(_criteria(mark, ())),
        could_not_tell=mark.could_not_tell,
    )


def refuse(reason: str, answer: Mapping[str, Any]) -> Result:
    """Return the `unreadable` result for something that is not an answer to any question."""
    named = answer.get("checkpointId")
    return Result(
        checkpoint_id=named if isinstance(named, str) else None,
        fields={key: value for key, value in answer.items() if key not in VERDICT_KEYS},
        prompt=None,
        status="unreadable",
        passed=False,
        attempt=0,
        points=0,
        max_points=0,
        ai_score=0,
        ai_feedback=_unjudged("unreadable", reason).feedback,
        needs_review=False,
        scored_by="rules",
    )


def _mark(question: Question, given: Mapping[str, Any], evidence: Evidence) -> Mark:
    spec = question.spec
    try:
        if question.fault:
            raise Broken(question.fault)
        try:
            value = _extract_value(spec, given)
            missing = [name for name in spec.requires if name not in evidence.reached]
            if not missing or spec.is_blank(value):
                known = replace(evidence, fields=given, key_is_secret=question.key_is_secret)
                return spec.mark(value, known)
            mark = _unjudged("incomplete", f"First complete {join(missing)}.")
        except Unreadable as error:
            mark = _unjudged("unreadable", str(error))
        return spec.derive(mark, evidence)
    except Broken as error:
        reason = str(error)
    except LessonrunError:  # The call is unusable, whatever the answer: no sandbox, a bad setting.
        raise
    except Exception as error:  # A bug in a kind must not become a zero, or stop the others.
        reason = f"The {spec.kind} scorer failed ({type(error).__name__}: {error})."
    return _unjudged("broken", f"{reason} This is no fault of the answer, which is kept.")


def _extract_value(spec: Spec, given: Mapping[str, Any]) -> Any:
    """Take the value to judge out of an answer.

    Work under a misspelt key raises `Unreadable`, so that it does not pass for a blank.
    """
    field = spec.answer_field
    expected = {field} if field else spec.inputs()
    if not expected & set(given):
        for key, value in given.items():
            if not is_blank(value) and get_close_matches(
                key, [*expected, "value", "answer", "text", "response"], 1, 0.75
            ):
                raise Unreadable(f"The answer belongs in {join(sorted(expected))}, not in {key}.")
    return given.get(field) if field else given


def _without(names: set[str], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _without(names, item) for key, item in value.items() if key not in names}
    if isinstance(value, list | tuple):
        return [_without(names, item) for item in value]
    return value


def _feedback(mark: Mark) -> tuple[Feedback, ...]:
    """Return the mark's feedback, led by an admission if the verdict is a guess."""
    if not mark.could_not_tell:
        return mark.feedback
    onward = "It counts for now, so go on." if mark.passed else "It costs no attempt, so go on."
    return note("warning", "Not sure", COULD_NOT_TELL, onward), *mark.feedback


def _criteria(mark: Mark, path: tuple[str, ...]) -> Iterator[CriterionResult]:
    if mark.criterion:
        yield CriterionResult(
            id=".".join(path),
            title=mark.criterion,
            verdict="doubtful" if mark.doubtful else "met" if mark.passed else "not-met",
            met=mark.passed,
            evidence=mark.quote,
        )
    for name, inner in (*mark.parts.items(), *enumerate(mark.rows, 1)):
        yield from _criteria(inner, (*path, str(name)))


def _unjudged(status: Status, reason: str) -> Mark:
    tone: Tone = "warning" if status == "incomplete" else "error"
    return Mark(status, feedback=(note(tone, _TITLES[status], reason),))


def _percent(mark: Mark) -> int:
    """Return the credit as a percentage, never rounding up to 100 for an answer that failed."""
    return min(round(100 * mark.credit), 100 if mark.passed else 99)
