"""The default scorer: deterministic, offline, and for English."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar

from lessonrun.prose.reading.alignment import Alignment, best_alignments
from lessonrun.prose.reading.lexicon import Synonyms
from lessonrun.prose.reading.passage import Word, read
from lessonrun.prose.scorers.finding import Finding, Idea
from lessonrun.prose.scorers.logistic import Features, Logistic, fitted

if TYPE_CHECKING:
    from lessonrun.prose.scorers.marked import MarkedAnswers

_CANDIDATES = 6
_LEAST_COVERAGE = {1: 0.7, 2: 0.7, 3: 0.7, 4: 0.6, 5: 0.5}
"""The share of an example that an answer must match, by the number of words in the example."""
_MANY = 4
_POOLED = 5
_NEARLY = -0.5
_NOWHERE = -6.0
"""The logit when no part of the answer could hold the idea."""


@dataclass(frozen=True)
class Weighed:
    """An alignment, if one was found, and the model's logit for it."""

    logit: float
    alignment: Alignment | None


class LexicalScorer:
    """Matches each example's words with the answer's, and scores the match with a fitted model."""

    name: ClassVar[str] = "default"

    def find(self, idea: Idea, answer: str) -> Finding:
        model = fitted(self.name)
        best = self.weigh(idea, answer, model)
        if idea.marked:
            model = fitted(f"{self.name}+marked")
            best = replace(best, logit=model.logit(self.marked_features(idea, answer, best.logit)))
        is_shaky = best.logit > 0 and best.alignment is not None and best.alignment.is_equivocal
        finding = Finding(best.logit > 0, is_shaky or model.is_doubtful(best.logit))
        if best.alignment is None:
            return replace(finding, span=(0, len(answer)) if finding.found else None)
        return replace(finding, span=best.alignment.span, position=best.alignment.position)

    def weigh(self, idea: Idea, answer: str, model: Logistic) -> Weighed:
        """Find the idea's best match in the answer that no counter-example fits better."""
        passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
        counters = [read(text, idea.synonyms) for text in idea.counter_examples]

        def logit(alignment: Alignment) -> float:
            found = model.logit(self.features(alignment, idea))
            return min(found, _NEARLY) if self.rules_out(alignment, idea) else found

        weighed = [Weighed(logit(found), found) for found in self.candidates(idea, answer)]
        for best in sorted(weighed, key=lambda one: -one.logit):
            assert best.alignment
            place = best.alignment.first, best.alignment.last
            rivals = (Alignment(counter, passage, prompt, *place) for counter in counters)
            if not any(rival.outdoes(best.alignment) for rival in rivals):
                return best
        return Weighed(_NOWHERE, None)

    def candidates(self, idea: Idea, answer: str) -> list[Alignment]:
        return alignments(idea, answer)

    def rules_out(self, alignment: Alignment, idea: Idea) -> bool:
        """Whether the match covers too little of a short example to count.

        Among many short examples, half of one matches by chance, so nearly all of it must match.
        """
        least = _LEAST_COVERAGE.get(len(alignment.links), 0) if len(idea.examples) >= _MANY else 0
        if alignment.found - alignment.conflict >= least * alignment.total:
            return False
        # An answer may also take its words from several examples at once.
        return len({word.stem for word in _find_topic_words(alignment, idea)}) < _POOLED

    def features(self, alignment: Alignment, idea: Idea) -> Features:
        return lexical_features(alignment, idea)

    def marked_features(self, idea: Idea, answer: str, logit: float) -> Features:
        """Return features that compare the answer with those that an instructor has marked."""
        return _learn_from_marked(self, idea).features(self.describe(answer, idea), logit)

    def describe(self, answer: str, idea: Idea) -> dict[str, float]:
        """Turn an answer into a unit vector, for comparing it with other answers."""
        from lessonrun.prose.scorers.marked import wording

        return wording(read(answer, idea.synonyms))


@lru_cache(maxsize=64)
def alignments(idea: Idea, answer: str) -> list[Alignment]:
    """Return the closest matches between the idea's examples and the answer, the best first."""
    examples = [read(text, idea.synonyms) for text in idea.examples]
    passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
    return best_alignments(examples, passage, prompt, _CANDIDATES)


def lexical_features(alignment: Alignment, idea: Idea) -> Features:
    """Measure how well an alignment matches, as the features that the fitted model weighs."""
    example, prompt, total = alignment.example, alignment.prompt, alignment.total
    agreed = alignment.found - alignment.conflict
    stems, _ = _vocabulary(idea.examples, idea.synonyms)
    own = sum(word.stem not in prompt.by_stem for word in alignment.window)
    links = alignment.links
    adjacent = sum(
        one is not None and other is not None and 0 < other.at - one.at <= 2
        for one, other in pairwise(links)
    )
    return {
        "coverage": agreed / total,
        "conflict": alignment.conflict / total,
        "reversed": alignment.is_reversed,
        "order": adjacent / max(1, len(links) - 1),
        "focus": len(_find_topic_words(alignment, idea)) / (own + 1),
        # Capped, so that being too brief costs something and padding earns nothing.
        "length": min(0.4, math.log((len(alignment.answer.words) + 1) / (len(links) + 1))),
        # Words that many examples have in common name the topic, and prove little.
        "shared": sum(stems[word.stem] - 1 for word in example.words)
        / len(links)
        / len(idea.examples),
    }


def _find_topic_words(alignment: Alignment, idea: Idea) -> list[Word]:
    """The words of the answer that some example has, and that the prompt did not give."""
    stems, senses = _vocabulary(idea.examples, idea.synonyms)
    return [
        word
        for word in alignment.window
        if word.stem not in alignment.prompt.by_stem
        and (word.stem in stems or not senses.isdisjoint(word.senses))
    ]


@lru_cache(maxsize=256)
def _vocabulary(examples: tuple[str, ...], synonyms: Synonyms) -> tuple[Counter[str], set[int]]:
    """Return how many examples each stem is in, and the senses of all their words."""
    passages = [read(text, synonyms) for text in examples]
    stems = Counter(stem for passage in passages for stem in passage.by_stem)
    return stems, {sense for passage in passages for sense in passage.by_sense}


@lru_cache(maxsize=64)
def _learn_from_marked(scorer: LexicalScorer, idea: Idea) -> "MarkedAnswers":
    from lessonrun.prose.scorers.marked import MarkedAnswers

    model = fitted(scorer.name)
    return MarkedAnswers(
        [scorer.describe(answer, idea) for answer, _ in idea.marked],
        [scorer.weigh(idea, answer, model).logit for answer, _ in idea.marked],
        [found for _, found in idea.marked],
    )
