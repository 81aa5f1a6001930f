"""Read one number as people type it: `€336m`, `24 %`, `1.250,5`, `2/3`, `about 1.2e3 km`."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from lessonrun.errors import brief
from lessonrun.plain import plain

DecimalMark = Literal[".", ","]

NUMBER_WORDS = {
    word: Decimal(value)
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen "  # noqa: SIM905
        "fourteen fifteen sixteen seventeen eighteen nineteen twenty".split()
    )
}

_HEDGE = re.compile(
    r"^(?:[=~≈]|(?:about|approx\.?|approximately|around|roughly|ca\.)(?= |\d)) ?", re.I
)
_DIGITS = r"[.,]?\d+(?:[.,' _]\d+)*"
_TYPED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>[€$£¥₹%]|eur|usd|gbp|chf|jpy|inr|) ?"
    rf"(?P<inner_sign>[-+]?)(?P<digits>{_DIGITS})"
    r"(?:(?:e| ?[x×*] ?10 ?(?:\^|\*\*) ?)(?P<exponent>[-+]?\d{1,3})(?!\d))?"
    rf"(?: ?/ ?(?P<divisor>{_DIGITS}))?"
    r" ?(?P<after>(?:[^\d\s.,+-](?:\D|(?:(?<=[a-z^])|(?<=[a-z^]-))[1-4](?!\d))*)?)",
    re.I,
)
_SUPERSCRIPT = re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])")
_LONGEST = 100


class UnreadableNumber(ValueError):
    """The text is not one clear number. The message is for the person who typed it."""


@dataclass(frozen=True)
class TypedNumber:
    value: Decimal
    unit: str = ""
    """Whatever stood around the digits: `€ m` for `€336m`."""
    grouped: Decimal | None = None
    """The other reading of `1.250`, whose point some countries use for thousands."""


def read_number(text: str, mark: DecimalMark | None = None) -> TypedNumber:
    """Read `text`. `mark` is the decimal mark to assume where the digits leave it open."""
    typed = _tidy(text)
    word, _, rest = typed.partition(" ")
    if word.lower() in NUMBER_WORDS:
        typed = f"{NUMBER_WORDS[word.lower()]} {rest}".strip()
    match = _TYPED.fullmatch(typed) if len(typed) <= _LONGEST else None
    if match is None or (match["sign"] and match["inner_sign"]):
        raise UnreadableNumber(f"{brief(text)} is not one number. Type it like 12.5.")
    value, grouped = _read_digits(match["digits"], mark)
    factor = Decimal(10) ** int(match["exponent"] or 0)
    if "-" in (match["sign"], match["inner_sign"]):
        factor = -factor
    value *= factor
    if match["divisor"]:
        divisor, _ = _read_digits(match["divisor"], mark)
        if not divisor:
            raise UnreadableNumber(f"{brief(text)} divides by zero.")
        value, grouped = value / divisor, None
    unit = f"{match['before']} {match['after']}".strip()
    return TypedNumber(value, unit, grouped and grouped * factor)


def readings(digits: str) -> dict[DecimalMark, Decimal]:
    """What `digits` means with a point, and with a comma, as its decimal mark, where it can."""
    found: dict[DecimalMark, Decimal] = {}
    marks: tuple[tuple[DecimalMark, str], ...] = ((".", ","), (",", "."))
    for mark, other in marks:
        whole, _, fraction = digits.partition(mark)
        if _is_whole(whole, other) and re.fullmatch(r"\d*", fraction):
            found[mark] = Decimal(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}")
    return found


def show(value: Decimal) -> str:
    return f"{value.normalize():f}"


def ambiguity(digits: str, one: Decimal, other: Decimal) -> UnreadableNumber:
    low, high = (show(value) for value in sorted((one, other), key=abs))
    return UnreadableNumber(
        f"{digits} is ambiguous: it could mean {high} or {low}. "
        "Leave out the thousands separator, or use a point for decimals"
        + (" and add a final 0." if len(low.partition(".")[2]) == 3 else ".")
    )


def _tidy(text: str) -> str:
    text = _SUPERSCRIPT.sub("^", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # Or 1½ would become 11/2.
    text = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), plain(text))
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
