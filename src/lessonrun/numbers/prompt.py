"""Find what a question's prompt says about the unit of its key, where it has no `unit`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from lessonrun.numbers.conversion import Conversion, find_conversion
from lessonrun.numbers.measures import singular
from lessonrun.numbers.units import ALL_SCALES, Unit, read_unit, with_symbols
from lessonrun.numbers.words import SMALL

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|°?[^\W\d_](?:[\w/^·']|-(?=\w))*|[€$£¥₹%‰‱(.,;:?!]")
_GRAMMAR = """
    a about after am an and any are as at be been before between but by can could did do does each
    for from had has have how if in into is it its may might must of on or per should than that
    the their then there these they this those to was we were what when which who will with would
    you
"""
_QUALIFIERS = """
    above almost below beyond bigger fewer greater higher larger least less lower max maximum maybe
    min minimum more most neither never no none nor not off onwards over perhaps short smaller
    under unless upwards without except either other another some all
"""
_ARITHMETIC = """
    add added cube cubed cubic divide divided double doubled exp exponent factorial fold halved
    inverse log minus mod modulo multiplied multiply negated negative plus point power reciprocal
    root sqrt square squared subtract subtracted times thrice triple tripled twice sin cos tan tau
    pi phi sigma binary hex hexadecimal octal base recurring repeating infinity
"""
_AMOUNTS = """
    dozen gross score pair couple lakh crore grand half halves third quarter fourth fifth sixth
    seventh eighth ninth tenth twelfth sixteenth hundredth thousandth millionth tens kilo mega giga
"""
_GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
_OPERATOR_WORDS = frozenset(f"{_QUALIFIERS} {_ARITHMETIC}".split())
_AMOUNT_WORDS = frozenset([*_AMOUNTS.split(), *SMALL, *ALL_SCALES])
_DOWNWARD = re.compile(r"decreas\w*|loss|lost|down|drop|fall|deficit|decline", re.I)
_UPWARD = re.compile(r"\b(?:increas\w*|profit|gain\w*|up|rise|surplus|change)\b", re.I)
_OTHER_MONEY = {"cent": "cent", "cents": "cent", "pence": "penny", "pound": "£", "pounds": "£"}
_NEGATED = re.compile(r"\b(?:not|rather than|instead of)(?: (?:as|in))?(?: an?)? [\w%]+", re.I)
_AS_FRACTION = re.compile(
    r"\b(?:as|to) an? (?:decimal(?! place)|fraction|proportion)|(?:between|from) 0 (?:and|to) 1\b",
    re.I,
)
_AS_PERCENTAGE = re.compile(r"(?:\b(?:what|which|many|in|as an?) |\()(?:percent|%)", re.I)
_EITHER_FORM = re.compile(
    r"(?:decimal|fraction|proportion),? or (?:as )?(?:an? )?(?:percent|%)"
    r"|(?:percent\w*|%),? or (?:as )?(?:an? )?(?:decimal|fraction|proportion)",
    re.I,
)
_FRACTION = re.compile(
    r"\b(?:probability|fraction|proportion|ratio|chance|precision|recall|p-value)\b", re.I
)
_RATE = re.compile(
    r"\b(?:rate|growth|share|margin|yield|return|accuracy|efficiency|inflation|error|change)\b",
    re.I,
)
_DIFFERENCE = re.compile(
    r"\b(?:pp|points?|differ\w*|gap|change[sd]?|rise[sn]?|rose|drops?|falls?|fell|[id][ne]crease[sd]?"
    r"|by how|warmer|colder|cooler|hotter|range)\b|Δ",
    re.I,
)


@dataclass(frozen=True)
class Prompt:
    """A question's text, with what it implies about the unit and scale of the answer."""

    text: str

    @property
    def may_want_fraction(self) -> bool:
        """Whether the key may run from 0 to 1, although the prompt speaks of a percentage."""
        if _AS_PERCENTAGE.search(self._affirmed):
            return bool(_AS_FRACTION.search(self._affirmed))
        return self.speaks_of_fraction

    @property
    def takes_either_form(self) -> bool:
        """Whether it says `a fraction or a percentage`, or the like."""
        return bool(_EITHER_FORM.search(self._affirmed))

    @property
    def speaks_of_fraction(self) -> bool:
        """Whether it names something that runs from 0 to 1, such as a probability."""
        return bool(_AS_FRACTION.search(self._affirmed) or _FRACTION.search(self._affirmed))

    @property
    def speaks_of_rate(self) -> bool:
        """Whether it asks for something that is often given in percent."""
        return not self.asks_for_count and (
            self.speaks_of_fraction or bool(_RATE.search(self.text))
        )

    @property
    def speaks_of_difference(self) -> bool:
        return bool(_DIFFERENCE.search(self._affirmed))

    @property
    def speaks_of_metres(self) -> bool:
        return bool(re.search(r"\bmet(?:re|er)s?\b", self.text, re.I))

    @property
    def asks_for_count(self) -> bool:
        return bool(self._counted)

    def asked_scales(self, typed: Unit) -> set[Decimal]:
        """Return the scales that the prompt asks for, as in `what percentage` or `in €m`.

        Only shares count if `typed` is a share, and only multiples if it is not.
        """
        return {unit.scale for unit, is_asked in self._scales(typed) if is_asked and unit.scale}

    def quoted_scales(self, typed: Unit) -> set[Decimal]:
        """Like `asked_scales`, but for the scales of the prompt's own figures: `12%`, `€300m`."""
        return {unit.scale for unit, is_asked in self._scales(typed) if unit.scale and not is_asked}

    @property
    def asks_for_points(self) -> bool:
        """Whether it asks for percentage points, and for no percentage."""
        shares = self._scales(read_unit("%"))
        return {unit.scale_word for unit, is_asked in shares if is_asked} == {"pp"}

    def allows(self, unit: Unit) -> bool:
        """Whether the name of `unit` only says what is counted, and leaves the number as it is."""
        if unit.is_currency:
            named, asked = _currencies(self._tokens), _currencies(self._asked)
            return (asked or named) <= {unit.name}
        words = unit.name.split()
        if "per" in words[1:-1] and unit.name in self._affirmed:
            words = words[: words.index("per")]  # In `miles per hour`, it is miles that count.
        is_asked = any(_is_among(word, self._asked) for word in words)
        return all(self._allows_word(word, is_asked) for word in words)

    def _allows_word(self, word: str, beside_asked: bool) -> bool:
        if len(word) <= 2:
            return False
        if not _is_among(word, self._tokens):  # `min` may stand for the minutes that are asked for.
            return any(find_conversion(word, other) == Conversion() for other in self._asked)
        if _is_among(word, self._counted):  # How many times? How many more?
            return True
        if word.lower() in _GRAMMAR_WORDS:
            return False
        if _DOWNWARD.fullmatch(word) and _UPWARD.search(self.text):
            return False  # `5 loss` may be -5.
        if _changes_a_number(word):
            # As part of a name from the prompt, such as `square metres`, it is harmless.
            return _is_among(word, self._asked) and word.lower() in ("square", "cubic")
        if _is_among(word, self._asked):
            return True
        if any(_is_other_unit(word, other) for other in set(self._tokens)):
            return False  # With hours and minutes in the prompt, the key could be in either.
        # `12 dogs` does not say how many legs.
        return beside_asked or not (word.lower().endswith("s") and _has_plural(self._counted))

    @cached_property
    def _affirmed(self) -> str:
        """The text without negated phrases such as `not as a percentage`."""
        return _NEGATED.sub("", with_symbols(self.text))

    @cached_property
    def _tokens(self) -> list[str]:
        return _TOKEN.findall(self._affirmed)

    @cached_property
    def _counted(self) -> list[str]:
        """The words after `how many` or `number of`."""
        return self._words_after(("how", "many"), ("number", "of"), ("how", "much"))

    @cached_property
    def _asked(self) -> list[str]:
        """The words that may name the key's unit: those counted, or else those after `in`."""
        named = self._words_after(("in",), ("into",), ("to",), ("(",))
        return self._counted if _has_plural(self._counted) else self._counted + named

    def _words_after(self, *cues: tuple[str, ...]) -> list[str]:
        lower = [token.lower() for token in self._tokens]
        found = []
        for start in range(len(lower)):
            if any(tuple(lower[max(0, start - len(cue)) : start]) == cue for cue in cues):
                for token in self._tokens[start : start + 4]:
                    if token.lower() in _GRAMMAR_WORDS or re.match(r"[\d(.,;:?!]", token):
                        break
                    found.append(token)
                    if _has_plural([token]) and not _changes_a_number(token):
                        break
        return found

    def _scales(self, typed: Unit) -> list[tuple[Unit, bool]]:
        """Each scale of the same sort as that of `typed`, and whether it is asked for."""
        found = []
        for at, token in enumerate(self._tokens):
            unit = read_unit(token, scales=ALL_SCALES)
            if unit.scale is None or unit.is_share != typed.is_share:
                continue
            before = ["", "", *self._tokens[max(0, at - 2) : at]][-2:]
            is_quoted = before[1][:1].isdigit() or before[1].lower() in (*SMALL, "hundred")
            is_money = bool(_currencies(before))
            # A lone letter may be a metre or a variable, so it stands only for itself.
            if len(token) == 1 and token.isalpha() and not is_money:
                is_named = is_quoted or before[1].lower() in ("in", "many", "(")
                if unit.scale_word != typed.scale_word or not is_named:
                    continue
            is_cued = before[1].lower() in ("in", "many", "(") or bool(_currencies(before[1:]))
            if is_quoted or unit.is_share or is_cued:
                found.append((unit, not is_quoted))
        return found


def _changes_a_number(word: str) -> bool:
    word = word.lower()
    return word in _OPERATOR_WORDS or bool({word, word.removesuffix("s")} & _AMOUNT_WORDS)


def _has_plural(words: list[str]) -> bool:
    return any(re.search(r"\w\w[^su]s$|^people$|^feet$", word.lower()) for word in words)


def _currencies(tokens: list[str]) -> set[str]:
    units = (read_unit(token) for token in tokens)
    others = {_OTHER_MONEY[token.lower()] for token in tokens if token.lower() in _OTHER_MONEY}
    return {unit.name for unit in units if unit.is_currency} | others


def _is_among(word: str, tokens: list[str]) -> bool:
    """Whether `word` is one of `tokens`, ignoring plurals, and case where it changes no unit."""
    parts = [part for token in tokens for part in {token, *re.split("[-']", token)}]
    alike = [part for part in parts if singular(part) == singular(word)]
    return any(part == word or find_conversion(word, part) == Conversion() for part in alike)


def _is_other_unit(word: str, other: str) -> bool:
    """Whether these are different units for the same thing."""
    if other.lower() in _GRAMMAR_WORDS:
        return False
    spellings = {word, word.lower()}
    found = {find_conversion(one, other, mend_case=False) for one in spellings}
    return bool(found - {None, Conversion()})
