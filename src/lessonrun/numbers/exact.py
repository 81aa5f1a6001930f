"""Calculate with numbers, and pass them on as JSON, without losing digits."""

import operator
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from lessonrun.settings import float_error

UNROUNDED = Context(prec=10_000)
"""A context precise enough for any typed number or key. Decimal's own rounds to 28 digits."""

_FLOATS_SKIP_INTEGERS = 2**53
_MOST_BITS = 1024


def to_decimal(number: Fraction, digits: int = 28) -> Decimal:
    """Round `number` to so many significant digits."""
    return Context(prec=digits).divide(number.numerator, number.denominator)


def multiply(one: Decimal, other: Decimal) -> Decimal:
    """Multiply exactly, but round to a float if a factor was itself computed in floats."""
    if other == 1:
        return one
    product = UNROUNDED.multiply(one, other)
    if float_error(one) or float_error(other):
        return Decimal(repr(float(product)))
    if float_error(product) and product == int(product):
        return Decimal(int(product))  # With an exponent it would pass for a float.
    return product


def is_rounded_from(written: Decimal, exact: Fraction, digits: int) -> bool:
    """Whether `exact` is too long to write out, and `written` gives at least `digits` of it."""
    _, figures, exponent = written.as_tuple()
    if len(figures) < digits or written == int(written) or to_decimal(exact, 45) == exact:
        return False
    last_place = Fraction(10) ** int(exponent)
    return abs(Fraction(written) - exact) <= max(last_place / 2, float_error(written))


def as_json(number: Decimal | Fraction, like: Decimal) -> float | int:
    """`number` as a float, or as an int if it is a whole number too large for a float to hold.

    `like` is the key. If that is written as a float, like 6.022e23, so is any number that can be.
    """
    exact = Fraction(number)
    if exact.denominator != 1:
        return float(exact) if abs(exact) < 2 ** (_MOST_BITS - 1) else round(exact)
    whole = int(exact)
    may_be_float = int(like.as_tuple().exponent) > 0 and whole.bit_length() < _MOST_BITS
    if may_be_float and Decimal(repr(float(whole))) == whole:
        return float(whole)
    return _whole(whole)


def _whole(number: int) -> float | int:
    return _WholeFloat(number) if abs(number) < _FLOATS_SKIP_INTEGERS else number


def _exactly(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    """Make a `_WholeFloat` operator that uses integer arithmetic when both sides are whole."""

    def method(self: float, other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        left, right = (other, self) if reflected else (self, other)
        if isinstance(other, int | _WholeFloat):
            # A learner's exponent must not be able to ask for millions of digits.
            is_modest = 0 <= int(right) * int(left).bit_length() <= 2 * _MOST_BITS
            if operation is not operator.pow or is_modest:
                return _whole(operation(int(left), int(right)))
        return operation(float(left), float(right))

    return method


class _WholeFloat(float):
    """A whole number that results show as a float, `3.0`, and that rules treat as an integer.

    With plain floats, the rule `p * q == 2**64 - 1` would be decided on 16 digits.
    """

    __add__, __radd__ = _exactly(operator.add), _exactly(operator.add, reflected=True)
    __sub__, __rsub__ = _exactly(operator.sub), _exactly(operator.sub, reflected=True)
    __mul__, __rmul__ = _exactly(operator.mul), _exactly(operator.mul, reflected=True)
    __mod__, __rmod__ = _exactly(operator.mod), _exactly(operator.mod, reflected=True)
    __pow__, __rpow__ = _exactly(operator.pow), _exactly(operator.pow, reflected=True)
    __floordiv__ = _exactly(operator.floordiv)
    __rfloordiv__ = _exactly(operator.floordiv, reflected=True)

    def __neg__(self) -> float:
        return _whole(-int(self))

    def __abs__(self) -> float:
        return _whole(abs(int(self)))
