"""Look for an idea, a term or figures in an answer, with checks that apply to every scorer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from lessonrun.plain import label_key
from lessonrun.prose.reading.alignment import Alignment
from lessonrun.prose.reading.figures import Figure, cited
from lessonrun.prose.reading.lexicon import Synonyms
from lessonrun.prose.reading.passage import read
from lessonrun.prose.scorers.finding import Finding, Idea, Scorer
from lessonrun.prose.scorers.lexical import alignments

_NEARLY_ALL = 0.6
"""The share of an example's words that a reversed claim must have, to overrule a scorer."""


def find_idea(idea: Idea, answer: str, scorer: Scorer) -> Finding:
    """Decide whether an answer expresses an idea.

    An instructor's mark on the same answer settles it. Otherwise the scorer decides, but is
    overruled if the answer seems to say the opposite.
    """
    if not answer.strip():
        return Finding(False)
    if (mark := _marked_as(idea, answer)) is not None:
        return Finding(mark, span=(0, len(answer)) if mark else None)
    finding = scorer.find(idea, answer)
    nearest = alignments(idea, answer)
    if finding.found and nearest and (_reverses(nearest) or _negates_a_sentence(idea, answer)):
        # This also catches a few right answers, which is why it asks for a review.
        return Finding(False, doubtful=True, span=nearest[0].span)
    return finding


def find_mention(terms: Sequence[str], answer: str, synonyms: Synonyms) -> Finding:
    """Whether the answer has one of these words or phrases, and does not deny it."""
    passage = read(answer, synonyms)
    found = [
        Alignment(term, passage, read(""), sentence, sentence)
        for sentence in range(len(passage.sentences))
        for term in (read(text, synonyms) for text in terms)
    ]
    first = next((alignment for alignment in found if alignment.is_phrase), None)
    return Finding(True, False, first.span, first.position) if first else Finding(False)


def find_figures(figures: Sequence[Figure], at_least: int, answer: str) -> Finding:
    """Decide whether an answer cites at least `at_least` of the figures."""
    sentences = cited(answer, figures)
    if len(sentences) < at_least:
        return Finding(False)
    return Finding(True, span=sentences[0].span, position=sentences[0].start)


def all_of(findings: Sequence[Finding]) -> Finding:
    """Combine findings that must all be found.

    One sure miss settles it; otherwise any doubt remains. The first finding supplies the evidence.
    """
    found = all(finding.found for finding in findings)
    is_settled = any(not finding.found and not finding.doubtful for finding in findings)
    doubtful = not is_settled and any(finding.doubtful for finding in findings)
    return replace(findings[0], found=found, doubtful=doubtful)


def any_of(findings: Sequence[Finding]) -> Finding:
    """Return the best finding: a sure hit, a doubtful hit, a doubtful miss, then a sure miss."""
    return max(findings, key=lambda one: (one.found, one.doubtful != one.found))


def _reverses(nearest: Sequence[Alignment]) -> bool:
    """Whether the closest match is a reversal, with no plain statement that is almost as close."""
    best = nearest[0]
    if not best.is_reversed or best.found < _NEARLY_ALL * best.total:
        return False
    least = best.found / best.total - 0.1
    return all(one.is_reversed or (one.found - one.conflict) / one.total < least for one in nearest)


def _negates_a_sentence(idea: Idea, answer: str) -> bool:
    """Whether the answer repeats a sentence of an example with a negation added or removed."""
    known = [one for text in idea.examples for one in _polarities(text, idea.synonyms)]
    for stems, negations in _polarities(answer, idea.synonyms):
        twins = {count for own, count in known if len(own & stems) >= 0.9 * len(own | stems)}
        if twins and negations not in twins:
            return True
    return False


@lru_cache(maxsize=4096)
def _polarities(text: str, synonyms: Synonyms) -> list[tuple[set[str], int]]:
    """Return the stems and the number of negations of each sentence with two or more words."""
    groups = (list(words) for _, words in groupby(read(text, synonyms).words, lambda w: w.sentence))
    return [
        ({word.stem for word in words}, sum(word.negation == 1 for word in words))
        for words in groups
        if len(words) > 1
    ]


def _marked_as(idea: Idea, answer: str) -> bool | None:
    """The instructor's mark on this very answer, if all such marks agree."""
    marks = {mark for text, mark in idea.marked if _key(text) == _key(answer)}
    return marks.pop() if len(marks) == 1 else None


@lru_cache(maxsize=8192)
def _key(answer: str) -> str:
    return label_key(answer)
