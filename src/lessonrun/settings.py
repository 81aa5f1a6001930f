"""The base of everything that an author writes: frozen, and strict about unknown keys."""

import math
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from lessonrun.errors import brief, suggest


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    message = f"unknown key {key!r}. {suggest(str(key), known)}"
                    raise PydanticCustomError(
                        "unknown_key", "{text}", {"text": message, "key": key}
                    )
        return data


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def listed(value: Any) -> Any:
    """Let one item stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
"""A string, which YAML may have read as a number: `options: [1, 2, 3]`."""

Texts = Annotated[
    tuple[Text, ...], BeforeValidator(listed, json_schema_input_type=Text | list[Text])
]

Share = Annotated[float, Field(ge=0, le=1)]


def shorthand(key: str, written_as: Any) -> BeforeValidator:
    """Let a bare value stand for a mapping that has only `key`."""
    return BeforeValidator(
        lambda value: value if isinstance(value, Mapping | Settings) else {key: value},
        json_schema_input_type=written_as,
    )


def float_error(number: Decimal | Fraction) -> Fraction:
    """How far `number` may be from what was meant, if it was computed in floats; else 0.

    Such a number gives itself away: it is spelt as Python prints a float, and uses all of a
    float's digits, like 0.30000000000000004. An integer is never taken for one.
    """
    if isinstance(number, Fraction):
        return Fraction(0)
    _, digits, exponent = number.as_tuple()
    fills_a_float = len(bytes(digits).rstrip(b"\0")) >= 15
    is_integer = int(exponent) <= 0 and number == number.to_integral_value()
    nearest = float(number)
    if is_integer or not fills_a_float or Decimal(repr(nearest)) != number:
        return Fraction(0)
    # A long sum drifts by about 1e-14 of its size, but in a large number that would be whole cents.
    drift = min(abs(nearest) * 1e-14, 1e-6)
    return Fraction(max(drift, 4 * math.ulp(nearest)))


class _Tolerance(Settings):
    amount: Decimal = Decimal(0)
    relative: bool = False

    def allows(self, value: Decimal | Fraction, target: Decimal) -> bool:
        """Whether `value` is within the margin of `target`, the boundary included.

        The comparison is exact, except for the `float_error` of either number.
        """
        if not target.is_finite() or (isinstance(value, Decimal) and not value.is_finite()):
            return value == target
        margin = Fraction(self.amount) * (abs(Fraction(target)) if self.relative else 1)
        error = max(float_error(value), float_error(target))
        return abs(Fraction(value) - Fraction(target)) <= margin + error


def _read_tolerance(value: Any) -> Any:
    if isinstance(value, Mapping | _Tolerance):
        return value
    text = str(value).strip()
    try:
        amount = Decimal(text.removesuffix("%"))
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite() or amount < 0 or abs(amount.adjusted()) > 1000:
        raise ValueError(f"{brief(value)} is not a tolerance. Write one like 0.05 or 2%.")
    relative = text.endswith("%")
    return {"amount": amount / 100 if relative else amount, "relative": relative}


Tolerance = Annotated[
    _Tolerance, BeforeValidator(_read_tolerance, json_schema_input_type=float | str)
]
"""An absolute margin (`0.05`) or one relative to the target (`2%`)."""

EXACT = _Tolerance()


def first_mistake(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """Return the path to the first mistake in a validation error, and a sentence about it."""
    detail = error.errors()[0]
    path = detail["loc"]
    if detail["type"] == "missing":
        path, message = path[:-1], f"the key {path[-1]!r} is missing."
    elif detail["type"] == "value_error":
        message = str(detail["ctx"]["error"])
    elif detail["type"] == "unknown_key":
        message = detail["msg"]
    else:
        wanted = detail["msg"].replace("Input should", "should").replace("tuple", "list")
        wanted = wanted.replace("Tuple should", "should").replace(" after validation", "")
        message = f"{wanted}, but it is {brief(detail['input'])}."
        if detail["type"] == "string_type" and isinstance(detail["input"], Mapping):
            message += " Put text that contains a colon in quotes."
    if path:
        message = f"{'.'.join(map(str, path))}: {message}"
    if detail["type"] == "unknown_key":
        path = (*path, detail["ctx"]["key"])
    return path, message
