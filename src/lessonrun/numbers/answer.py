"""Read a learner's answer as a number in the unit of the key."""

from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from lessonrun.errors import brief
from lessonrun.numbers.conversion import Conversion, find_conversion
from lessonrun.numbers.exact import is_rounded_from, to_decimal
from lessonrun.numbers.measures import look_up
from lessonrun.numbers.parse import DecimalMark, UnreadableNumber, ambiguity, read_number, show
from lessonrun.numbers.prompt import Prompt
from lessonrun.numbers.units import ALL_SCALES, PERCENT, Unit, is_physical, read_unit
from lessonrun.settings import Tolerance, float_error

_TOO_LARGE = 10**301
_RATIO = "g/g"
# How many digits stand for a value that has no end: 1/3, or 70 °F in °C.
_DIGITS_OF_A_FRACTION = 14
_DIGITS_OF_A_CONVERSION = 12


@dataclass(frozen=True)
class Reading:
    """One value that an answer could have, in the unit of the key."""

    value: Fraction
    written: Decimal | None = None
    """The number as it was given, if that was in plain digits."""
    conversion: Conversion | None = None
    """The conversion from the unit that it was given in."""
    is_float: bool = False
    """Whether it came out of floating-point arithmetic, and so may have a rounding error."""

    def matches(self, key: Decimal, tolerance: Tolerance) -> bool:
        """Whether this is within `tolerance` of `key`, or as near as digits can come to it."""
        if self.is_float and self.written is not None:
            return tolerance.allows(self.written, key)
        if tolerance.allows(self.value, key):
            return True
        if self.conversion is None:
            return self.written is None and is_rounded_from(key, self.value, _DIGITS_OF_A_FRACTION)
        if is_rounded_from(key, self.value, _DIGITS_OF_A_CONVERSION):
            return True
        wanted = self.conversion.undo(Fraction(key))
        if self.written is None or wanted is None:
            return False
        return is_rounded_from(self.written, wanted, _DIGITS_OF_A_CONVERSION)

    def scaled(self, factor: Fraction) -> "Reading":
        return replace(self, value=self.value * factor)


@dataclass(frozen=True)
class Answer:
    """The reading of an answer, and the other things that its writer may have meant."""

    reading: Reading
    doubtful: tuple[Reading, ...] = ()
    """Other possible readings. If only one of these is right, the learner is asked again."""
    advice: str = ""
    """What to tell the learner when only a doubtful reading is right."""
    literal: Reading | None = None
    """The number before scaling: 2000, where the unit is thousands and `reading` is 2.

    The author may list it as a mistake.
    """


def read_answer(
    value: Any, key: Decimal, unit: str | None, prompt: Prompt, mark: DecimalMark | None
) -> Answer:
    """Read text or a JSON number as a number in the key's unit, or raise `UnreadableNumber`."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise UnreadableNumber(f"{brief(value)} is not a number.")
    if not isinstance(value, str):
        return _read_json_number(value, key)
    typed = read_number(value, mark)
    asked = _Asked(Fraction(key), unit, prompt)
    written = typed.value if typed.fraction is None else None
    answer = asked.read(Reading(typed.exact, written), typed.unit)
    reading = answer.reading
    if typed.grouped:
        grouped = asked.read(Reading(Fraction(typed.grouped), typed.grouped), typed.unit)
        if asked.is_nearer(grouped.reading.value, reading.value):
            raise ambiguity(value.strip(), typed.value, typed.grouped)
    _require_usable(reading.value)
    if written and float_error(written) and not answer.doubtful:
        # Typed digits are exact, but these may have been pasted from Python's 0.1 + 0.2.
        pasted = Decimal(repr(float(reading.value)))
        advice = f"{brief(value)} seems to end in a rounding error. Round it, and send it again."
        return replace(
            answer, doubtful=(Reading(reading.value, pasted, is_float=True),), advice=advice
        )
    return answer


def _read_json_number(value: int | float, key: Decimal) -> Answer:
    _require_usable(value)
    if isinstance(value, int):
        return Answer(Reading(Fraction(value), Decimal(value)))
    try:
        written = Decimal(str(value))  # A sample in YAML remembers all of its digits.
    except InvalidOperation:
        written = Decimal(repr(float(value)))
    written = written if value else Decimal(0)
    reading = Reading(Fraction(written), written, is_float=True)
    if abs(value) >= 2**53 and int(key.as_tuple().exponent) <= 0:
        advice = f"{written} is a float, which cannot hold every digit. Give the number in full."
        return Answer(replace(reading, is_float=False), (reading,), advice)
    return Answer(reading)


def _require_usable(number: Fraction | float) -> None:
    if not -_TOO_LARGE < number < _TOO_LARGE:  # NaN fails every comparison.
        raise UnreadableNumber("That is not a number of any usable size.")


@dataclass(frozen=True)
class _Asked:
    """A question's key, unit and prompt, which together decide how a number is read."""

    key: Fraction
    unit: str | None
    prompt: Prompt

    def read(self, number: Reading, written: str) -> Answer:
        """Bring a number into the key's unit from the unit that was `written` beside it."""
        if self.unit:
            return self._in_unit(number, written, self.unit)
        given = read_unit(written, scales=ALL_SCALES)
        if given.name and not self.prompt.allows(given):
            raise UnreadableNumber(f"Give a plain number, without {brief(given.name)}.")
        if given.scale is None:
            return Answer(number)
        if self._confuses_points(given, self.prompt.asks_for_points):
            raise UnreadableNumber(f"Give a plain number, without {brief(written)}.")
        return self._in_prompt_scale(number, given, Fraction(given.scale))

    def is_nearer(self, one: Fraction, other: Fraction) -> bool:
        """Whether `one` is nearer than `other` to the key's order of magnitude."""
        if not (self.key and one and other):
            return False
        first, second = abs(one / self.key), abs(other / self.key)
        return max(first, 1 / first) < max(second, 1 / second)

    def _in_unit(self, number: Reading, written: str, unit: str) -> Answer:
        physical = is_physical(unit)
        wanted = read_unit(unit, physical=physical, scales=ALL_SCALES)
        given = read_unit(written, physical=physical, scales=ALL_SCALES)
        advice = f"Give the answer in {unit}, not in {written}."
        # A share such as ppm converts to and from a ratio of like units, such as mg/kg.
        if given.is_share and not given.name and "/" in wanted.name and not wanted.scale:
            given = replace(given, name=_RATIO)
        elif wanted.is_share and not wanted.name and "/" in given.name and not given.scale:
            wanted = replace(wanted, name=_RATIO)
        elif given.scale and (
            given.is_share != wanted.is_share
            or self._confuses_points(given, wanted.scale_word == "pp")
            # A mil is also a thousandth of an inch, and a millilitre.
            or (physical and written.lower() == "mil" and look_up(wanted.name))
        ):
            raise UnreadableNumber(advice)
        conversion: Conversion | None = Conversion()
        if given.name and (wanted.name or not self.prompt.allows(given)):
            conversion = find_conversion(given.name, wanted.name)
        amount = number.value * Fraction(given.scale or 1)
        if conversion is None or (value := conversion.apply(amount)) is None:
            raise UnreadableNumber(advice)
        reading = replace(number, value=value)
        if conversion != Conversion():
            is_scaled = given.scale or wanted.scale
            reading = Reading(value, None if is_scaled else number.written, conversion)
        if conversion.offset and self.prompt.speaks_of_difference:
            # A rise of 10 °C is a rise of 10 K, though the unit does not say that it is a rise.
            return Answer(reading, (replace(reading, value=amount * conversion.factor),), advice)
        if wanted.scale is None:
            return Answer(reading)
        in_scale = reading.scaled(1 / Fraction(wanted.scale))
        if given.scale or reading.conversion or wanted.name == _RATIO:
            return Answer(in_scale)
        if wanted.scale >= 1000 and self.is_nearer(in_scale.value, reading.value):
            return Answer(in_scale, literal=reading)  # Written out in full: 336000000 for €336m.
        return Answer(reading)

    def _confuses_points(self, given: Unit, wants_points: bool) -> bool:
        """Whether a percentage was given for percentage points, or points for a percentage."""
        if given.scale != PERCENT:
            return False
        if given.scale_word == "pp":
            return not (wants_points or self.prompt.speaks_of_difference)
        return wants_points

    def _in_prompt_scale(self, number: Reading, given: Unit, scale: Fraction) -> Answer:
        """Read `24%` or `5k` where only the prompt says what scale the key is in."""
        prompt, in_full = self.prompt, number.scaled(scale)
        either = " or ".join(show(to_decimal(one.value)) for one in (number, in_full))
        advice = f"This could mean {either}. Give a plain number."
        asked, quoted = prompt.asked_scales(given), prompt.quoted_scales(given)
        may_be_fraction = given.is_share and abs(self.key) <= 1
        if may_be_fraction and prompt.takes_either_form:
            return Answer(in_full, (number,), advice)
        if len(asked) == 1 and not (may_be_fraction and prompt.may_want_fraction):
            return Answer(in_full.scaled(1 / Fraction(asked.pop())), (in_full,), advice)
        if asked:
            raise UnreadableNumber(advice)
        is_bare_nearer = self.is_nearer(number.value, in_full.value)
        if given.is_share and quoted:
            # Among percentages, a key of 0.5 could be one too, and a key of 24 could be a price.
            if may_be_fraction and prompt.speaks_of_fraction:
                return Answer(in_full, (number,), advice)
            if not may_be_fraction and given.scale in quoted and prompt.speaks_of_rate:
                return Answer(number, (in_full,), advice)
            if self.key:
                raise UnreadableNumber(advice)
        if not is_bare_nearer:
            return Answer(in_full, (number,), advice)
        could_be_count = prompt.asks_for_count and self.key.denominator == 1
        is_metres = given.scale_word == "m" and prompt.speaks_of_metres
        if given.scale in quoted and (is_metres or not could_be_count):
            return Answer(number, (in_full,), advice)
        raise UnreadableNumber(advice)
