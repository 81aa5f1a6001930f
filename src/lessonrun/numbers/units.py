"""Units as people write them: a currency or a physical unit, and a scale such as `m` or `%`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from lessonrun.plain import plain

PERCENT = Decimal("0.01")
SCALES = {
    **dict.fromkeys(["%", "percent", "percentage", "pct", "pp"], PERCENT),
    **dict.fromkeys(["k", "thousand", "thousands"], Decimal(10**3)),
    **dict.fromkeys(["m", "mn", "mil", "mio", "million", "millions", "milion"], Decimal(10**6)),
    **dict.fromkeys(["b", "bn", "billion", "billions"], Decimal(10**9)),
}
_CURRENCIES = {
    **dict.fromkeys(["€", "eur", "euro", "euros"], "€"),
    **dict.fromkeys(["$", "usd", "dollar", "dollars"], "$"),
    **dict.fromkeys(["£", "gbp"], "£"),
    **dict.fromkeys(["¥", "jpy", "yen"], "¥"),
    **dict.fromkeys(["₹", "inr", "rupee", "rupees"], "₹"),
    "chf": "CHF",
}
_WORD = re.compile(r"[€$£¥₹%]|[^\s€$£¥₹%]+")
# Pint evaluates its input as arithmetic, so it is only ever given plain unit names.
_POWER = r"(?<=[^\W\d])\^?(-?[1-4])(?![\w^-])"
_PHYSICAL = re.compile(rf"(?:[^\W\d]|[°/ ·]|{_POWER}){{1,30}}")
_DEGREES = re.compile(r"Δ?°([CF])")


@dataclass(frozen=True)
class Unit:
    name: str = ""
    scale: Decimal | None = None

    @property
    def is_currency(self) -> bool:
        return self.name in _CURRENCIES.values()


def read_unit(text: str, *, physical: bool = False) -> Unit:
    """Split `€m` into euros and millions. In a `physical` unit, `m` is a metre and `K` a kelvin."""
    words = _WORD.findall(re.sub(r"(?i)per cent|percentage points?", "%", plain(text)))
    scale = None
    names = []
    for word in words:
        key = word.lower().rstrip(".")
        if scale is None and key in SCALES and not (physical and key in ("m", "k", "b")):
            scale = SCALES[key]
        else:
            names.append(_CURRENCIES.get(key, word))
    return Unit(" ".join(dict.fromkeys(names)), scale)


def is_physical(text: str) -> bool:
    """Whether an author's unit is a measure such as `m` or `km/h`, not money or a share."""
    unit = read_unit(text, physical=True)
    return unit.scale is None and not any(
        word in _CURRENCIES for word in _WORD.findall(text.lower())
    )


def with_unit(number: str, unit: str) -> str:
    """`€2.9m` for the unit `€m`, `24%` for `%`, and `3 days` for `days`."""
    if unit[:1] in _CURRENCIES:
        return f"{unit[0]}{number}{unit[1:]}"
    return f"{number}{unit}" if unit in ("", "%") else f"{number} {unit}"


def convert(value: Decimal, source: str, target: str) -> Decimal | None:
    """`value` in the `target` unit, or None if the two do not measure the same thing."""
    if source == target or (len(target) > 3 and _singular(source) == _singular(target)):
        return value
    if degrees := _DEGREES.fullmatch(target):
        if source in (degrees[1], f"°{degrees[1]}", "°", "degree", "degrees"):
            return value
        if target.startswith("Δ") and source.startswith("°"):
            source = f"Δ{source}"
    if not (_PHYSICAL.fullmatch(source) and _PHYSICAL.fullmatch(target)):
        return None
    import pint

    try:
        converted = _registry().Quantity(float(value), _for_pint(source)).to(_for_pint(target))
    except (pint.PintError, ArithmeticError, AssertionError, TypeError, ValueError):
        return None
    return Decimal(f"{converted.magnitude:.12g}")


def _singular(name: str) -> str:
    return name.lower().removesuffix("s")


def _for_pint(name: str) -> str:
    return re.sub(_POWER, r"**\1", name).replace("·", "*")


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
