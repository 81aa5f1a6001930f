"""Split prose into sentences, clauses and words, and work out what is negated."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from lessonrun.numbers.parse import NUMBER_WORDS
from lessonrun.plain import plain
from lessonrun.prose.reading import english
from lessonrun.prose.reading.lexicon import Senses, Synonyms, Thesaurus, stem, thesaurus

_SENTENCE_END = re.compile(r"[.!?…]+[\"')\]”’]*(?:\s+|$)|(?<=[a-z]{2})[.!?](?=[A-Z][a-z])|\s*\n\s*")
_TOKEN = re.compile(
    r"\d+(?:[.,]\d+)*|[^\W\d_]+?(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|[^\W\d_]+|[,;:()]|\s-+\s"
)
_BARE_CONTRACTION = re.compile(
    r"\b(do|does|did|is|are|was|were|has|have|ca|wo|could|would|should|dos|dose|doese)n'?t\b"
)
_DENIAL = re.compile(english.DENIAL)
_RETRACTION = re.compile(english.RETRACTION)
_FUNCTION_WORDS = english.GLUE | english.STRUCTURE | english.NEGATORS
_NEGATION_REACH = 4


@dataclass(slots=True)
class Word:
    """A word that carries meaning."""

    text: str
    stem: str
    senses: Senses
    sentence: int
    clause: int
    """The number of its clause, counted through the whole passage."""
    negation: int = 0
    """0 if it is not negated; 1 if it is the first word after the negation, and so on."""
    after_than: bool = False
    gap: tuple[str, ...] = ()
    """The function words and punctuation since the word before."""
    continues_phrase: bool = False
    """It shares its senses with the word before, as `short` does in `fell short`."""


@dataclass(frozen=True)
class Sentence:
    text: str
    """As the learner wrote it."""
    start: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.text)


@dataclass(frozen=True, eq=False)
class Passage:
    """A text, split into its sentences and the words that carry meaning."""

    text: str
    sentences: tuple[Sentence, ...]
    words: tuple[Word, ...] = field(repr=False)

    def __contains__(self, word: Word) -> bool:
        """Whether it has this word, in any form, or a synonym."""
        return word.stem in self.by_stem or not word.senses.isdisjoint(self.by_sense)

    @cached_property
    def by_stem(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, word in enumerate(self.words):
            found[word.stem].append(index)
        return dict(found)

    @cached_property
    def by_sense(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for index, word in enumerate(self.words):
            for sense in word.senses:
                found[sense].append(index)
        return dict(found)


def split_sentences(text: str) -> Iterator[Sentence]:
    start = 0
    for end in (*_SENTENCE_END.finditer(text), None):
        stop = end.end() if end else len(text)
        candidate = text[start:stop]
        if end and not _ends_sentence(candidate, text[stop : stop + 1]):
            continue
        if candidate.strip():
            yield Sentence(candidate.strip(), start + len(candidate) - len(candidate.lstrip()))
        start = stop


def _ends_sentence(candidate: str, following: str) -> bool:
    if "\n" in candidate[len(candidate.rstrip()) :]:
        # A line that was wrapped by hand runs on in lower case.
        wrapped = len(candidate.splitlines()[-1]) > 50 and candidate.rstrip()[-1] not in ".!?"
        return not (wrapped and following.islower())
    last = candidate.split()[-1].lower().strip(".(") if candidate.strip() else ""
    is_list_number = last.isdigit() and len(candidate.split()) == 1
    return not (is_list_number or (last in english.ABBREVIATIONS and not following.isupper()))


@lru_cache(maxsize=4096)
def read(text: str, synonyms: Synonyms = ()) -> Passage:
    """Parse a text into a `Passage`, working out each word's stem, senses and negation."""
    sentences = tuple(split_sentences(text))
    words: list[Word] = []
    for index, sentence in enumerate(sentences):
        tidy = " ".join(plain(sentence.text.replace("—", " - ")).split())
        lowered = _BARE_CONTRACTION.sub(_contraction, tidy.lower())
        clause = words[-1].clause + 1 if words else 0
        own = list(_words(tidy, lowered, thesaurus(synonyms), index, clause))
        if retraction := _RETRACTION.search(lowered):
            earlier = [word for word in words if word.sentence == index - 1]
            _flip_negation(own if retraction.start() > 3 else earlier)
        elif _DENIAL.search(lowered):
            rest = _DENIAL.sub(",", lowered)
            own = list(_words(tidy, rest, thesaurus(synonyms), index, clause))
            opening = len(list(_words(tidy, _DENIAL.split(lowered)[0], thesaurus(synonyms), 0, 0)))
            _flip_negation(own[opening:])
        words += own
    return Passage(text, sentences, tuple(words))


def _contraction(typed: re.Match[str]) -> str:
    return "doesn't" if typed[1].startswith(("dos", "does")) else f"{typed[1]}n't"


def _flip_negation(words: list[Word]) -> None:
    for word in words:
        word.negation = 0 if word.negation else 1


def _words(tidy: str, lowered: str, known: Thesaurus, sentence: int, clause: int) -> Iterator[Word]:
    tokens = [token.strip() for token in _TOKEN.findall(_mark_label_a(tidy, lowered))]
    stems = [_stem(token) for token in tokens]
    senses = _senses([known.respell(one) for one in stems], known)
    negation, after_than = 0, False
    gap: list[str] = []
    for at, token in enumerate(tokens):
        before, pair = " ".join(tokens[max(0, at - 1) : at + 1]), " ".join(tokens[at : at + 2])
        opens = token in english.CLAUSE_OPENERS or not token[-1].isalnum()
        if opens or (token == "and" and pair.partition(" ")[2] in english.SUBJECTS):
            clause, negation, after_than = clause + 1, 0, token == "than"
        elif token == "and" and negation > 1:
            negation = 0
        is_idiom = pair in english.NOT_NEGATING or (senses[at] and token != "no")
        if before in english.NEGATING_PHRASES or (token in english.NEGATORS and not is_idiom):
            negation, after_than = int(negation != 1), False  # Two negations in a row cancel.
        is_function = token in _FUNCTION_WORDS and not (
            senses[at] and _stands_alone(at, tokens, senses)
        )
        if is_function or not token[-1].isalnum() or pair in english.NEGATING_PHRASES:
            gap.append(token)
            continue
        continues = at > 0 and bool(senses[at]) and senses[at] == senses[at - 1]
        place = sentence, clause, negation, after_than, tuple(gap), continues
        yield Word(token, stems[at], senses[at], *place)
        gap = []
        negation = negation + 1 if 0 < negation < _NEGATION_REACH else 0


def _stands_alone(at: int, tokens: list[str], senses: list[Senses]) -> bool:
    """Whether no content word beside this function word carries the sense of their phrase."""
    nearby = range(max(0, at - 2), min(len(tokens), at + 3))
    return not any(senses[i] & senses[at] and tokens[i] not in _FUNCTION_WORDS for i in nearby)


def _mark_label_a(tidy: str, lowered: str) -> str:
    """Tell the label in `bulb A` from the article, by spelling it `ª`."""
    if len(tidy) == len(lowered) and not tidy.isupper():
        for capital in re.finditer(r"(?<=[\w,] )A\b", tidy):
            lowered = f"{lowered[: capital.start()]}ª{lowered[capital.end() :]}"
    return re.sub(r"\ba(?= (?:and|or|is|are|was|has|will|in)\b|[,.]|$)", "ª", lowered)


def _stem(token: str) -> str:
    if token in NUMBER_WORDS and token != "one":
        return str(NUMBER_WORDS[token])
    return stem(token)


def _senses(stems: list[str], known: Thesaurus) -> list[Senses]:
    """Look up each token's senses. Those of a phrase replace those of its words."""
    found: list[Senses] = [frozenset()] * len(stems)
    at = 0
    while at < len(stems):
        for length in range(min(known.longest.get(stems[at], 0), len(stems) - at), 0, -1):
            if senses := known.senses.get(tuple(stems[at : at + length])):
                found[at : at + length] = [senses] * length
                at += length - 1
                break
        at += 1
    return found
