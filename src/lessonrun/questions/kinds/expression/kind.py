"""The settings of an `expression` question, and the verdict on an answer to one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from lessonrun.questions.kinds.expression.equivalence import (
    CONSTANT_OF_INTEGRATION,
    Domain,
    Likeness,
)
from lessonrun.questions.kinds.expression.forms import is_expanded, is_factored
from lessonrun.questions.kinds.expression.parse import parse, variable_name, variables_in
from lessonrun.questions.kinds.expression.tree import Tree
from lessonrun.questions.marks import (
    Broken,
    Evidence,
    Mark,
    Unreadable,
    join,
    note,
    require_text,
    status_of,
)
from lessonrun.questions.options import require_among
from lessonrun.questions.spec import Spec
from lessonrun.settings import EXACT, Settings, Text, Texts, Tolerance

_LOG = re.compile(r"log(?![\d_₀-₉])")
_OTHER_READINGS = (
    (_LOG, "log10", "It agrees if log is to base 10. Write ln or log10."),
    (
        re.compile(r"(\^|\*\*)(-?\d+/\d+)"),
        r"\1(\2)",
        "It agrees if the fraction is the power. Put it in brackets.",
    ),
)
_FORMS = {
    "expanded": (is_expanded, "Multiply out the brackets, and collect like terms."),
    "factored": (is_factored, "Factor it as far as it goes."),
}
_FOR_A_PERSON = {
    Likeness.SAME_IF_POSITIVE: "It agrees while the variables are positive, but not otherwise.",
    Likeness.NARROWER: "It agrees where it has a value, but it has none for some values.",
}


def _check_names(names: tuple[str, ...]) -> tuple[str, ...]:
    tidy = tuple(map(variable_name, names))
    for name in tidy:
        if not (name.isascii() and name.isidentifier() and name[0] != "_"):
            raise ValueError(f"{name!r} cannot be a variable. List them as in [x, v_0, theta].")
    return tidy


Names = Annotated[Texts, AfterValidator(_check_names)]


class AlgebraMistake(Settings):
    """A wrong expression that learners often reach, and what to tell them."""

    value: Text
    feedback: Text
    credit: float = Field(0, ge=0, lt=1)


class Algebra(Spec):
    """An algebraic expression, right if it is equivalent to the key."""

    kind: Literal["expression"]
    answer: Text
    variables: Names | None = None
    """The names that an answer may use, which the form lists. By default, those in the key."""
    positive: bool | Names | None = None
    """The variables that are never negative: a list, or all of them, or none."""
    whole: Names = ()
    """The variables that are whole numbers."""
    form: Literal["expanded", "factored"] | None = None
    """A form that the answer must have, besides being equivalent."""
    up_to_a_constant: bool = False
    """Accept any constant term, as in an integral, with or without `+ C`."""
    tolerance: Tolerance = EXACT
    """A share by which values may differ, so that `6.28` can stand for `2 pi`."""
    mistakes: tuple[AlgebraMistake, ...] = ()
    otherwise: Text = "That is not equivalent to the answer."
    """Feedback on any other wrong answer."""

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if self.tolerance.amount and not self.tolerance.relative:
            raise ValueError("tolerance: give a share, such as 1%.")
        try:
            for text in (self.answer, *(mistake.value for mistake in self.mistakes)):
                self._parse(text)
        except Unreadable as error:
            raise ValueError(f"answer, or a mistake's value: {error}") from None
        listed = self.positive if isinstance(self.positive, tuple) else ()
        require_among((*listed, *self.whole), self._names, "variables")
        return self

    def view(self) -> dict[str, Any]:
        names = [*self._names, *[CONSTANT_OF_INTEGRATION] * self.up_to_a_constant]
        shown = [f"`{name}`" for name in self._names]
        guidance = {"guidance": f"Use {join(shown)}."} if shown else {}
        return super().view() | guidance | {"variables": names}

    @classmethod
    def require_readable(cls, view: Mapping[str, Any], value: Any) -> None:
        parse(require_text(value), view["variables"])

    @classmethod
    def as_maths(cls, view: Mapping[str, Any], value: Any) -> str | None:
        return parse(require_text(value), view["variables"]).latex()

    def key_answer(self) -> Any:
        return self.answer

    def idle_settings(self) -> Iterator[str]:
        if _LOG.search(self.answer):
            yield "log is read as the natural logarithm. Write ln or log10, to be sure."
        for mistake in self.mistakes:
            likeness = self._domain.compare(self._parse(mistake.value), self._key)
            if likeness is Likeness.SAME:
                yield f"the mistake {mistake.value} is never met, since it equals the answer."

    def prepare(self) -> None:
        self._domain.has_values(self._key)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        text = require_text(value).strip()
        given = self._parse(text)
        if not self._domain.has_values(self._key):
            raise Broken("The question's answer has no real value, or one that is too large.")
        likeness = self._domain.compare(given, self._key)
        if likeness is Likeness.UNDEFINED:
            raise Unreadable("That has no value, or one that is too large to work with.")
        if likeness is Likeness.SAME:
            return self._judge_form(given, text)
        for mistake in self.mistakes:
            if self._domain.compare(given, self._parse(mistake.value)) is Likeness.SAME:
                remark = note("warning" if mistake.credit else "error", "Not yet", mistake.feedback)
                return Mark(status_of(False, mistake.credit), mistake.credit, (remark,), text)
        if doubt := _FOR_A_PERSON.get(likeness) or self._read_otherwise(text):
            said = note("warning", "Not sure", doubt, "Your instructor will look.")
            return Mark("incomplete", feedback=(said,), value=text, doubtful=True, unmarked=True)
        if likeness is Likeness.CLOSE:
            advice = "Keep constants exact, as in pi or 1/3, and do not round them."
            return Mark("wrong", 0, (note("error", "Close", advice),), text, doubtful=True)
        return Mark("wrong", 0, (note("error", "Not yet", self.otherwise),), text)

    def _read_otherwise(self, text: str) -> str | None:
        """Say how a wrong answer would be right, if its notation is one that people differ on."""
        for pattern, meant, doubt in _OTHER_READINGS:
            given, key = (pattern.sub(meant, one) for one in (text, self.answer))
            for other in {key, self.answer} if (given, key) != (text, self.answer) else ():
                with suppress(Unreadable):
                    likeness = self._domain.compare(self._parse(given), self._parse(other))
                    if likeness is Likeness.SAME:
                        return doubt
        return None

    def _judge_form(self, given: Tree, text: str) -> Mark:
        if self.form and not _FORMS[self.form][0](given, self._key):
            remark = note("warning", "Equal, but not in that form", _FORMS[self.form][1])
            return Mark("wrong", 0, (remark,), text)
        praise = note("success", "Correct", self.explanation or "That is equivalent to the answer.")
        return Mark("correct", 1, (praise,), text)

    def _parse(self, text: str) -> Tree:
        return parse(text, self.view()["variables"])

    @cached_property
    def _key(self) -> Tree:
        return self._parse(self.answer)

    @cached_property
    def _names(self) -> tuple[str, ...]:
        names = self.variables
        if names is None:
            names = tuple(variables_in(" ".join([self.answer, *(m.value for m in self.mistakes)])))
        return tuple(
            n for n in names if not (self.up_to_a_constant and n == CONSTANT_OF_INTEGRATION)
        )

    @cached_property
    def _domain(self) -> Domain:
        positive = self._names if self.positive is True else self.positive or ()
        return Domain(
            self._names,
            positive,
            self.whole,
            float(self.tolerance.amount),
            self.up_to_a_constant,
            signs_matter=self.positive is not None,
            is_about_signs=any(one.text == "abs" for one in self._key.walk()),
        )
