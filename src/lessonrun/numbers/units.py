"""Split a written unit into a name, such as a currency or `km/h`, and a scale, such as `%`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from lessonrun.numbers.conversion import find_conversion
from lessonrun.numbers.exact import to_decimal
from lessonrun.plain import plain

PERCENT = Decimal("0.01")
SCALES = {
    **dict.fromkeys(["%", "percent", "percentage", "pct", "pp"], PERCENT),
    **dict.fromkeys(["k", "thousand", "thousands"], Decimal(10**3)),
    **dict.fromkeys(["m", "mn", "mil", "mio", "million", "millions", "milion"], Decimal(10**6)),
    **dict.fromkeys(["b", "bn", "billion", "billions"], Decimal(10**9)),
}
"""The scales that are looked for in prose."""
ALL_SCALES = {
    **SCALES,
    **dict.fromkeys(["‰", "permille"], Decimal("0.001")),
    "‱": Decimal("0.0001"),
    "ppm": Decimal("0.000001"),
    **dict.fromkeys(["hundred", "hundreds"], Decimal(100)),
    **dict.fromkeys(["trillion", "trillions"], Decimal(10**12)),
}
"""The scales that a typed number may have."""
_PHRASES = {
    r"\bper ?cent(?:age)?[ -]points?\b|% ?points?\b": "pp",
    r"\bper cent\b": "%",
    r"\bper mille?\b": "‰",
    r"\bbasis points?\b": "‱",
    r"\bparts per million\b": "ppm",
}
_CURRENCIES = {
    **dict.fromkeys(["€", "eur", "euro", "euros"], "€"),
    **dict.fromkeys(["$", "usd", "dollar", "dollars"], "$"),
    **dict.fromkeys(["£", "gbp"], "£"),
    **dict.fromkeys(["¥", "jpy", "yen"], "¥"),
    **dict.fromkeys(["₹", "inr", "rupee", "rupees"], "₹"),
    "chf": "CHF",
}
_WORD = re.compile(r"[€$£¥₹%‰‱]|[^\s€$£¥₹%‰‱]+")
_ALSO_PHYSICAL = {"m", "M", "k", "K", "b", "B", "mN", "MN"}


@dataclass(frozen=True)
class Unit:
    """A unit's name and scale: `€m` is `€` and a million. Either part may be missing."""

    name: str = ""
    scale: Decimal | None = None
    scale_word: str = ""
    """The scale as it was written; `pp` for percentage points."""

    @property
    def is_share(self) -> bool:
        """Whether it is a part of a whole, such as a percentage."""
        return self.scale is not None and self.scale < 1

    @property
    def is_currency(self) -> bool:
        return self.name in _CURRENCIES.values()


def with_symbols(text: str) -> str:
    """Replace each scale of several words with one word: `per cent` with `%`."""
    text = plain(text)
    for phrase, symbol in _PHRASES.items():
        text = re.sub(phrase, symbol, text, flags=re.I)
    return text


def read_unit(text: str, *, physical: bool = False, scales: Mapping[str, Decimal] = SCALES) -> Unit:
    """Split `€m` into euros and millions. In a `physical` unit, `m` is a metre and `K` a kelvin.

    Every other word stays in the name, a second scale too, so that none is overlooked.
    """
    scale, scale_word = None, ""
    names: list[str] = []
    for word in _WORD.findall(with_symbols(text)):
        key = word.lower().rstrip(".")
        is_divisor = bool(names) and (names[-1].lower() == "per" or names[-1].endswith("/"))
        is_measure = physical and word.rstrip(".") in _ALSO_PHYSICAL
        if scale is None and key in scales and not (is_divisor or is_measure):
            scale, scale_word = scales[key], key
        elif _CURRENCIES.get(key) not in names:  # `€5 euros` names its currency twice.
            names.append(_CURRENCIES.get(key, word))
    return Unit(" ".join(names), scale, scale_word)


def is_physical(text: str) -> bool:
    """Whether an author's unit is a measure such as `m` or `km/h`, not money or a share."""
    unit = read_unit(text, physical=True)
    return unit.scale is None and not any(
        word in _CURRENCIES for word in _WORD.findall(text.lower())
    )


def with_unit(number: str, unit: str) -> str:
    """Write a number with its unit: `€2.9m`, `24%`, `3 days`."""
    if unit[:1] in _CURRENCIES:
        return f"{unit[0]}{number}{unit[1:]}"
    return f"{number}{unit}" if unit in ("", "%") else f"{number} {unit}"


def convert(value: Decimal, source: str, target: str) -> Decimal | None:
    """Convert a figure from prose to the `target` unit, to 12 digits. None if that cannot be done.

    Prose is read in lower case, so a `source` that differs from `target` in case alone is taken
    to be the same. A typed answer goes through `find_conversion`, where case counts.
    """
    if source == target or (len(target) > 3 and _singular(source) == _singular(target)):
        return value
    conversion = find_conversion(source, target, mend_case=False)
    if conversion is None or (converted := conversion.apply(Fraction(value))) is None:
        return None
    return Decimal(f"{float(to_decimal(converted)):.12g}")


def _singular(name: str) -> str:
    return name.lower().removesuffix("s")
