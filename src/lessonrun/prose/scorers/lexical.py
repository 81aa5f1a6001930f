"""The default scorer: deterministic, offline, and for English."""

import math
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from lessonrun.plain import label_key
from lessonrun.prose.reading.alignment import Alignment, best_alignments
from lessonrun.prose.reading.english import FUTURE
from lessonrun.prose.reading.lexicon import Synonyms
from lessonrun.prose.reading.passage import Word, read
from lessonrun.prose.reading.speech import who_acts
from lessonrun.prose.scorers.finding import Idea
from lessonrun.prose.scorers.local import LocalScorer, Weighed
from lessonrun.prose.scorers.logistic import Features, fitted
from lessonrun.prose.scorers.trees import fitted_trees

_CANDIDATES = 6
_LEAST_COVERAGE = {1: 0.7, 2: 0.7, 3: 0.7, 4: 0.6, 5: 0.5}
"""The share of an example that an answer must match, by the number of words in the example."""
MANY = 4
"""With fewer examples than this, a rubric is thin."""
_OWN_WORDS = 3
_SOME = 0.3
_POOLED = 5
_NEARLY = -0.5
_NOWHERE = -6.0
"""The logit when no part of the answer could hold the idea."""


class LexicalScorer(LocalScorer):
    """Matches each example's words with the answer's, and scores the match with a fitted model."""

    name = "default"

    def weigh(self, idea: Idea, answer: str) -> Weighed:
        best = guess(idea, answer)
        is_countered = best.span is None and bool(alignments(idea, answer))
        is_thin = len(idea.examples) < MANY
        if not idea.earns and best.logit > 0:  # A denial or a contrast has much the same words.
            return replace(best, is_sure=best.is_sure and _is_foreseen(idea, answer, best))
        if is_countered or not idea.earns or not (is_thin or idea.is_whole_answer):
            return best
        if _repeats_the_statement(idea, answer) and not (best.logit > 0 and best.is_sure):
            return self.weigh(replace(idea, examples=()), answer)
        if not idea.is_whole_answer:
            return replace(best, is_sure=best.is_sure and _is_foreseen(idea, answer, best))
        if not is_thin:
            is_open = best.logit <= 0 and best.is_sure and _may_be_in_other_words(idea, answer)
            return replace(best, is_sure=False) if is_open else best
        # Few examples leave most ways of saying it unknown, so the match alone proves little.
        trees, clues = fitted_trees(), clues_for(idea, answer, best)
        trust = trees.logit(clues)
        if trust >= trees.sure_above and has_evidence(clues) and not best.is_shaky:
            return replace(best, logit=max(best.logit, trust), is_sure=True)
        return replace(best, is_sure=best.logit <= 0 and trust <= trees.sure_below)


def guess(idea: Idea, answer: str) -> Weighed:
    """Weigh the idea's best match in the answer that no counter-example fits better."""
    model = fitted(LexicalScorer.name)
    passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
    counters = [read(text, idea.synonyms) for text in idea.counter_examples]

    def logit(alignment: Alignment) -> float:
        found = model.logit(lexical_features(alignment, idea))
        return min(found, _NEARLY) if _covers_too_little(alignment, idea) else found

    weighed = [(logit(found), found) for found in alignments(idea, answer)]
    is_contested = False
    for value, best in sorted(weighed, key=lambda row: -row[0]):
        rivals = [Alignment(one, passage, prompt, best.first, best.last) for one in counters]
        if ahead := [one for one in rivals if one.outdoes(best) or _has_its_subject(one, idea)]:
            is_contested |= value > 0 and not any(_settles(one, best) for one in ahead)
            continue
        is_shaky = is_contested or (value > 0 and best.is_equivocal)
        return Weighed(value, not model.is_doubtful(value), best.span, best.position, is_shaky)
    return Weighed(_NOWHERE, is_sure=True, is_shaky=is_contested)


def _settles(counter: Alignment, match: Alignment) -> bool:
    """Whether a counter-example fits so much better that there is no doubt."""
    is_verbatim = all(link and link.strength == 1 for link in counter.links)
    is_denied = match.is_reversed or match.conflict > 0
    return not counter.conflict and (is_verbatim or (counter.is_close and is_denied))


def _has_its_subject(counter: Alignment, idea: Idea) -> bool:
    """Whether the answer is much like a counter-example, and about its subject, not the examples'.

    `A prediction with no object` has all the words of `An object with no prediction`.
    """
    subject = counter.window[0]
    if subject.stem != counter.example.words[0].stem:
        return False
    usual = (word for text in idea.wordings for word in read(text, idea.synonyms).words[:1])
    is_usual = any(one.stem == subject.stem and not one.negation for one in usual)
    is_given = subject.negation or subject in counter.prompt
    return not (is_usual or is_given) and 2 * counter.found >= counter.total


def _may_be_in_other_words(idea: Idea, answer: str) -> bool:
    """Whether the answer has enough words of its own to make the point in a way not foreseen."""
    known = read("\n".join((idea.prompt, *idea.examples, *idea.counter_examples)), idea.synonyms)
    return sum(word not in known for word in read(answer, idea.synonyms).words) >= _OWN_WORDS


def _is_foreseen(idea: Idea, answer: str, best: Weighed) -> bool:
    """Whether the answer says an example and no more or, if it misses, has little of its own."""
    if best.logit <= 0:
        return not _may_be_in_other_words(idea, answer)
    return any(
        (idea.earns and label_key(one.example.text).strip(".!?") in label_key(answer))
        or (
            one.is_phrase
            and all(word in one.example or word.text in FUTURE for word in one.window)
            and who_acts(one.quote) == who_acts(one.example.text)
        )
        for one in alignments(idea, answer)
    )


def _repeats_the_statement(idea: Idea, answer: str) -> bool:
    """Whether the answer has the words of a description that stands beside examples."""
    if not (idea.examples and idea.statement):
        return False
    nearest = alignments(replace(idea, examples=()), answer)[:1]
    return any(one.is_phrase and len(one.links) > 2 for one in nearest)


def clues_for(idea: Idea, answer: str, best: Weighed) -> Features:
    from lessonrun.prose.scorers.clues import clues

    return clues(idea, answer) | {"guess": max(best.logit, _NOWHERE / 2)}


def has_evidence(clues: Features) -> bool:
    """Whether enough of the rubric's words are there, undenied, for a pass. Style is not enough."""
    is_denied = clues.get("conflict") or clues.get("reversed")
    is_jumbled = not clues["strays"] and clues.get("disorder", 0) > _SOME / 2
    return not (is_denied or is_jumbled) and (
        clues["guess"] > 0 or clues.get("coverage", 0) > _SOME
    )


def _covers_too_little(alignment: Alignment, idea: Idea) -> bool:
    """Whether the match covers too little of a short example to count.

    Among many short examples, half of one matches by chance, so nearly all of it must match.
    """
    least = _LEAST_COVERAGE.get(len(alignment.links), 0) if len(idea.examples) >= MANY else 0
    if alignment.found - alignment.conflict >= least * alignment.total:
        return False
    # An answer may also take its words from several examples at once.
    return len({word.stem for word in _find_topic_words(alignment, idea)}) < _POOLED


@lru_cache(maxsize=64)
def alignments(idea: Idea, answer: str) -> list[Alignment]:
    """Return the closest matches between the idea's examples and the answer, the best first."""
    examples = [read(text, idea.synonyms) for text in idea.wordings]
    passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
    return best_alignments(examples, passage, prompt, _CANDIDATES)


def lexical_features(alignment: Alignment, idea: Idea) -> Features:
    """Measure how well an alignment matches, as the features that the fitted model weighs."""
    example, prompt, total = alignment.example, alignment.prompt, alignment.total
    agreed = alignment.found - alignment.conflict
    stems, _ = _vocabulary(idea.wordings, idea.synonyms)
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
        / len(idea.wordings),
    }


def _find_topic_words(alignment: Alignment, idea: Idea) -> list[Word]:
    """The words of the answer that some example has, and that the prompt did not give."""
    stems, senses = _vocabulary(idea.wordings, idea.synonyms)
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
