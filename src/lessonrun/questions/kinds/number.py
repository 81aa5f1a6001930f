"""The `number` kind."""

import re
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import model_validator

from lessonrun.errors import brief
from lessonrun.numbers.parse import DecimalMark, UnreadableNumber, ambiguity, read_number, show
from lessonrun.numbers.units import PERCENT, Unit, convert, is_physical, read_unit
from lessonrun.questions.computed import KeyNumber
from lessonrun.questions.marks import Evidence, Mark, Unreadable, note, status_of
from lessonrun.questions.spec import Spec
from lessonrun.settings import EXACT, Settings, Share, Text, Tolerance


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
    def _check_credit(self) -> Self:
        if any(mistake.credit == 1 for mistake in self.mistakes):
            raise ValueError("a mistake's credit must be below 1.")
        return self

    def view(self) -> dict[str, Any]:
        return super().view() | {"unit": self.unit, "decimal": self.decimal}

    def key_answer(self) -> Any:
        return float(self.answer)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        try:
            number = self._read(value)
        except UnreadableNumber as error:
            raise Unreadable(str(error)) from error
        if self.tolerance.allows(number, self.answer):
            praise = note("success", "Correct", self.explanation or "That is the value.")
            return Mark("correct", 1, (praise,), float(number))
        known = (
            m for m in self.mistakes if (m.tolerance or self.tolerance).allows(number, m.value)
        )
        mistake = next(known, None)
        credit = mistake.credit if mistake else 0
        advice = mistake.feedback if mistake else self.otherwise
        remark = note("warning" if credit else "error", "Not yet", advice)
        return Mark(status_of(False, credit), credit, (remark,), float(number))

    def _read(self, value: Any) -> Decimal:
        """The answer as a number in the key's unit."""
        if isinstance(value, bool) or not isinstance(value, int | float | str):
            raise UnreadableNumber(f"{brief(value)} is not a number.")
        if isinstance(value, str):
            typed = read_number(value, self.decimal)
            number = self._in_key_unit(typed.value, typed.unit)
            if typed.grouped and self._nearer(self._in_key_unit(typed.grouped, typed.unit), number):
                raise ambiguity(value.strip(), typed.value, typed.grouped)
        else:
            number = Decimal(value if isinstance(value, int) else repr(value))
        if not number.is_finite() or number.adjusted() > 300:
            raise UnreadableNumber(f"{brief(value)} is not a number of any usable size.")
        return number

    def _nearer(self, one: Decimal, other: Decimal) -> bool:
        """Whether `one` is nearer than `other` to the key's order of magnitude."""
        if not (self.answer and one and other):
            return False
        return abs(abs(one / self.answer).ln()) < abs(abs(other / self.answer).ln())

    def _in_key_unit(self, number: Decimal, written: str) -> Decimal:
        if not self.unit:
            return self._without_unit(number, written)
        physical = is_physical(self.unit)
        wanted = read_unit(self.unit, physical=physical)
        given = read_unit(written, physical=physical)
        if given.scale and (given.scale == PERCENT) != (wanted.scale == PERCENT):
            raise UnreadableNumber(f"Give the answer in {self.unit}, not in {written}.")
        if given.scale:
            number = number * given.scale / (wanted.scale or 1)
        elif wanted.scale and wanted.scale > 1 and self._nearer(number / wanted.scale, number):
            number /= wanted.scale  # Written out in full: 336000000, where the unit is millions.
        if not given.name or (not wanted.name and self._is_named_in_prompt(given.name)):
            return number
        converted = convert(number, given.name, wanted.name)
        if converted is None:
            raise UnreadableNumber(f"Give the answer in {self.unit}, not in {written}.")
        return converted

    def _without_unit(self, number: Decimal, written: str) -> Decimal:
        """With no `unit`, only the prompt says what the key counts."""
        given = read_unit(written)
        if given.name and not (given.is_currency or self._is_named_in_prompt(given.name)):
            raise UnreadableNumber(f"Give a plain number, without {brief(given.name)}.")
        if not given.scale:
            return number
        if not self._nearer(number, number * given.scale):
            return number * given.scale
        if given.scale in (unit.scale for unit in self._prompt_units()):
            return number
        raise UnreadableNumber(
            f"This could mean {show(number)} or {show(number * given.scale)}. Give a plain number."
        )

    def _prompt_units(self) -> list[Unit]:
        words = re.findall(r"%|per cent|(?<!')[^\W\d]+", self.prompt)
        return [read_unit(word) for word in words]

    def _is_named_in_prompt(self, name: str) -> bool:
        prompt = self.prompt.lower()
        return all(
            len(word) > 2 and re.search(rf"\b{re.escape(word.removesuffix('s'))}", prompt)
            for word in name.lower().split()
        )
