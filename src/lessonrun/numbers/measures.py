"""Look up what one word of a unit measures, such as `km`, `Mb` or `rpm`.

Pint supplies the definitions. It is given single names only, because it would evaluate anything
more as arithmetic.
"""

import itertools
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

_NAME = re.compile(r"°?[^\W\d]\w{0,39}")
_DATA = re.compile(r"(?P<prefix>k|[KMGTPE]i?|)(?P<size>[bB])(?P<rate>ps|)")
_TAKE_ANY_PREFIX = re.compile(
    "meter.*|gram|second|liter|ampere.*|volt.*|watt.*|joule|newton|pascal|hertz|mole|molar|kelvin"
    "|ohm|farad|henry|tesla|siemens|coulomb|weber|electron_volt|calorie|bar|dalton|gray|sievert"
    "|becquerel|curie|radian|steradian|arcsecond|parsec|torr|poise|stokes|gauss|lumen|lux|candela"
    "|katal|rem|roentgen|enzyme_unit|barn|galileo"
)
# Pint puts any prefix on any unit, so that `pa` is a picoyear and `Min` a million inches.
_TAKE_LARGE_PREFIXES = re.compile("bit|byte|baud|metric_ton|ton|year|light_year|pixel|tonne_.*")
_LARGE_PREFIX = re.compile("kilo|mega|giga|tera|peta|exa|zetta|yotta")
_LOGARITHMIC = {"decibel", "neper", "octave"}
_DECIBELS_OF_POWER = {"decibelwatt", "decibelmilliwatt", "decibelmicrowatt"}
_COUNT_TURNS = {"turn", "revolutions_per_minute", "revolutions_per_second"}
_MEANINGS = {
    # Words that Pint lacks, or reads as few people mean them. `Nm` would be a count of yarn.
    "°": ["degree"],
    "rev": ["turn"],
    "revs": ["turn"],
    "rotation": ["turn"],
    "rotations": ["turn"],
    "rads": ["radian", "rads"],
    "kgs": ["kilogram"],
    "Nm": ["newton*meter"],
    "Ns": ["newton*second"],
    "AU": ["astronomical_unit"],
    "Cal": ["kilocalorie"],
    "Calorie": ["calorie", "kilocalorie"],
    "Calories": ["calorie", "kilocalorie"],
    "decade": ["decayear"],
    "decades": ["decayear"],
}


@dataclass(frozen=True)
class Measure:
    """A unit, as a multiple of the base units. Angles and bits are dimensions like any other."""

    size: Fraction = Fraction(1)
    dimensions: frozenset[tuple[str, Fraction]] = frozenset()
    zero: Fraction = Fraction(0)
    """Where a scale of temperature starts, in kelvins."""
    in_decibels: bool = False

    @classmethod
    def of(cls, dimension: str) -> "Measure":
        """Make a measure that converts to nothing else, such as `boxes`."""
        return cls(dimensions=frozenset({(dimension, Fraction(1))}))

    @property
    def is_temperature(self) -> bool:
        return self.dimensions == Measure.of("kelvin").dimensions

    def times(self, other: "Measure", power: int) -> "Measure":
        """Multiply by a power of `other`. A temperature in a product counts as a difference."""
        powers = dict(self.dimensions)
        extra = [("decibel", Fraction(1))] if other.in_decibels else []
        for name, own in (*other.dimensions, *extra):
            powers[name] = powers.get(name, 0) + own * power
        dimensions = frozenset((name, own) for name, own in powers.items() if own)
        return Measure(self.size * other.size**power, dimensions)


@lru_cache(maxsize=4096)
def look_up(word: str) -> frozenset[Measure]:
    """Everything that `word` can mean in exactly this case. Empty if it is no known unit."""
    if data := _DATA.fullmatch(word):  # To Pint, `Mb` is a megabarn and `Gb` a gilbert.
        prefixes = ["k" if data["prefix"] == "K" else data["prefix"]]
        if data["prefix"] + data["size"] == "KB":
            prefixes.append("Ki")
        unit = ("bit" if data["size"] == "b" else "byte") + ("/second" if data["rate"] else "")
        names = [prefix + unit for prefix in prefixes]
    else:
        names = _MEANINGS.get(word) or _pint_names(word)
    return frozenset(measure for name in names for measure in _measures(name))


def look_up_any_case(word: str) -> frozenset[Measure]:
    """Return everything that `word` could mean if it was typed in the wrong case."""
    if word.endswith("bps"):  # Bytes a second are never written with a small b.
        return look_up(word[:-3].upper() + "bps")
    # Only a symbol has capitals past its first letter.
    free = len(word) if len(word) <= 5 else 1
    letters = [{letter.lower(), letter.upper()} for letter in word[:free]]
    spellings = {"".join(start) + word[free:].lower() for start in itertools.product(*letters)}
    if word.lower() in ("cal", "calorie", "calories"):
        spellings = {"Calorie"}
    return frozenset().union(*map(look_up, spellings))


def singular(word: str) -> str:
    """Strip a noun's ending, so that its singular and its plural compare equal."""
    return re.sub(r"(?<=..)(?:ies|ie|y|es|e|(?<!s)s)$", "", word.lower())


def _pint_names(word: str) -> list[str]:
    found = _registry().parse_unit_name(word) if _NAME.fullmatch(word) else ()
    usable = [
        (prefix, unit)
        for prefix, unit, _ in found
        if not prefix
        or (unit in ("bit", "byte") and prefix.endswith("bi"))
        or (_TAKE_ANY_PREFIX.fullmatch(unit) and not prefix.endswith("bi"))
        or (_TAKE_LARGE_PREFIXES.fullmatch(unit) and _LARGE_PREFIX.fullmatch(prefix))
    ]
    usable.sort(key=lambda pair: bool(pair[0]))  # `cd` is a candela before it is anything else.
    return [prefix + unit for prefix, unit in usable[:1]]


def _measures(name: str) -> list[Measure]:
    if name in _LOGARITHMIC:
        return [Measure.of(name)]
    size, base = _registry().get_root_units(name, check_nonmult=False)
    # Pint calls angles and bits dimensionless, but keeps them among its root units.
    powers = (1 * base).unit_items()
    dimensions = frozenset((unit, Fraction(power)) for unit, power in powers if unit != "count")
    measure = Measure(Fraction(size), dimensions, in_decibels=name in _DECIBELS_OF_POWER)
    if measure.is_temperature:
        zero = _registry().Quantity(Fraction(0), name).to("kelvin").magnitude
        return [replace(measure, zero=Fraction(zero))]
    if name in _COUNT_TURNS:
        # A turn is an angle of 2π, or one event: 60 rpm is 2π rad/s, and it is 1 Hz.
        turn = _registry().get_root_units("turn")[0]
        return [measure, Measure(measure.size / turn, dimensions - {("radian", 1)})]
    return [measure]


def load_units() -> None:
    """Read the table of units now, which takes half a second."""
    _registry()


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)
