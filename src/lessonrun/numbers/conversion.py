"""Convert exactly between two written units, such as `Mb/s` and `MB/s`."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from lessonrun.numbers.exact import to_decimal
from lessonrun.numbers.measures import Measure, look_up, look_up_any_case, singular

_MOST_WORDS = 8
_MOST_MEANINGS = 500
_MOST_DECIBELS = 3000
_DEGREES = re.compile(
    r"(?:°|\bdeg(?:rees?)?\.?) ?(?P<scale>[CFK])(?:elsius|entigrade|ahrenheit|elvin)?\b", re.I
)
_TERM = re.compile(r"(?P<word>.*?[^\d^-])(?:\^?(?P<power>-?[1-4]))?")
_POWER_BEFORE = {"square": 2, "sq": 2, "cubic": 3}
_POWER_AFTER = {"squared": 2, "cubed": 3}

_Terms = list[tuple[str, int]]


@dataclass(frozen=True)
class Conversion:
    """A conversion from one unit to another. The default changes nothing."""

    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)
    from_decibels: bool = False
    to_decibels: bool = False

    def apply(self, value: Fraction) -> Fraction | None:
        """Convert `value` to the target unit. None if it has no value there, like -1 W in dBm."""
        if self.from_decibels:
            if abs(value) > _MOST_DECIBELS:
                return None
            value = Fraction(Decimal(10) ** to_decimal(value / 10))
        value = value * self.factor + self.offset
        if not self.to_decibels:
            return value
        return (
            Fraction(to_decimal(10 * Fraction(to_decimal(value).log10()), 20))
            if value > 0
            else None
        )

    def undo(self, value: Fraction) -> Fraction | None:
        """Convert `value` from the target unit back to the source unit."""
        factor = 1 / self.factor
        back = Conversion(factor, -self.offset * factor, self.to_decibels, self.from_decibels)
        return back.apply(value)


@lru_cache(maxsize=1024)
def find_conversion(source: str, target: str, *, mend_case: bool = True) -> Conversion | None:
    """The one way from `source` to `target`. None if there is none, or there are several.

    Case counts: `mW` is not `MW`. With `mend_case`, a word that is no unit as it stands is tried
    in every case, so `KG` is `kg`, but `mw` could be two powers and converts to neither.
    """
    source, target = _tidy(source), _tidy(target)
    if source.replace("KB", "kB") == target.replace("KB", "kB"):
        return Conversion()
    if target == "rad/s" and source in ("s^-1", "s-1", "/s"):
        return Conversion()
    if target in ("rad", "radian", "radians") and source in ("pi", "π"):
        source = "pi rad"
    if degrees := re.fullmatch("Δ?°([CF])", target):
        if source.lower() in ("°", "deg", "degree", "degrees"):
            return Conversion()
        source = f"°{source}" if source in ("C", "F") else source
        if source == degrees[0]:
            return Conversion()
    targets = _read_measures(target.removeprefix("Δ"), mend_case)
    found = {
        _between(one, other, source.startswith("Δ"), target.startswith("Δ"))
        for one in _read_measures(source.removeprefix("Δ"), mend_case)
        for other in targets
        if one.dimensions == other.dimensions
    }
    return found.pop() if len(found) == 1 else None


def _between(
    source: Measure, target: Measure, from_difference: bool, to_difference: bool
) -> Conversion | None:
    if from_difference and not to_difference and target.zero:
        return None
    if to_difference:
        source, target = replace(source, zero=Fraction(0)), replace(target, zero=Fraction(0))
    offset = (source.zero - target.zero) / target.size
    return Conversion(source.size / target.size, offset, source.in_decibels, target.in_decibels)


def _tidy(unit: str) -> str:
    unit = _DEGREES.sub(lambda degrees: f"°{degrees['scale'].upper()}", unit)
    unit = re.sub(r"(?i) ?/ ?|(?:^| )per ", "/", unit.replace("**", "^"))
    unit = re.sub(r"[·⋅*]|(?<=\w)\.(?!\w)", " ", re.sub("^1/", "/", unit))
    return " ".join(unit.split())


def _read_measures(unit: str, mend_case: bool) -> set[Measure]:
    """Everything that a whole unit can mean."""
    found: set[Measure] = set()
    for terms in _read_terms(unit):
        if len(terms) == 1 and terms[0][1] == 1:
            found |= _meanings(terms[0][0], mend_case, is_caseless=False)
            continue
        products = {Measure()}
        for word, power in terms:
            # `KM/H` and `km/H` are not about henries.
            is_caseless = (unit.isupper() and "/" in unit) or (power < 0 and word in ("H", "S"))
            meanings = _meanings(word, mend_case, is_caseless=is_caseless and word[-1] != "B")
            products = {one.times(other, power) for one in products for other in meanings}
            if len(products) > _MOST_MEANINGS:
                return set()
        found |= products
    return found


def _read_terms(unit: str) -> list[_Terms]:
    """Split a unit into words with their powers, in each way that it can be split.

    `J/kg K` has two: most people mean J/(kg K), and arithmetic means (J/kg) K.
    """
    is_bracketed = re.fullmatch(r"([^()]*)/\(([^()/]*)\)", unit)
    if is_bracketed:
        unit = "/".join(is_bracketed.groups())
    top, *below = groups = [_read_product(group) for group in unit.split("/")]
    if not (all(below) and 0 < sum(map(len, groups)) <= _MOST_WORDS):
        return []
    divided = top + [(word, -power) for group in below for word, power in group]
    in_turn = top + [
        (word, power if at else -power) for group in below for at, (word, power) in enumerate(group)
    ]
    return [divided] if is_bracketed or in_turn == divided else [divided, in_turn]


def _read_product(text: str) -> _Terms:
    terms: _Terms = []
    for word in text.split():
        term = _TERM.fullmatch(word)
        name, power = (term["word"], int(term["power"] or 1)) if term else (word, 1)
        if terms and terms[-1][0].lower() in _POWER_BEFORE:
            terms[-1] = (name, power * _POWER_BEFORE[terms[-1][0].lower()])
        elif terms and abs(terms[-1][1]) == 1 and word.lower() in _POWER_AFTER:
            terms[-1] = (terms[-1][0], terms[-1][1] * _POWER_AFTER[word.lower()])
        else:
            terms.append((name, power))
    return terms


def _meanings(word: str, mend_case: bool, *, is_caseless: bool) -> frozenset[Measure]:
    known = look_up(word)
    if not mend_case or (known and not is_caseless):
        return known
    # In a symbol that is not known, such as `MIU`, the M may still be mega and not milli.
    may_be_mega = word[0] == "M" and len(word) <= 3 and not word[1:].islower()
    own = Measure.of(word if may_be_mega else f"a {singular(word)}")
    return look_up_any_case(word) | {own}
