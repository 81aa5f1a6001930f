"""Read the price that a negotiator proposes, among all the amounts that they name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from lessonrun.numbers.parse import NUMBER_WORDS, readings
from lessonrun.numbers.units import PERCENT, SCALES, read_unit
from lessonrun.plain import plain
from lessonrun.prose.reading import english
from lessonrun.prose.reading.passage import read

Period = Literal["week", "month", "quarter", "year"]

_SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
_AMOUNT = re.compile(
    r"(?P<before>[€$£¥₹] ?|\b(?:eur|usd|gbp) ?|(?<![\w.,]))"
    r"(?P<digits>\d{1,12}(?:[.,]\d{1,6}| \d{3}\b){0,4})"
    rf"(?: ?(?P<scale>{_SCALE})(?![a-z]))?(?=(?:[ -]?(?P<next>[a-z]+|[€$£¥₹]))?)"
)
_FRACTIONS = {"a half": "5", "a quarter": "25", "three quarter": "75", "three quarters": "75"}
_IN_WORDS = re.compile(
    rf"\b({'|'.join(NUMBER_WORDS)})(?: and ({'|'.join(_FRACTIONS).replace(' ', '[ -]')}))?"
    rf"(?: point((?: (?:{'|'.join(NUMBER_WORDS)})){{1,2}}))?"
    r"(?= (?:thousand|million|billion)|[ -](?:more )?(?:year|season|quarter|month|week))"
)
_NOT_OFFERED = re.compile(
    r"(?:\bnot|n't|\bcannot|\bnever)\b(?!.*\b(?:below|under|than|above|over)\b)[^.,;:!?]*$"
    r"|\b(?:instead of|rather than|from|forget(?: the)?) $"
)
_SOMEONE_ELSES = re.compile(
    r"\b(?:they|their|rivals?|competitors?|(?:others?|another)(?! years?| seasons?)"
    r"|some(?:one|body)|your (?:budget|limit|ceiling)|you(?:'re| are) asking)\b"
)
_GOING_RATE = re.compile(
    r"\b(?:(?:list|retail|market|shop|catalogue|usual|normal|original) (?:price|value|rate)"
    r"|retails?|elsewhere|in the shops|(?:i|we) (?:paid|bought)|cost (?:me|us))\b"
    r"|^\s*(?:an? (?:brand.)?new|new ones?|(?:an? )?(?:similar|comparable))\b[^,]*"
    r"\b(?:costs?|sells?|go(?:es)? for|is|are|be)\b"
)
_OURS = re.compile(r"\b(?:i|we|ours?|my|mine)\b")
_WHOLE = re.compile(r"\b(?:total|package|lot|everything|all|altogether|together|whole|fee|deal)\b")
_A_PART = re.compile(
    r"\b(?:alone|on (?:its|their) own|by (?:itself|themselves)|add[ -]on|of which)\b"
)
_COSTS = re.compile(r"\b(?:is|are|costs?|runs?|goes for|go for|worth|priced|valued)\b")
_NEW_THOUGHT = re.compile(r"[.!?;]\s|\b(?:but|if|then|so|however)\b")
_NEW_CLAUSE = re.compile(r"[,:]\s|[()]")

_MONTHS = {"week": Decimal(12) / 52, "month": Decimal(1), "quarter": Decimal(3)}
_MONTHS |= dict.fromkeys(("year", "season", "annum", "annual", "yr"), Decimal(12))
_PERIOD = "|".join(_MONTHS)
_CURRENCY = r"(?: ?(?:euros?|dollars?|pounds?|eur|usd|gbp|[€$£]))?"
_RATE = re.compile(
    rf"{_CURRENCY},? ?(?:(?:an?|per|each|every|/) ?(?P<count>\d\d? )?(?P<period>{_PERIOD})s?"
    rf"|(?P<adverb>{_PERIOD})ly)\b"
)
_RATE_BEFORE = re.compile(rf"\b(?P<adverb>{_PERIOD})(?:ly|(?<=annual)) \w+ (?:of|is) $")
_TERM = re.compile(rf"\b(?P<count>[1-9]\d?)[ -](?P<period>{_PERIOD})s?\b")
_SPREAD = re.compile(rf"{_CURRENCY}(?: in total| total)?,?(?: spread| paid)? (?:over|across) ")
_A_DIFFERENCE = re.compile(rf"{_CURRENCY} (?:off|less|more|extra|discount|cheaper|lower|higher)\b")
_CUT = re.compile(
    rf"(?<![\w.,])(?P<digits>\d{{1,9}}(?:[.,]\d{{1,3}}){{0,3}})"
    rf" ?(?P<scale>{_SCALE})?{_CURRENCY} off\b"
)
_OFF_THIS = re.compile(r"(?: [a-z]+){0,4} \W?[\d.,]+ ?\w*")
_SPELT = re.compile(r"\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|grand)\b")
_A_SUM = re.compile(r"\d\S* (?:off|discount)\b|\b(?:less|minus|discount of|half of(?: the)?) \W?\d")
_FOLLOWS_A_PRICE = english.STRUCTURE | english.GLUE | {f"{period}ly" for period in _MONTHS}
_FOLLOWS_A_PRICE |= {"total", "altogether", "deal", "package", "over", "spread", "bucks", "quid"}
_PLAUSIBLE = 20
_LEAST_CUT = 500
_PLAUSIBLE_IF_BARE = Decimal("1.5")


@dataclass(frozen=True)
class Pricing:
    """What a price in this negotiation looks like."""

    unit: str
    typical: Decimal
    per: Period | None = None
    items: tuple[str, ...] = ()
    """Things that have a price of their own, and are only part of the deal."""


@dataclass(frozen=True)
class _Named:
    """An amount, with the words of its thought on either side."""

    amount: Decimal
    before: str
    after: str

    @property
    def lead(self) -> str:
        return _NEW_CLAUSE.split(self.before)[-1]

    @property
    def clause(self) -> str:
        return f"{self.lead} {re.split(r' and |[,:] |[()]', self.after)[0]}"


def read_offer(text: str, pricing: Pricing, standing: Decimal | None = None) -> Decimal | None:
    """Return the price that the text proposes, in the negotiation's unit and for its period.

    A later thought replaces an earlier one. Within a thought the price comes first, and what
    follows is a comparison: `€400, and our rival charges €180`. `€50 off` is taken off the price
    that follows it or, if the text names none, off the `standing` offer.
    """
    text = _tidy(text)
    for thought in reversed(_NEW_THOUGHT.split(text)):
        if offered := _offered_in(thought, pricing):
            named = next((one for one in offered if _WHOLE.search(one.clause)), offered[0])
            price = _for_the_period(named, text, pricing)
            up_to_price = thought.removesuffix(named.after)
            cut = _CUT.search(up_to_price)
            if cut and _OFF_THIS.fullmatch(up_to_price, cut.end()):
                return _reduced(price, cut, pricing)
            return price
    cut = _CUT.search(text)
    if standing is None or cut is None or _NOT_OFFERED.search(text[: cut.start()][-60:]):
        return None
    return _reduced(standing, cut, pricing)


def _reduced(price: Decimal, cut: re.Match[str], pricing: Pricing) -> Decimal | None:
    """Take `€50 off` or `10% off` from a price."""
    number = min(readings(cut["digits"]).values(), default=Decimal())
    scale = SCALES.get(cut["scale"] or "", Decimal(1))
    own_scale = read_unit(pricing.unit).scale or 1
    less = number * scale * price if scale == PERCENT else number * scale / own_scale
    return (price - less).normalize() if price / _LEAST_CUT <= less < price else None


def may_spell_a_price(text: str) -> bool:
    """Whether it has a number in words that is too long to be read, such as `three fifty`."""
    return bool(_SPELT.search(text.lower()))


def may_work_out_a_price(text: str) -> bool:
    """Whether it leaves a sum to be done, as in `€500 less 10%`."""
    return bool(_A_SUM.search(text.lower()))


def possible_offers(text: str, pricing: Pricing) -> set[Decimal]:
    """Return every price that the text could be proposing, of which `read_offer` takes one."""
    text = _tidy(text)
    offered = (one for thought in _NEW_THOUGHT.split(text) for one in _offered_in(thought, pricing))
    return {_for_the_period(one, text, pricing) for one in offered}


def _tidy(text: str) -> str:
    return _IN_WORDS.sub(_in_digits, plain(text).lower())


def _offered_in(thought: str, pricing: Pricing) -> list[_Named]:
    return [one for one in _amounts(thought, pricing) if _is_offered(one, pricing)]


def _in_digits(words: re.Match[str]) -> str:
    whole, fraction, decimals = words.groups("")
    digits = _FRACTIONS.get(fraction.replace("-", " "), "")
    digits += "".join(str(NUMBER_WORDS[word]) for word in decimals.split())
    return f"{NUMBER_WORDS[whole]}.{digits}".rstrip(".")


def _amounts(text: str, pricing: Pricing) -> Iterator[_Named]:
    """Yield each amount in the text that could be a price, with its words since the last one."""
    wanted, typical, start = read_unit(pricing.unit), pricing.typical, 0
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
                yield _Named(amount, text[start : match.start()], text[match.end() :])
                start = match.end()
                break


def _is_offered(named: _Named, pricing: Pricing) -> bool:
    """Whether it is the speaker's own price, for the whole deal."""
    if _NOT_OFFERED.search(named.before[-60:]) or _A_PART.search(named.clause):
        return False
    if _A_DIFFERENCE.match(named.after) or _GOING_RATE.search(named.clause):
        return False
    theirs = _SOMEONE_ELSES.search(named.clause)
    if theirs and not _OURS.search(named.lead, theirs.end()):
        return False
    if _WHOLE.search(named.clause) or _count_items(named.clause, pricing) != 1:
        return True
    # `I will include the boards for €3m` is an offer, and `the boards are €3m` is not.
    is_subject = _count_items(_COSTS.split(named.lead)[0], pricing) and _COSTS.search(named.lead)
    return not is_subject and named.amount * _PLAUSIBLE_IF_BARE >= pricing.typical


def _count_items(clause: str, pricing: Pricing) -> int:
    """Count the things on a list, as in `boards and kit`, that are items."""
    names = [read(item).by_stem.keys() for item in pricing.items]
    things = (read(part).by_stem.keys() for part in re.split(r" (?:and|plus|with|\+) ", clause))
    return sum(any(name <= thing for name in names) for thing in things)


def _for_the_period(named: _Named, text: str, pricing: Pricing) -> Decimal:
    """Turn `€250k a month` and `€9m over three years` into a price for the deal's period."""
    if pricing.per is None:
        return named.amount

    def from_period(match: re.Match[str]) -> Decimal:
        found = match.groupdict()
        months = _MONTHS[found.get("period") or found["adverb"]] * int(found.get("count") or 1)
        return round(named.amount * _MONTHS[pricing.per or ""] / (months or 1), 4).normalize()

    if rate := _RATE.match(named.after) or _RATE_BEFORE.search(named.before):
        return from_period(rate)
    if (spread := _SPREAD.match(named.after)) and (term := _TERM.search(named.after, spread.end())):
        return from_period(term)
    # `€9m for three years` may mean each year or in all. The nearer to a typical price is meant.
    meanings = [named.amount, *map(from_period, _TERM.finditer(text))]
    return min(meanings, key=lambda one: max(one / pricing.typical, pricing.typical / one))
