"""The `form` kind, and `rows`: a form that is filled in several times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lessonrun.questions.expressions import Expression
from lessonrun.questions.marks import (
    Evidence,
    Example,
    Mark,
    Unreadable,
    criteria_within,
    note,
    status_of,
)
from lessonrun.questions.options import as_list, require_among
from lessonrun.questions.registry import AnySpec
from lessonrun.questions.spec import Spec
from lessonrun.records.result import Feedback, Tone
from lessonrun.settings import Settings, Share, Text

_QUESTION_ONLY = {"attempts", "requires", "feedback", "field", "samples", "hints"}
_FOR_THE_LESSON = ("extra_credit", "pool")


class Rule(Settings):
    """Something that must hold across a form's fields."""

    id: Text
    require: Text
    """An expression that is true of a sound answer."""
    feedback: Text
    title: Text | None = None
    penalty: Share = 0.5
    """The share of the form's credit that breaking the rule costs."""

    def children(self) -> dict[str, Any]:
        return {}


class _Fields(Spec):
    """Named parts, and rules across them."""

    parts: dict[Text, AnySpec] = Field(min_length=1)
    rules: tuple[Rule, ...] = ()

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        for name, part in self.parts.items():
            if not part.can_be_part:
                raise ValueError(f"parts.{name}: a {part.kind} must be a question of its own.")
            misplaced = {*_QUESTION_ONLY, *filter(part.shares, _FOR_THE_LESSON)}
            for key in sorted(part.model_fields_set & misplaced):
                raise ValueError(f"parts.{name}: {key!r} belongs on the question, not on a part.")
        if not any(part.points for part in self.parts.values()):
            raise ValueError("parts: at least one must be worth points.")
        if len(self.children()) < len(self.parts) + len(self.rules):
            raise ValueError("rules: each needs an id that no other rule or part has.")
        return self

    def children(self) -> dict[str, Spec | Rule]:
        return {**self.parts, **{rule.id: rule for rule in self.rules}}

    def view(self) -> dict[str, Any]:
        parts = [part.view() | {"name": name} for name, part in self.parts.items()]
        return super().view() | {"parts": parts}

    def idle_settings(self) -> Iterator[str]:
        for name, part in self.parts.items():
            yield from (f"parts.{name}: {idle}" for idle in part.idle_settings())

    def prepare(self) -> None:
        for part in self.parts.values():
            part.prepare()

    def taught(self, examples: Sequence[Example]) -> Self:
        parts = {
            name: part.taught(
                [
                    _narrow_example(one, name, one.value.get(name))
                    for one in examples
                    if isinstance(one.value, Mapping)
                ]
            )
            for name, part in self.parts.items()
        }
        has_learned = any(parts[name] is not part for name, part in self.parts.items())
        return self.model_copy(update={"parts": parts}) if has_learned else self

    def inputs(self) -> set[str]:
        return set(self.parts)

    def outputs(self) -> set[str]:
        inner = {name for part in self.parts.values() for name in part.outputs()}
        return (super().outputs() | inner) - set(self.parts)

    def expressions(self) -> Iterator[Expression]:
        yield from super().expressions()
        yield from (Expression(rule.require) for rule in self.rules)

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        for part in self.parts.values():
            yield from part.mentions()

    def _is_blank_object(self, value: Any) -> bool:
        if isinstance(value, Mapping):
            return all(part.is_blank(value.get(name)) for name, part in self.parts.items())
        return super().is_blank(value)

    def _judge_object(self, value: Any, evidence: Evidence) -> Mark:
        if not isinstance(value, Mapping):
            raise Unreadable(f"The answer must be an object with {', '.join(self.parts)}.")
        marks: dict[str, Mark] = {}
        annotated = dict(value)
        remarks: list[Feedback] = []
        evidence = replace(evidence, fields=value)
        for name, part in self.parts.items():
            try:
                mark = marks[name] = part.mark(value.get(name), _narrow(evidence, name))
            except Unreadable as error:
                raise Unreadable(f"{part.title or name}: {error}") from error
            evidence = _add_prose(mark, evidence)
            if mark.annotated is not None:
                annotated[name] = _with_facts(mark)
            if isinstance(part, _Fields) and mark.status != "unanswered":
                remarks += mark.feedback
            else:
                remarks.append(_merge_feedback(part.title or name, mark))
        credit = sum(part.points * marks[name].credit for name, part in self.parts.items())
        credit /= sum(part.points for part in self.parts.values())
        read = {name: mark.value for name, mark in marks.items()}
        whole = Mark("wrong", value=read, annotated=annotated, parts=marks)
        for rule in self.rules:
            holds, is_guess = Expression(rule.require).weigh(self, whole, evidence)
            marks[rule.id] = Mark("correct" if holds else "wrong", could_not_tell=is_guess)
            # A rule cannot be judged on a blank field, which has had its own remark.
            if not holds and (holds is not None or None not in read.values()):
                credit *= 1 - rule.penalty
                title = "Check this" if is_guess else rule.title or "These do not agree"
                remarks.append(note("warning" if is_guess else "error", title, rule.feedback))
        return _combine_marks(whole, list(marks.values()), credit, remarks)


class Form(_Fields):
    """Several named parts, each of any kind."""

    default_field: ClassVar[None] = None

    kind: Literal["form"]

    def key_answer(self) -> Any:
        answer = {name: part.key_answer() for name, part in self.parts.items()}
        return None if self.rules or None in answer.values() else answer

    def is_blank(self, value: Any) -> bool:
        return self._is_blank_object(value)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        mark = self._judge_object(value, evidence)
        is_held_back = mark.could_not_tell and evidence.key_is_secret
        if mark.passed and self.explanation and not is_held_back:
            praise = note("success", self.title or "Correct", self.explanation)
            return replace(mark, feedback=(*mark.feedback, praise))
        return mark


class Rows(_Fields):
    """A form that is filled in several times. Its rules and derived fields apply to each row."""

    default_field: ClassVar[str] = "rows"

    kind: Literal["rows"]
    at_least: int = Field(1, ge=1)
    at_most: int = Field(20, ge=1)
    distinct: Text | None = None
    """A part that must differ from row to row."""

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if self.at_least > self.at_most:
            raise ValueError("at_least is more than at_most.")
        require_among(filter(None, [self.distinct]), list(self.parts), "parts")
        return self

    def view(self) -> dict[str, Any]:
        return super().view() | {"atLeast": self.at_least, "atMost": self.at_most}

    def is_blank(self, value: Any) -> bool:
        return all(map(self._is_blank_object, as_list(value)))

    def taught(self, examples: Sequence[Example]) -> Self:
        rows = [
            _narrow_example(one, str(number), row)
            for one in examples
            for number, row in enumerate(self._filled(one.value), 1)
        ]
        return super().taught(rows)

    def _filled(self, value: Any) -> list[Any]:
        return [row for row in as_list(value) if not self._is_blank_object(row)]

    def derive(self, mark: Mark, evidence: Evidence) -> Mark:
        return mark

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        given = self._filled(value)
        if len(given) > self.at_most:
            raise Unreadable(f"There are {len(given)} rows; give {self.at_most} at most.")
        rows: list[Mark] = []
        remarks: list[Feedback] = []
        for number, row in enumerate(given, 1):
            name = f"{self.title or 'Row'} {number}"
            try:
                mark = super().derive(
                    self._judge_object(row, _narrow(evidence, str(number))), evidence
                )
            except Unreadable as error:
                raise Unreadable(f"{name}, {error}") from error
            if self._repeats(mark, rows):
                again = note("warning", "Repeated", "An earlier row covers this. Take another.")
                mark = replace(
                    mark, status="wrong", credit=0, feedback=(again,), could_not_tell=False
                )
            rows.append(mark)
            evidence = _add_prose(mark, evidence)
            remarks += [
                remark.model_copy(update={"title": f"{name}: {remark.title}"})
                for remark in mark.feedback
                if remark.type != "success"
            ] or [note("success", name, self.explanation or "Complete.")]
        missing = [Mark("unanswered")] * (self.at_least - len(rows))
        if missing:
            remarks.append(note("warning", "Too few rows", f"Give at least {self.at_least}."))
        whole = Mark(
            "wrong",
            value=[row.value for row in rows],
            annotated=[_with_facts(row) for row in rows],
            rows=tuple(rows),
        )
        credit = sum(row.credit for row in rows) / len(rows + missing)
        return _combine_marks(whole, rows + missing, credit, remarks)

    def _repeats(self, row: Mark, earlier: Sequence[Mark]) -> bool:
        if self.distinct is None or row.value[self.distinct] is None:
            return False
        return any(other.value[self.distinct] == row.value[self.distinct] for other in earlier)


def _narrow_example(example: Example, name: str, value: Any) -> Example:
    """Narrow an instructor's mark on a whole answer to one part or row."""
    return Example(value, example.credit, criteria_within(example.met, name))


def _narrow(evidence: Evidence, name: str) -> Evidence:
    return replace(evidence, decided=criteria_within(evidence.decided, name))


def _add_prose(mark: Mark, evidence: Evidence) -> Evidence:
    return replace(evidence, prose=evidence.prose + mark.prose)


def _with_facts(mark: Mark) -> Any:
    return {**mark.annotated, **mark.facts} if isinstance(mark.annotated, dict) else mark.annotated


def _merge_feedback(title: str, mark: Mark) -> Feedback:
    """Make one remark for a part: its praise if it passed, else what is still missing."""
    remarks = [remark for remark in mark.feedback if (remark.type == "success") == mark.passed]
    tone: Tone = "error" if any(remark.type == "error" for remark in remarks) else "warning"
    return note("success" if mark.passed else tone, title, *(remark.text for remark in remarks))


def _combine_marks(
    whole: Mark, marks: Sequence[Mark], credit: float, remarks: list[Feedback]
) -> Mark:
    waiting = any(mark.status == "incomplete" for mark in marks)
    return replace(
        whole,
        status="incomplete" if waiting else status_of(all(m.passed for m in marks), credit),
        credit=credit,
        feedback=tuple(remarks),
        prose=tuple(text for mark in marks for text in mark.prose),
        doubtful=any(mark.doubtful for mark in marks),
        could_not_tell=any(mark.could_not_tell for mark in marks)
        and not any(mark.surely_fails for mark in marks),
        scored_by="model" if any(mark.scored_by == "model" for mark in marks) else "rules",
    )
