"""Read the amount that a negotiator names."""

import re
from collections.abc import Iterator
from decimal import Decimal

from lessonrun.numbers.parse import readings
from lessonrun.numbers.units import PERCENT, SCALES, read_unit
from lessonrun.plain import plain
from lessonrun.prose.reading import english

_SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
_AMOUNT = re.compile(
    r"(?P<before>[€$£¥₹] ?|\b(?:eur|usd|gbp) ?|(?<![\w.,]))"
    r"(?P<digits>\d{1,12}(?:[.,]\d{1,6}| \d{3}\b){0,4})"
    rf"(?: ?(?P<scale>{_SCALE})(?![a-z]))?(?=(?:[ -]?(?P<next>[a-z]+|[€$£¥₹]))?)"
)
_NOT_OFFERED = re.compile(
    r"(?:\bnot|n't|\bcannot|\bnever)\b(?!.*\b(?:below|under|than|above|over)\b)[^.,;:!?]*$"
    r"|\b(?:instead of|rather than|from) $"
)
_NEW_THOUGHT = re.compile(r"[.!?;]\s|\b(?:but|if|then|so|however)\b")
_FOLLOWS_A_PRICE = (
    english.STRUCTURE | english.GLUE | {"annually", "yearly", "total", "deal", "package", "over"}
)
_PLAUSIBLE = 20
_PLAUSIBLE_IF_BARE = Decimal("1.5")


def read_offer(text: str, unit: str, typical: Decimal) -> Decimal | None:
    """The price that the text proposes, in `unit`.

    A later thought replaces an earlier one. Within a thought the price comes first, and what
    follows is a comparison: `€400, and our rival charges €180`.
    """
    thoughts = reversed(_NEW_THOUGHT.split(plain(text).lower()))
    return next((amount for one in thoughts for amount in _amounts(one, unit, typical)), None)


def _amounts(text: str, unit: str, typical: Decimal) -> Iterator[Decimal]:
    """Yield each amount in the text that could be a price in `unit` and is near `typical`."""
    wanted = read_unit(unit)
    for match in _AMOUNT.finditer(text):
        given = read_unit(f"{match['before']} {match['scale'] or ''}")
        following = read_unit(match["next"] or "")
        name = given.name or (following.name if following.is_currency else "")
        is_own_unit = bool(following.name) and following.name.rstrip("s") == wanted.name.rstrip("s")
        if name not in ("", wanted.name) or (given.scale == PERCENT) != (wanted.scale == PERCENT):
            continue
        if not (name or is_own_unit) and match["next"] and match["next"] not in _FOLLOWS_A_PRICE:
            continue  # 1.2 million viewers
        for number in readings(match["digits"]).values():
            amount = number * (given.scale or 1) / (wanted.scale or 1)
            slack: Decimal | int = _PLAUSIBLE
            if not given.scale and wanted.scale and number < wanted.scale / _PLAUSIBLE:
                # With its scale left out, only a number close to the others is a price.
                amount, slack = number, _PLAUSIBLE_IF_BARE if name or number % 1 else 0
            if slack and typical / slack <= amount <= typical * slack:
                if not _NOT_OFFERED.search(text[: match.start()][-60:]):
                    yield amount
                break
