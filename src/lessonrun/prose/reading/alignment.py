"""Find where an answer comes nearest to an example, and measure how near that is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from lessonrun.prose.reading.lexicon import is_known, rarity, relatives, slips
from lessonrun.prose.reading.passage import Passage, Word
from lessonrun.prose.reading.speech import is_request

_TYPO = 0.9
_SYNONYM = 0.9
_SURE = 0.8
"""A link at least this strong joins two words that mean the same, or the opposite."""
_CLOSE = 0.8
_RELATIVE = 0.8
_GIVEN_BY_PROMPT = 0.15
_EXTRA_SENTENCE = 0.06


class Link(NamedTuple):
    """A word of the answer that may stand for a word of the example."""

    strength: float
    at: int
    opposite: bool = False

    @property
    def is_sure(self) -> bool:
        return self.strength >= _SURE


@lru_cache(maxsize=256)
def _typo_candidates(answer: Passage) -> list[str]:
    return [stem for stem in answer.by_stem if len(stem) > 3 and not is_known(stem)]


@lru_cache(maxsize=8192)
def _links(stem: str, senses: frozenset[int], answer: Passage) -> dict[int, list[Link]]:
    """Find the answer's words that may stand for an example's word: by sentence, the best first."""
    links = [Link(1, at) for at in answer.by_stem.get(stem, ())]
    for sense in senses:
        links += [Link(_SYNONYM, at) for at in answer.by_sense.get(sense, ())]
    for sense in senses:
        opposed = answer.by_sense.get(-sense, ())
        links += [
            Link(_SYNONYM, at, True) for at in opposed if not senses & answer.words[at].senses
        ]
    for slip in slips(stem, _typo_candidates(answer)):
        links += [Link(_TYPO, at) for at in answer.by_stem[slip]]
    related = relatives(stem)
    for other in related.keys() & answer.by_stem.keys():
        links += [Link(_RELATIVE * related[other], at) for at in answer.by_stem[other]]
    by_sentence = defaultdict(list)
    for link in sorted(links, key=lambda link: (-link.strength, link.opposite, link.at)):
        by_sentence[answer.words[link.at].sentence].append(link)
    return by_sentence


@lru_cache(maxsize=4096)
def weights(example: Passage, prompt: Passage) -> tuple[float, ...]:
    """Weigh each word of an example: more if it is rare, less if the prompt has it too."""
    repeats = Counter(word.stem for word in example.words)
    return tuple(
        (0.5 + 0.7 * rarity(word.stem))
        * (_GIVEN_BY_PROMPT if word.stem in prompt.by_stem else 1)
        / repeats[word.stem] ** 0.5
        for word in example.words
    )


@dataclass(frozen=True, eq=False)
class Alignment:
    """A word-by-word match between an example and sentences `first` to `last` of an answer."""

    example: Passage
    answer: Passage
    prompt: Passage
    first: int
    last: int

    @cached_property
    def links(self) -> list[Link | None]:
        """For each word of the example, the link to the answer's word for it, or None."""
        chosen: list[Link | None] = []
        taken: dict[int, Word] = {}
        options = [
            [link for at in range(self.first, self.last + 1) for link in found.get(at, ())]
            for found in (
                _links(word.stem, word.senses, self.answer) for word in self.example.words
            )
        ]
        # Words with several places to go gather round the one that has the fewest.
        anchors = [
            (len(sure), sure[0].at - at) for at, own in enumerate(options) if (sure := _sure(own))
        ]
        previous = min(anchors)[1] - 1 if anchors else -1
        for word, own in zip(self.example.words, options, strict=True):
            free = [k for k in own if k.strength == 1 or not self._is_taken(k, word, taken)]
            best = max(free, key=lambda link: self._rank(word, link, previous), default=None)
            chosen.append(best)
            if best:
                taken[best.at], previous = word, best.at
        return chosen

    @cached_property
    def matched(self) -> list[tuple[Word, Word, Link, float]]:
        """For each match: the example's word, the answer's word, their link and its weight."""
        rows = zip(self.example.words, self.links, weights(self.example, self.prompt), strict=True)
        return [(word, self.answer.words[link.at], link, w) for word, link, w in rows if link]

    @cached_property
    def total(self) -> float:
        """The weight of all the example's words."""
        return sum(weights(self.example, self.prompt))

    @cached_property
    def found(self) -> float:
        """The weight of the example that the answer has, whether it affirms or denies it."""
        return sum(weight * link.strength for _, _, link, weight in self.matched)

    @cached_property
    def conflict(self) -> float:
        """The part of `found` that the answer denies and the example affirms, or the reverse."""
        # In `no sponsor leaves` for `sponsors stay`, the negation is spent on the opposite.
        settled = {a.clause for a, b, k, _ in self.matched if k.opposite and not _clash(a, b, k)}
        return sum(
            weight * link.strength
            for mine, theirs, link, weight in self.matched
            if _clash(mine, theirs, link) and mine.clause not in settled
        )

    @cached_property
    def window(self) -> list[Word]:
        """The answer's words in sentences `first` to `last`."""
        return [word for word in self.answer.words if self.first <= word.sentence <= self.last]

    @property
    def is_phrase(self) -> bool:
        """Whether all the example's words are there, together, and denied only as it denies them.

        `Nothing would alter my advice` does not say `no advice`.
        """
        places = [
            link.at
            for a, b, link, _ in self.matched
            if link.is_sure and not _clash(a, b, link) and not (a.negation == 1 < b.negation)
        ]
        return 0 < len(places) == len(self.links) and max(places) - min(places) <= len(places)

    @property
    def span(self) -> tuple[int, int]:
        return self.answer.sentences[self.first].start, self.answer.sentences[self.last].span[1]

    @property
    def quote(self) -> str:
        return self.answer.text[slice(*self.span)]

    @property
    def position(self) -> float:
        """Where in the answer's text the match is centred."""
        places = sorted(link.at for _, _, link, _ in self.matched)
        if not places:
            return self.answer.sentences[self.first].start
        middle = places[len(places) // 2]
        return self.answer.sentences[self.answer.words[middle].sentence].start + middle / 10_000

    @cached_property
    def is_reversed(self) -> bool:
        """Whether the answer has the example's words, but says the opposite with them."""
        return (
            self._is_denied()
            or self._is_crossed()
            or self._swaps_comparison()
            or self._swaps_negation()
        )

    @property
    def is_equivocal(self) -> bool:
        """Whether a good match may still not assert the example: it asks, or it swaps a word."""
        if self.quote.endswith("?") and not self.example.text.endswith("?"):
            return True
        sure = [link.at if link and link.is_sure else None for link in self.links]
        gaps = [at for at, place in enumerate(sure) if place is None]
        if len(gaps) != 1 or self.example.words[gaps[0]].stem in self.prompt.by_stem:
            return self.is_reversed
        # `The milk is shared among more sales`, for `The rent is shared among more sales`.
        offsets = {place - at for at, place in enumerate(sure) if place is not None}
        gap_positions = [gaps[0] + offset for offset in offsets if len(offsets) == 1]
        return self.is_reversed or any(
            0 <= at < len(self.answer.words) and self.answer.words[at] in self.window
            for at in gap_positions
        )

    def outdoes(self, other: "Alignment") -> bool:
        """Whether this matches some of the same words as `other`, and at least as closely."""
        mine, theirs = ({link.at for *_, link, _ in one.matched} for one in (self, other))
        return bool(mine & theirs) and not self.is_reversed and self._closeness >= other._closeness

    @property
    def _closeness(self) -> float:
        """The share of the example that is matched, less a little for each stray word within."""
        places = {link.at for *_, link, _ in self.matched}
        strays = max(places) - min(places) + 1 - len(places)
        return (self.found - self.conflict) / (self.total + 0.1) - 0.02 * strays

    def _rank(self, word: Word, link: Link, previous: int) -> float:
        clash = _clash(word, self.answer.words[link.at], link)
        return link.strength - 0.2 * clash - 0.02 * min(8, abs(link.at - previous - 1))

    def _is_taken(self, link: Link, word: Word, taken: dict[int, Word]) -> bool:
        """Whether the linked word already belongs to another word of the example.

        One word of the answer cannot stand loosely for two different words of the example.
        """
        other = self.answer.words[link.at]
        if link.at in taken:
            return not (word.continues_phrase and taken[link.at].senses == word.senses)
        return other.stem in self.example.by_stem and not link.opposite

    def _is_denied(self) -> bool:
        """Whether the answer negates a clause that the example affirms, or the reverse."""
        turned: dict[int, set[str]] = defaultdict(set)
        for mine, theirs, link, _ in self.matched:
            if not link.is_sure:
                continue
            if link.opposite:
                turned[mine.clause].add("opposite")
            if 0 < mine.negation <= 2:
                turned[mine.clause].add("example")
            if 0 < theirs.negation <= 2:
                turned[mine.clause].add("answer")
        denied = {
            c for c, turns in turned.items() if len(turns) % 2 and self._is_real_denial(c, turns)
        }
        share = sum(w * link.strength for mine, _, link, w in self.matched if mine.clause in denied)
        # In a long, loose match, one odd clause is more often our misreading than a denial.
        return bool(denied) and (self.is_close or share >= self.found / 3)

    @property
    def is_close(self) -> bool:
        return self.found >= _CLOSE * self.total

    def _is_real_denial(self, clause: int, turns: set[str]) -> bool:
        """Whether a clause's change of polarity stands: no unmatched negation cancels it."""
        rows = [row for row in self.matched if row[0].clause == clause]
        clauses = {theirs.clause for _, theirs, link, _ in rows if link.is_sure}
        unmatched = [
            word
            for word, link in zip(self.example.words, self.links, strict=True)
            if word.clause == clause and not (link and link.is_sure)
        ]
        if "example" in turns and "answer" not in turns:
            negated_nearby = any(w.negation for w in self.window if w.clause in clauses)
            return not negated_nearby and not any(word.negation == 1 for word in unmatched)
        return not any(word.negation for word in unmatched)

    def _is_crossed(self) -> bool:
        """Whether `A does X, while B does Y` is given as `B does X, while A does Y`."""
        if not self.is_close or any(link.opposite for _, _, link, _ in self.matched):
            return False
        counts = Counter(word.stem for word in self.example.words)
        sources: dict[int, list[int]] = defaultdict(list)
        for mine, theirs, link, _ in sorted(self.matched, key=lambda row: row[2].at):
            is_single = counts[mine.stem] == 1 and len(self.answer.by_stem[theirs.stem]) == 1
            if link.is_sure and is_single:
                sources[theirs.clause].append(mine.clause)
        ends = {(found[0], found[-1]) for found in sources.values() if found[0] != found[-1]}
        return any((last, first) in ends for first, last in ends)

    def _swaps_comparison(self) -> bool:
        """Whether `A more than B` is given as `B more than A`."""
        sides = {(a.after_than, b.after_than) for a, b, link, _ in self.matched if link.is_sure}
        turned = any(link.opposite for _, _, link, _ in self.matched)
        return {(True, False), (False, True)} <= sides and (True, True) not in sides and not turned

    def _swaps_negation(self) -> bool:
        """Whether `an A with no B` is given as `a B with no A`."""
        rows = [
            (a, b, link) for a, b, link, _ in self.matched if link.is_sure and not link.opposite
        ]
        freed = [link.at for a, b, link in rows if a.negation and not b.negation]
        denied = [link.at for a, b, link in rows if b.negation and not a.negation]
        opens_affirmed = bool(rows) and not rows[0][0].negation
        return bool(freed and denied) and opens_affirmed and min(freed) < min(denied)


def _sure(links: Sequence[Link]) -> list[Link]:
    return [link for link in links if link.is_sure]


def _clash(mine: Word, theirs: Word, link: Link) -> bool:
    return (bool(mine.negation) != bool(theirs.negation)) != link.opposite


def best_alignments(
    examples: Sequence[Passage], answer: Passage, prompt: Passage, most: int
) -> list[Alignment]:
    """Return up to `most` of the closest matches between examples and answer, the best first."""
    ranked = [
        (fit, -first, Alignment(example, answer, prompt, first, last))
        for example in examples
        for fit, first, last in sorted(_windows(example, answer, prompt), key=lambda w: -w[0])[:2]
        if not example.text.endswith("?") or is_request(answer.sentences[last].text)
    ]
    ranked.sort(key=lambda row: row[:2], reverse=True)
    return [alignment for *_, alignment in ranked[:most]]


def _windows(
    example: Passage, answer: Passage, prompt: Passage
) -> Iterator[tuple[float, int, int]]:
    """Yield (fit, first, last) for the best run of sentences from each one that has a match."""
    shares = weights(example, prompt)
    gains: dict[int, dict[int, float]] = defaultdict(dict)
    for index, word in enumerate(example.words):
        for sentence, links in _links(word.stem, word.senses, answer).items():
            gains[sentence][index] = shares[index] * links[0].strength
    # The added 1 keeps half of a two-word example from outranking most of a longer one.
    total = sum(shares) + 1
    reach = len(example.words) // 4 + len(example.sentences) - 1
    cost = _EXTRA_SENTENCE / max(1, len(example.sentences)) ** 2
    for first in sorted(gains):
        covered: dict[int, float] = {}
        fits = []
        for last in range(first, min(first + reach + 1, len(answer.sentences))):
            for index, gain in gains.get(last, {}).items():
                covered[index] = max(gain, covered.get(index, 0))
            fits.append((sum(covered.values()) / total - cost * (last - first), first, last))
        yield max(fits)
