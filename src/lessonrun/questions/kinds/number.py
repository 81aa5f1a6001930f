"""The `number` kind."""

from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import model_validator

from lessonrun.numbers.answer import Reading, read_answer
from lessonrun.numbers.exact import as_json
from lessonrun.numbers.parse import DecimalMark, UnreadableNumber
from lessonrun.numbers.prompt import Prompt
from lessonrun.questions.computed import KeyNumber
from lessonrun.questions.marks import Evidence, Mark, Unreadable, note, status_of
from lessonrun.questions.spec import Spec
from lessonrun.settings import EXACT, Settings, Share, Text, Tolerance

_MOST_PLACES = 1000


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
    mistakes: tuple[Mistake, ...] = ()
    otherwise: Text = "That is not the value. Go through your working once more."
    """Feedback on any other wrong value."""

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if any(mistake.credit == 1 for mistake in self.mistakes):
            raise ValueError("a mistake's credit must be below 1.")
        for key in (self.answer, *(mistake.value for mistake in self.mistakes)):
            if abs(key.adjusted()) > _MOST_PLACES:
                raise ValueError(f"{key:.3e} is too large or too small to be an answer.")
        return self

    def view(self) -> dict[str, Any]:
        return super().view() | {"unit": self.unit, "decimal": self.decimal}

    def key_answer(self) -> Any:
        number = as_json(self.answer, like=self.answer)
        return number if Decimal(repr(number)) == self.answer else str(self.answer)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        reading = self._read(value)
        number = as_json(reading.value, like=self.answer)
        if reading.matches(self.answer, self.tolerance):
            praise = note("success", "Correct", self.explanation or "That is the value.")
            return Mark("correct", 1, (praise,), number)
        mistake = self._find_mistake(reading)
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
        if answer.literal and self._find_mistake(answer.literal):
            return answer.literal
        if answer.reading.matches(self.answer, self.tolerance):
            return answer.reading
        if any(other.matches(self.answer, self.tolerance) for other in answer.doubtful):
            raise Unreadable(answer.advice)
        return answer.reading

    def _find_mistake(self, reading: Reading) -> Mistake | None:
        known = (
            m for m in self.mistakes if reading.matches(m.value, m.tolerance or self.tolerance)
        )
        return next(known, None)
