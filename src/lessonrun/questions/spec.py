"""`Spec`, the base class of every kind of question."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from lessonrun.questions.computed import Computed, compute
from lessonrun.questions.expressions import Expression, Named
from lessonrun.questions.marks import Evidence, Example, Mark, is_blank, note
from lessonrun.questions.suite import CaseSuite
from lessonrun.records.result import VERDICT_KEYS
from lessonrun.settings import Settings, Text, Texts, shorthand


class Samples(Settings):
    """Answers that `lessonrun check` tries. Each is the value of the question's field."""

    right: tuple[Any, ...] = ()
    wrong: tuple[Any, ...] = ()


class Pool(Settings):
    """Questions of which each learner gets only some."""

    name: Text
    draw: int | None = Field(None, ge=1)
    """How many each learner gets, if not one. One of the pool's questions says so."""


def _derivation(value: Any, info: ValidationInfo) -> Any:
    return compute(value, info, lambda source, record: repr(source.value(record)), "None")


Derivation = Annotated[Text, BeforeValidator(_derivation, json_schema_input_type=Text | Computed)]


class Spec(Settings):
    """A question, or one part of a form. A kind subclasses this and implements `judge`."""

    default_field: ClassVar[str | None] = "value"
    """The answer's key that holds the value; None if the kind reads the whole answer."""
    facts: ClassVar[tuple[str, ...]] = ()
    """The derived fields that the kind always writes."""
    can_be_part: ClassVar[bool] = True
    marked_by_hand: ClassVar[bool] = False
    control: ClassVar[str | None] = None
    """Another package's form, in JavaScript: `(view, labelledBy) => ({element, get, set})`."""

    kind: str
    prompt: Text = ""
    """Markdown."""
    title: Text | None = None
    """A short name, which heads the feedback."""
    points: float = Field(1, ge=0)
    """What a question is worth; for a part, its weight in the form."""
    extra_credit: bool = False
    """Its points are earned on top of those that the lesson is out of."""
    pool: Annotated[Pool, shorthand("name", Text | Pool)] | None = None
    hints: Texts = ()
    attempts: int | None = Field(None, ge=1)
    requires: Texts = ()
    """Checkpoints that must have run, or questions that must have passed."""
    feedback: Literal["instant", "deferred"] = "instant"
    explanation: Text | None = None
    """Shown with a right answer."""
    field: Text | None = None
    """The answer's key that holds the value, if not the kind's usual one."""
    derived: dict[str, Derivation] = Field(default_factory=dict)
    """Extra fields of the result, each an expression or a computed value."""
    samples: Samples = Samples()
    provisional: bool = False
    """The instructor's copy knows more, so the verdict may change. `release` writes this."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in sorted(VERDICT_KEYS & {self.field, *self.derived, *self.inputs()}):
            raise ValueError(f"{name!r} is a key of every result. Choose another name.")
        for name in sorted(self.inputs() & set(self.derived)):
            raise ValueError(f"the derived field {name!r} would overwrite the learner's answer.")
        for expression in self.expressions():
            expression.check(self, {"answer", *self.facts, *self.inputs()})
        return self

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        """Judge a value that is not blank. Raise `Unreadable` if it is malformed."""
        raise NotImplementedError

    def key_answer(self) -> Any:
        """Return a right answer made from the key, or None if the key does not spell one out."""
        return None

    def view(self) -> dict[str, Any]:
        """Return what the form needs, as JSON. A learner sees it, so it must not reveal the key."""
        shared = self.model_dump(include={"kind", "prompt", "title", "points"})
        extra = {"extraCredit": True} if self.is_extra_credit else {}
        return shared | extra | {"field": self.answer_field}

    @classmethod
    def require_readable(cls, view: Mapping[str, Any], value: Any) -> None:
        """Raise `Unreadable` for a value that is not blank, and is malformed whatever the key.

        So a learner whose verdict is deferred finds out now, and not when the work is graded.
        """

    @classmethod
    def as_maths(cls, view: Mapping[str, Any], value: Any) -> str | None:
        """Return a value as LaTeX, if the kind's answers are maths. May raise `Unreadable`."""
        return None

    def idle_settings(self) -> Iterator[str]:
        """Describe each setting that has no effect as the question stands, for `check`."""
        yield from ()

    @classmethod
    def shares(cls, setting: str) -> bool:
        """Whether a setting is the one that all kinds take. An added kind may have its own."""
        declaring = (one for one in cls.__mro__ if setting in inspect.get_annotations(one))
        return next(declaring) is Spec

    @property
    def is_extra_credit(self) -> bool:
        return self.shares("extra_credit") and self.extra_credit

    @property
    def points_possible(self) -> float:
        """What it adds to the points that the lesson is out of."""
        return 0 if self.is_extra_credit else self.points

    def prepare(self) -> None:
        """Load what judging needs, so that the first verdict is as quick as the rest."""

    def taught(self, examples: Sequence[Example]) -> Self:
        """Return the question after learning from marked answers. Most kinds learn nothing."""
        return self

    def without_hidden_cases(self) -> Self:
        """Return the question as it is judged before the work is graded."""
        return self

    def children(self) -> Mapping[str, Named]:
        """Return the parts, rules or criteria that a path in an expression can name."""
        return {}

    def inputs(self) -> set[str]:
        """The names of the fields inside the value, if it has any."""
        return set()

    def outputs(self) -> set[str]:
        """Return the fields that scoring writes. An answer's own values for them are dropped."""
        return {*self.facts, *self.derived}

    def expressions(self) -> Iterator[Expression]:
        yield from map(Expression, self.derived.values())

    def mentions(self) -> Iterator[str]:
        """The other checkpoints that a verdict depends on."""
        yield from self.requires
        for expression in self.expressions():
            yield from expression.arguments("ran")

    def is_blank(self, value: Any) -> bool:
        return is_blank(value)

    @property
    def answer_field(self) -> str | None:
        return self.field or self.default_field

    @property
    def answer_cell(self) -> str | None:
        """The checkpoint in which the learner answers, if not in a form."""
        return None

    @property
    def case_suite(self) -> CaseSuite | None:
        """The cases to run before an answer can be judged, if there are any."""
        return None

    @property
    def ignores_comments(self) -> bool:
        """Whether only the code in its answer cell matters."""
        return self.case_suite is not None

    @property
    def runs_untouched(self) -> bool:
        """Whether it is judged even if its answer cell is as it came."""
        return False

    @property
    def withholds_verdict(self) -> bool:
        """Whether a learner who submits is told nothing until the work is graded."""
        suite = self.case_suite
        return self.feedback == "deferred" or (suite is not None and not suite.visible().requests)

    def answer_from(self, value: Any) -> dict[str, Any]:
        """Turn a sample into a whole answer, whether it is a bare value or one already."""
        field = self.answer_field
        if isinstance(value, Mapping) and (field is None or field in value):
            return {str(key): item for key, item in value.items()}
        return {field or "value": value}

    def mark(self, value: Any, evidence: Evidence) -> Mark:
        """Judge a value, blank or not, and work out the derived fields."""
        if self.is_blank(value):
            where = " Write it in the question's code cell." if self.answer_cell else ""
            remark = note("warning", "No answer", f"Nothing was given.{where}")
            mark = Mark("unanswered", feedback=(remark,))
        else:
            mark = self.judge(value, evidence)
        return self.derive(mark, evidence)

    def derive(self, mark: Mark, evidence: Evidence) -> Mark:
        """Evaluate the `derived` expressions, and add their values to the mark's facts."""
        derived = {
            name: Expression(source).evaluate(self, mark, evidence)
            for name, source in self.derived.items()
        }
        return replace(mark, facts={**mark.facts, **derived})
