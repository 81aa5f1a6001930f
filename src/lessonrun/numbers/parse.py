"""Read one number as people type it: `€336m`, `24 %`, `1.250,5`, `2/3`, `about 1.2e3 km`."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from lessonrun.errors import brief
from lessonrun.numbers.exact import UNROUNDED
from lessonrun.numbers.words import SMALL, with_digits
from lessonrun.plain import plain

DecimalMark = Literal[".", ","]

NUMBER_WORDS = {word: Decimal(value) for word, value in SMALL.items() if value <= 20}

_HEDGE = re.compile(
    r"^(?:(?:[^\W\d]\w{0,7} ?)?[=≈]|~"
    r"|(?:about|approx\.?|approximately|around|roughly|ca\.)(?= |\d)) ?",
    re.I,
)
_DIGITS = r"[.,]?\d+(?:[.,' _]\d+)*"
_TYPED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>[€$£¥₹%]|eur|usd|gbp|chf|jpy|inr|) ?"
    rf"(?P<inner_sign>[-+]?)(?P<digits>{_DIGITS})"
    r"(?:(?:e| ?[x×*·⋅] ?10 ?(?:\^|\*\*) ?)(?P<exponent>[-+]?\d{1,3})(?!\d))?"
    rf"(?: ?/ ?(?P<divisor>{_DIGITS}))?"
    r" ?(?P<after>(?:[^\d\s.,+*^!×÷=<>±-](?:\D|(?:(?<=[a-z^])|(?<=[a-z^]-))[1-4](?!\d))*)?)",
    re.I,
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUPERSCRIPT = re.compile(rf"(?<=\d)(?=[⁻{_RAISED}])")
# Flattened to ordinary digits, these would join their neighbours: 101₂ would be 1012, and 2e² 200.
_MISLEADING = re.compile(rf"\d[₀-₉①-⓿]|(?:^|\d[eE]|[\s.,/])⁻?[{_RAISED}]|[{_RAISED}¼-¾⅐-⅞]\d")
_BRACKETED = re.compile(r"(?:(?<=10\^)|(?<=10\*\*))[({]([-+]?\d{1,3})[)}]")
_LONGEST = 500


class UnreadableNumber(ValueError):
    """The text is not one clear number. The message is for the person who typed it."""


@dataclass(frozen=True)
class TypedNumber:
    """A number and the text around it."""

    value: Decimal
    """The number, with every digit that was typed. Only a fraction's quotient is rounded."""
    unit: str = ""
    """Whatever stood around the digits: `€ m` for `€336m`."""
    grouped: Decimal | None = None
    """The other reading of `1.250`, whose point some countries use for thousands."""
    fraction: Fraction | None = None
    """The exact value, if it was typed as a fraction."""
    digits: str = ""
    """What was typed before any exponent, with a point for its decimal mark: `0.0250`."""

    @property
    def exact(self) -> Fraction:
        return Fraction(self.value) if self.fraction is None else self.fraction


def read_number(text: str, mark: DecimalMark | None = None) -> TypedNumber:
    """Read `text` as one number, or raise `UnreadableNumber`. Arithmetic is not worked out.

    `mark` is the decimal mark to assume where the digits leave it open.
    """
    if len(text.strip()) > _LONGEST:
        raise UnreadableNumber(f"That is too long for a number. Use at most {_LONGEST} characters.")
    match = (
        None
        if _MISLEADING.search(text)
        else _TYPED.fullmatch(with_digits(_BRACKETED.sub(r"\1", _tidy(text))))
    )
    if match is None or (match["sign"] and match["inner_sign"]):
        raise UnreadableNumber(f"{brief(text)} is not one number. Type it like 12.5.")
    value, grouped = _read_digits(match["digits"], mark)
    digits = f"{value:f}"
    factor = UNROUNDED.power(10, int(match["exponent"] or 0))
    if "-" in (match["sign"], match["inner_sign"]):
        factor = factor.copy_negate()
    value = UNROUNDED.multiply(value, factor)
    unit = f"{match['before']} {match['after']}".strip()
    if not match["divisor"]:
        grouped = grouped and UNROUNDED.multiply(grouped, factor)
        return TypedNumber(value, unit, grouped, digits=digits)
    divisor, other_divisor = _read_digits(match["divisor"], mark)
    if not divisor:
        raise UnreadableNumber(f"{brief(text)} divides by zero.")
    # 1 100/200 may be one and a half, and 1/1.000 a thousandth.
    may_be_mixed = re.fullmatch(r".* (\d+)", match["digits"])
    if (may_be_mixed and 0 < int(may_be_mixed[1]) < divisor) or (
        other_divisor and divisor % 1 == 0
    ):
        raise UnreadableNumber(f"{brief(text)} can be read in two ways. Type it like 12.5.")
    return TypedNumber(value / divisor, unit, fraction=Fraction(value) / Fraction(divisor))


def readings(digits: str) -> dict[DecimalMark, Decimal]:
    """The value of `digits` under each decimal mark, point or comma, that makes sense of it."""
    found: dict[DecimalMark, Decimal] = {}
    marks: tuple[tuple[DecimalMark, str], ...] = ((".", ","), (",", "."))
    for mark, other in marks:
        whole, _, fraction = digits.partition(mark)
        if _is_whole(whole, other) and re.fullmatch(r"\d*", fraction):
            found[mark] = Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}")
    return found


def show(value: Decimal) -> str:
    """Write `value` in full, with no exponent and no trailing zeros."""
    return f"{value.normalize(UNROUNDED):f}"


def ambiguity(digits: str, one: Decimal, other: Decimal) -> UnreadableNumber:
    """The error for `digits` that could mean either of two numbers."""
    low, high = (show(value) for value in sorted((one, other), key=abs))
    return UnreadableNumber(
        f"{digits} is ambiguous: it could mean {high} or {low}. "
        "Leave out the thousands separator, or use a point for decimals"
        + (" and add a final 0." if len(low.partition(".")[2]) == 3 else ".")
    )


def _tidy(text: str) -> str:
    text = _SUPERSCRIPT.sub("^", re.sub("[º˚]", "°", text))
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # Or 1½ would become 11/2.
    text = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), plain(text))
    text = re.sub(r"(?<=[A-Za-z])\*\*", "^", text)
    return _HEDGE.sub("", " ".join(text.split())).removesuffix(".")


def _is_whole(digits: str, separator: str) -> bool:
    """Whether these are bare digits, or grouped in threes (or in lakhs: 12,34,567)."""
    for gap in map(re.escape, (separator, " ", "'", "_")):
        threes = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+"
        lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}" if separator == "," else threes
        if re.fullmatch(rf"\d*|{threes}|{lakhs}", digits):
            return True
    return False


def _read_digits(digits: str, mark: DecimalMark | None) -> tuple[Decimal, Decimal | None]:
    """The value of `digits`, and its other reading if the decimal mark is left open."""
    found = readings(digits)
    if not found:
        raise UnreadableNumber(f"{brief(digits)} is not one number. Type it like 1250.5.")
    if len(set(found.values())) == 1:
        return next(iter(found.values())), None
    if mark:
        return found[mark], None
    if "," in digits:
        raise ambiguity(digits, found["."], found[","])
    # Python prints 3.142, so that reading comes first; the caller weighs the other.
    return found["."], found[","]
