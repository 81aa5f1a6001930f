"""Look for an idea, a term or figures in an answer, with checks that apply to every scorer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from lessonrun.plain import label_key
from lessonrun.prose.reading.alignment import Alignment
from lessonrun.prose.reading.choices import Stance, opens_with_a_bare_name, strongest_mention
from lessonrun.prose.reading.figures import Figure, cited
from lessonrun.prose.reading.lexicon import Synonyms, relatives
from lessonrun.prose.reading.passage import Passage, Word, read
from lessonrun.prose.reading.speech import is_only_entertained, is_request
from lessonrun.prose.scorers.finding import Finding, Idea, Scorer
from lessonrun.prose.scorers.lexical import alignments

_NEARLY_ALL = 0.6
"""The share of an example's words that a reversed claim must have, to overrule a scorer."""
_AKIN = 0.6
_ON_TOPIC = 0.25
"""The share of a question's words that must be the examples' too."""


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
        finding = Finding(False, doubtful=True, span=nearest[0].span)
    if finding.found and finding.span and not idea.earns:
        is_meant = not is_only_entertained(answer[slice(*finding.span)])
        finding = finding if is_meant else replace(finding, doubtful=True)
    return any_of([finding, *_find_requests(idea, answer)])


def find_mention(terms: Sequence[str], answer: str, synonyms: Synonyms) -> Finding:
    """Whether the answer has one of these words or phrases, and does not deny it."""
    passage = read(answer, synonyms)
    found = [
        Alignment(term, passage, read(""), sentence, sentence)
        for sentence in range(len(passage.sentences))
        for term in (read(text, synonyms) for text in terms)
    ]
    first = next((alignment for alignment in found if alignment.is_phrase), None)
    if first is None:
        return Finding(False)
    # `Europe, since Asia is poorer` names Asia, and may well have been meant as a choice.
    is_aside = terms[0][0].isupper() and opens_with_a_bare_name(answer)
    if is_aside and (mention := strongest_mention(terms, answer, synonyms)):
        return Finding(True, mention.stance == Stance.ASIDE, first.span, first.position)
    return Finding(True, False, first.span, first.position)


def find_choice(
    names: Sequence[str], rivals: Sequence[str], answer: str, synonyms: Synonyms
) -> Finding:
    """Decide whether an answer chooses the option with one of these names, over its rivals."""
    own, rival = (strongest_mention(one, answer, synonyms) for one in (names, rivals))
    # An option may be there in other words. Those without a proper name often are.
    enough = Stance.CONCLUDED if names[0].islower() else Stance.NAMED
    if own is None:
        return Finding(False, doubtful=rival is None or rival.stance < enough)
    sentence = read(answer, synonyms).sentences[own.sentence]
    if rival is None or rival.stance == Stance.DISMISSED:
        is_chosen = own.stance > Stance.DISMISSED
        is_sure = own.stance >= enough or not (names[0].islower() or opens_with_a_bare_name(answer))
        return Finding(is_chosen, not (is_chosen and is_sure), sentence.span, sentence.start)
    is_chosen = (own.stance, -own.at) > (rival.stance, -rival.at)
    is_sure = (own.stance == Stance.CHOSEN) != (rival.stance == Stance.CHOSEN)
    return Finding(is_chosen, not is_sure, sentence.span, sentence.start)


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


def _find_requests(idea: Idea, answer: str) -> Iterator[Finding]:
    """Yield a finding for each question in the answer that asks what the examples ask.

    A question has few words that count, so those of all the examples are taken together.
    """
    if not any(example.endswith("?") for example in idea.examples):
        return
    asked = " ".join(filter(is_request, idea.examples))
    topic, passage = read(asked, idea.synonyms), read(answer, idea.synonyms)
    unwanted = read(" ".join(idea.counter_examples), idea.synonyms).by_stem.keys() - topic.by_stem
    for at, sentence in enumerate(passage.sentences):
        words = [word for word in passage.words if word.sentence == at]
        if words and is_request(sentence.text) and unwanted.isdisjoint(w.stem for w in words):
            shared = sum(word in topic or _is_akin(word, topic) for word in words)
            is_asked = shared >= _ON_TOPIC * len(words)
            yield Finding(is_asked, 2 * shared < len(words), sentence.span, sentence.start)


def _is_akin(word: Word, passage: Passage) -> bool:
    return any(relatives(word.stem).get(stem, 0) >= _AKIN for stem in passage.by_stem)


def _reverses(nearest: Sequence[Alignment]) -> bool:
    """Whether the closest match is a reversal, with no plain statement that is almost as close."""
    best = nearest[0]
    if not best.is_reversed or best.found < _NEARLY_ALL * best.total:
        return False
    least = best.found / best.total - 0.1
    return all(one.is_reversed or (one.found - one.conflict) / one.total < least for one in nearest)


def _negates_a_sentence(idea: Idea, answer: str) -> bool:
    """Whether the answer repeats a sentence of an example with a negation added or removed."""
    known = [one for text in idea.wordings for one in _polarities(text, idea.synonyms)]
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
