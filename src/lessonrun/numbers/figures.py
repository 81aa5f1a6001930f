"""Rounding and significant figures, as they are taught."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any, Self

from lessonrun.numbers.answer import Reading
from lessonrun.numbers.exact import UNROUNDED, to_decimal
from lessonrun.numbers.parse import DecimalMark, UnreadableNumber, read_number


@dataclass(frozen=True)
class Figures:
    """How many significant figures a typed number may have: `1500` has from two to four."""

    number: Decimal
    least: int
    most: float

    @classmethod
    def of(cls, value: Any, mark: DecimalMark | None) -> Self:
        """Raises `UnreadableNumber` for a fraction, which has no figures to count."""
        typed = read_number(str(value), mark if isinstance(value, str) else ".")
        if typed.fraction is not None:
            raise UnreadableNumber("Give a decimal number, whose figures can be counted.")
        figures = typed.digits.replace(".", "").lstrip("0")
        if type(value) in (int, float) or not figures:  # JSON has dropped any final zeros.
            return cls(typed.value, len(figures.rstrip("0")), math.inf)
        least = len(figures if "." in typed.digits else figures.rstrip("0"))
        return cls(typed.value, least, len(figures))

    def could_be(self, count: int | None) -> bool:
        return count is None or self.least <= count <= self.most

    def agrees(self, reading: Reading, key: Decimal, count: int) -> bool:
        """Whether this is the key, to `count` figures in the unit that was typed.

        An exact half may go either way, since courses differ. A number with too few figures is
        held to those that it has, unless that is a single figure where three are wanted.
        """
        if min(2, count - 1) <= self.most < count:
            count = int(self.most)
        if not (self.number and reading.value and key):
            return False
        wanted: Fraction | None = Fraction(key) * Fraction(self.number) / reading.value
        if reading.conversion and reading.conversion.offset:
            wanted = reading.conversion.undo(Fraction(key))
        if wanted is None:
            return False
        last_place = Fraction(10) ** (to_decimal(wanted).adjusted() - count + 1)
        return abs(Fraction(to_figures(self.number, count)) - wanted) <= last_place / 2


def to_figures(number: Decimal, count: int) -> Decimal:
    """Round a half away from zero, and keep the final zeros that make up `count` figures."""
    rounded = _to_place(number, number.adjusted() - count + 1)
    return _to_place(rounded, rounded.adjusted() - count + 1)  # 9.996 has become 10.00.


def round_half_up(number: float, places: int = 0) -> float | int:
    """Round as at school: 2.5 to 3, and 2.675 to 2.68."""
    rounded = _to_place(_as_meant(number), -places)
    return int(rounded) if places <= 0 else float(rounded)


def round_figures(number: float, count: int) -> float | int:
    rounded = to_figures(_as_meant(number), count)
    is_whole = int(rounded.as_tuple().exponent) >= 0 and abs(rounded) < 10**15
    return int(rounded) if is_whole else float(rounded)


def _as_meant(number: float) -> Decimal:
    """The float 2.675 is a little less, and 1.15 * 3 is 3.4499999999999997."""
    return Decimal(f"{number:.14g}" if isinstance(number, float) else number)


def _to_place(number: Decimal, exponent: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(exponent), ROUND_HALF_UP, UNROUNDED)
