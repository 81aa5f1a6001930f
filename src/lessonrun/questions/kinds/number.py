"""The `number` kind."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessonrun.numbers.answer import Reading, read_answer
from lessonrun.numbers.exact import as_json
from lessonrun.numbers.figures import Figures, to_figures
from lessonrun.numbers.measures import load_units
from lessonrun.numbers.parse import DecimalMark, UnreadableNumber, read_number
from lessonrun.numbers.prompt import Prompt
from lessonrun.questions.computed import KeyNumber
from lessonrun.questions.marks import Evidence, Mark, Unreadable, note, status_of
from lessonrun.questions.spec import Spec
from lessonrun.settings import EXACT, Settings, Share, Text, Tolerance

_MOST_PLACES = 1000
_NO_KEY = Decimal(0)
"""No reading is nearer to it than another."""


class Mistake(Settings):
    """A wrong value that learners often reach, and what to tell them."""

    value: KeyNumber
    feedback: Text
    tolerance: Tolerance | None = None
    """The question's own tolerance, unless given."""
    credit: Share = 0


class Number(Spec):
    """A number, right within a tolerance."""

    kind: Literal["number"]
    answer: KeyNumber
    tolerance: Tolerance = EXACT
    unit: Text | None = None
    """The unit of `answer`, such as `€m`, `%` or `km/h`."""
    decimal: DecimalMark | None = None
    """The decimal mark that settles `1,250` and `1.250`."""
    significant_figures: int | None = Field(None, ge=1, le=15)
    """The answer must be rounded to so many, and written with so many."""
    figures_credit: Share = 0
    """What the right value earns with another number of figures."""
    mistakes: tuple[Mistake, ...] = ()
    otherwise: Text = "That is not the value. Go through your working once more."
    """Feedback on any other wrong value."""

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if any(mistake.credit == 1 for mistake in self.mistakes):
            raise ValueError("a mistake's credit must be below 1.")
        if self.figures_credit == 1:
            raise ValueError(
                "figures_credit must be below 1. To ask for no figures, use tolerance."
            )
        for key in (self.answer, *(mistake.value for mistake in self.mistakes)):
            if abs(key.adjusted()) > _MOST_PLACES:
                raise ValueError(f"{key:.3e} is too large or too small to be an answer.")
        return self

    def view(self) -> dict[str, Any]:
        asked = {"guidance": f"Give {self._figures}."} if self.significant_figures else {}
        return super().view() | asked | {"unit": self.unit, "decimal": self.decimal}

    @classmethod
    def require_readable(cls, view: Mapping[str, Any], value: Any) -> None:
        try:
            if isinstance(value, str):
                read_number(value, view["decimal"])
            if isinstance(value, str) and view.get("unit"):  # Else it depends on the key.
                prompt = Prompt(f"{view.get('title') or ''}. {view['prompt']}")
                read_answer(value, _NO_KEY, view["unit"], prompt, view["decimal"])
        except UnreadableNumber as error:
            raise Unreadable(str(error)) from error

    def idle_settings(self) -> Iterator[str]:
        for mistake in self.mistakes:
            if self.tolerance.allows(mistake.value, self.answer):
                yield f"the mistake {mistake.value} is never met, since it counts as right."
        if self.figures_credit and not self.significant_figures:
            yield "figures_credit needs significant_figures."

    def prepare(self) -> None:
        if self.unit:
            load_units()

    def key_answer(self) -> Any:
        if self.significant_figures:
            return f"{to_figures(self.answer, self.significant_figures):e}"
        number = as_json(self.answer, like=self.answer)
        return number if Decimal(repr(number)) == self.answer else str(self.answer)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        reading, figures = self._read(value), self._figures_in(value)
        number = as_json(reading.value, like=self.answer)
        if self._matches(reading, figures, self.answer, self.tolerance):
            if figures and not figures.could_be(self.significant_figures):
                credit = self.figures_credit
                remark = note("warning", "Significant figures", f"Give {self._figures}.")
                # 25.0 °C is 298.2 K, which is as precise with one more figure.
                is_shifted = bool(reading.conversion and reading.conversion.offset)
                status = status_of(False, credit)
                return Mark(status, credit, (remark,), number, doubtful=is_shifted)
            praise = note("success", "Correct", self.explanation or "That is the value.")
            return Mark("correct", 1, (praise,), number)
        mistake = self._find_mistake(reading, figures)
        credit = mistake.credit if mistake else 0
        advice = mistake.feedback if mistake else self.otherwise
        remark = note("warning" if credit else "error", "Not yet", advice)
        return Mark(status_of(False, credit), credit, (remark,), number)

    def _read(self, value: Any) -> Reading:
        """Read the answer in the key's unit. Raise `Unreadable` if its grade would be a guess."""
        prompt = Prompt(f"{self.title or ''}. {self.prompt}")
        try:
            answer = read_answer(value, self.answer, self.unit, prompt, self.decimal)
        except UnreadableNumber as error:
            raise Unreadable(str(error)) from error
        figures = self._figures_in(value)
        if answer.literal and self._find_mistake(answer.literal, figures):
            return answer.literal
        if self._matches(answer.reading, figures, self.answer, self.tolerance):
            return answer.reading
        if any(self._matches(one, figures, self.answer, self.tolerance) for one in answer.doubtful):
            raise Unreadable(answer.advice)
        return answer.reading

    def _find_mistake(self, reading: Reading, figures: Figures | None) -> Mistake | None:
        known = (
            one
            for one in self.mistakes
            if self._matches(reading, figures, one.value, one.tolerance or self.tolerance)
        )
        return next(known, None)

    def _matches(
        self, reading: Reading, figures: Figures | None, key: Decimal, tolerance: Tolerance
    ) -> bool:
        is_rounded = figures and figures.agrees(reading, key, self.significant_figures or 0)
        return bool(is_rounded) or reading.matches(key, tolerance)

    def _figures_in(self, value: Any) -> Figures | None:
        try:
            return Figures.of(value, self.decimal) if self.significant_figures else None
        except UnreadableNumber as error:
            raise Unreadable(str(error)) from error

    @property
    def _figures(self) -> str:
        count = self.significant_figures
        return f"{count} significant figure{'' if count == 1 else 's'}"
