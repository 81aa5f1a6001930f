"""Check the figures that prose cites, as numbers: 0.27, 27% and `a quarter` are one figure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lessonrun.numbers.parse import NUMBER_WORDS, readings
from lessonrun.numbers.units import PERCENT, SCALES, convert
from lessonrun.plain import plain
from lessonrun.prose.reading.passage import Sentence, split_sentences

_SMALL = "|".join(NUMBER_WORDS)
_COUNT = rf"(?:\d{{1,9}}|{_SMALL})"
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_TENS = {
    name: 10 * tens
    for tens, name in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)  # noqa: SIM905
}
_RATIO = re.compile(
    rf"\b(?P<some>{_COUNT})(?: [a-z]+)? (?:in|out of|of) (?:every |the )?"
    rf"(?P<all>{_COUNT})\b(?![.,]\d)"
    rf"|\b(?P<parts>a|{_COUNT})[ -](?P<part>{'|'.join(_PARTS)})s?\b"
)
_NUMBER = re.compile(
    r"(?<![\w.,])(?P<minus>(?<![\w%)])-)?"
    r"(?:(?P<digits>\.?\d+(?:[.,]\d+)*)"
    rf"|(?P<word>(?:{'|'.join(_TENS)})(?:[ -](?:{_SMALL}))?|{_SMALL})\b)"
    r"(?=[ -]?(?P<unit>%|per ?cent|miles (?:per|an) hour|[a-z/]*))"
)
_HUNDRED = re.compile(r"\b(?:100|hundred)\b(?![.,]\d| ?(?:%|per ?cent))")
_LABEL = re.compile(r"(?:section|step|part|row|figure|table|tier|[a-z]-) ?$")
_RATIO_SLACK = Decimal("0.025")


@dataclass(frozen=True)
class Figure:
    """A number that an answer is expected to cite."""

    value: Decimal
    unit: str = ""
    """A measure that must follow the number, so that `6 people` is not `6 s`."""


@dataclass(frozen=True)
class _Mention:
    value: Decimal
    unit: str = ""
    is_ratio: bool = False

    def cites(self, figure: Figure) -> bool:
        if self.is_ratio:
            return 0 < figure.value < 1 and abs(self.value - figure.value) <= _RATIO_SLACK
        if figure.unit:
            converted = convert(self.value, self.unit, figure.unit)
            same = self.value if converted == self.value else converted
            return same is not None and _agree(same, figure.value)
        scale = SCALES.get(self.unit)
        # A table may be in millions or in percent, and learners cite it with or without that.
        values = [self.value, self.value * scale] if scale else [self.value]
        if scale != PERCENT and self.value >= 10_000:
            values += [self.value.scaleb(-3).normalize(), self.value.scaleb(-6).normalize()]
        if figure.value >= 10 and not scale and self.value < 10 and self.value % 1:
            values.append(self.value.scaleb(2))
        return any(_agree(value, figure.value) for value in values)


def _agree(cited: Decimal, figure: Decimal) -> bool:
    """Whether two numbers are equal, or one is the other rounded to two or more digits."""
    coarse, fine = sorted((cited, figure), key=lambda number: -int(number.as_tuple().exponent))
    if (
        cited == figure
        or len(coarse.as_tuple().digits) < 2
        or abs(fine.adjusted() - coarse.adjusted()) > 1
    ):
        return cited == figure
    return abs(fine - coarse) <= Decimal("0.5").scaleb(int(coarse.as_tuple().exponent))


def _count(text: str) -> Decimal:
    words = re.split("[ -]", text)
    return sum(
        (Decimal(_TENS.get(w) or NUMBER_WORDS.get(w, 1 if w == "a" else w)) for w in words),
        Decimal(),
    )


def _mentions(sentence: str) -> Iterator[_Mention]:
    text = plain(sentence).lower()
    is_of_a_hundred = bool(_HUNDRED.search(text))
    for ratio in _RATIO.finditer(text):
        some = _count(ratio["some"] or ratio["parts"])
        whole = _count(ratio["all"]) if ratio["all"] else Decimal(_PARTS[ratio["part"]])
        if some < whole <= 100:
            yield _Mention(some / whole, is_ratio=True)
    for match in _NUMBER.finditer(text):
        if len(match[0]) > 24 or _LABEL.search(text[max(0, match.start() - 9) : match.start()]):
            continue
        unit = re.sub("per ?cent", "%", re.sub("miles.*hour", "mph", match["unit"]))
        values = (
            {_count(match["word"])} if match["word"] else set(readings(match["digits"]).values())
        )
        if match["digits"] and "," not in match["digits"]:  # In English prose a point is decimal.
            values = {min(values)} if values else values
        for value in values:
            yield _Mention(value, unit)
            if is_of_a_hundred and value < 100 and unit not in SCALES:
                yield _Mention(value, "%")  # `Of 100 walkers, 24 are missed.`
            if match["minus"]:
                yield _Mention(-value, unit)


def cited(answer: str, figures: Sequence[Figure]) -> list[Sentence]:
    """Return, for each different figure that the answer cites, the first sentence to cite it."""
    found: dict[Decimal, Sentence] = {}
    for sentence in split_sentences(answer):
        for mention in _mentions(sentence.text):
            matching = [figure.value for figure in figures if mention.cites(figure)]
            if matching and not any(value in found for value in matching):
                found[matching[0]] = sentence
    return list(found.values())
