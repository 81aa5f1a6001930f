"""Detect keyword lists, pastes and repeats of the question, before any scorer sees the answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import fuzz

from lessonrun.numbers.units import SCALES
from lessonrun.prose.reading import english
from lessonrun.prose.reading.passage import Passage, Word, read

KEYWORDS = "This reads as a list of keywords. Say in sentences how they relate."
ECHO = "This repeats the question. Answer it in your own words."

_LIST = 4
"""The fewest words that can be refused as a list."""
_LIST_IN_SENTENCE = 8
_PASTE = 90
_FEWEST_PASTED_WORDS = 4


@dataclass(frozen=True)
class Screened:
    """An answer after `screen` has checked it."""

    text: str
    """The answer, with the sentences that do not count blanked out. Positions are unchanged."""
    reason: str | None = None
    """Why some sentence does not count."""
    suspect: bool = False
    """It may be a list or merely terse, so a person should look."""


def screen(answer: str, prompt: str, examples: Sequence[str]) -> Screened:
    """Blank out the sentences of an answer that only list keywords or repeat the prompt."""
    passage = read(answer)
    example_passages = [read(example) for example in examples]
    if _is_list(passage.words, example_passages):
        return Screened(" " * len(answer), KEYWORDS, suspect=len(passage.words) < _LIST_IN_SENTENCE)
    text, reason = answer, None
    for index, sentence in enumerate(passage.sentences):
        words = [word for word in passage.words if word.sentence == index]
        if _echoes(words, read(prompt), example_passages):
            reason = ECHO
        elif any(
            len(run) >= _LIST_IN_SENTENCE and _is_list(run, example_passages)
            for run in _split_at_ties(words)
        ):
            reason = KEYWORDS
        else:
            continue
        start, end = sentence.span
        text = text[:start] + " " * (end - start) + text[end:]
    return Screened(text, reason, _is_suspect(passage.words, example_passages))


def is_paste(text: str, other: str) -> bool:
    """Whether `text` is `other` again, give or take a few words."""
    mine, theirs = (_stems(read(one).words) for one in (text, other))
    if min(len(read(one).words) for one in (text, other)) < _FEWEST_PASTED_WORDS:
        return False
    contains = min(len(mine), len(theirs)) > 0.7 * max(len(mine), len(theirs))
    return (fuzz.partial_ratio if contains else fuzz.ratio)(mine, theirs) >= _PASTE


def _stems(words: Sequence[Word]) -> str:
    return " ".join(word.stem for word in words)


def _is_tied_to_previous(word: Word) -> bool:
    """Whether something ties the word to the one before, as `is`, `of` or `because` do."""
    return any(token in english.STRUCTURE for token in word.gap)


def _share_from_examples(words: Sequence[Word], example_passages: Sequence[Passage]) -> float:
    """Return the share of the words that also occur in an example."""
    return sum(any(w.stem in one.by_stem for one in example_passages) for w in words) / len(words)


def _is_suspect(words: Sequence[Word], example_passages: Sequence[Passage]) -> bool:
    """Whether the words may be a list, though too few or too varied to refuse as one."""
    if len(words) < 2 or _is_like_bare_example(words, example_passages):
        return False
    if any(map(_is_tied_to_previous, words)):
        return len(words) > 2 and _is_padded(words, example_passages)
    return len(words) > _LIST or _share_from_examples(words, example_passages) > 0.7


def _is_padded(words: Sequence[Word], example_passages: Sequence[Passage]) -> bool:
    """Whether these are the examples' words, strung together with filler that no example has."""
    known = {(a.stem, b.stem) for one in example_passages for a, b in pairwise(one.words)}
    padded = [b.gap and (a.stem, b.stem) not in known for a, b in pairwise(words)]
    has_gaps = sum(bool(word.gap) for word in words[1:]) >= 0.85 * len(padded)
    return (
        has_gaps
        and sum(map(bool, padded)) >= 0.5 * len(padded)
        and _share_from_examples(words, example_passages) >= 0.9
    )


def _split_at_ties(words: Sequence[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if _is_tied_to_previous(word):
            yield run
            run = []
        run.append(word)
    yield run


def _is_list(words: Sequence[Word], example_passages: Sequence[Passage]) -> bool:
    terms = [word for word in words if not word.stem[0].isdigit() and word.text not in SCALES]
    if len(terms) < _LIST or _is_like_bare_example(words, example_passages):
        return False
    gaps = [
        word.gap or (("\n",) if word.sentence != before.sentence else ())
        for before, word in pairwise(words)
        if not word.stem[0].isdigit()
    ]
    commonest, times = Counter(gaps).most_common(1)[0]
    if commonest and times >= max(_LIST - 1, 0.75 * len(gaps)):
        return True  # One filler again and again, whatever it is.
    if any(map(_is_tied_to_previous, words[1:])):
        return len(terms) >= _LIST_IN_SENTENCE and _is_padded(words, example_passages)
    if len(terms) > _LIST + 1 and (
        not any(w.gap for w in words) or sum("," in w.gap for w in words) > _LIST
    ):
        return True
    # Figures and phrases make notes, such as "night recall 0.39, cyclists 0.66"; bare terms do not.
    breaks = sum(map(bool, gaps)) + len(words) - len(terms)
    joined = sum("and" in gap or "," in gap or "\n" in gap for gap in gaps)
    is_bare = (
        all(english.NEGATORS.issuperset(gap) for gap in gaps)
        and _share_from_examples(words, example_passages) >= 0.8
    )
    return (
        is_bare
        or joined >= 0.7 * len(gaps)
        or (len(terms) > _LIST + 1 and len(terms) >= 6 * (breaks + 1))
    )


def _is_like_bare_example(words: Sequence[Word], example_passages: Sequence[Passage]) -> bool:
    """Whether one of the examples is just as bare a list: `red, green, blue and violet`."""
    stems = {word.stem for word in words}
    return any(
        not any(map(_is_tied_to_previous, example.words[1:]))
        and len(stems & example.by_stem.keys()) >= 0.7 * len(stems)
        and _is_enumeration(example.words) == _is_enumeration(words)
        and (_is_enumeration(words) or fuzz.ratio(_stems(example.words), _stems(words)) >= 75)
        for example in example_passages
    )


def _is_enumeration(words: Sequence[Word]) -> bool:
    return sum(bool({"and", ","} & set(word.gap)) for word in words[1:]) > 0.6 * (len(words) - 1)


def _echoes(words: Sequence[Word], prompt: Passage, example_passages: Sequence[Passage]) -> bool:
    """Whether a sentence is one of the prompt's, and not also one of the instructor's answers."""
    said = _stems(words)
    if not words or any(word.stem not in prompt.by_stem for word in words[1:-1]):
        return False
    asked = [
        _stems([word for word in prompt.words if word.sentence == index])
        for index in range(len(prompt.sentences))
    ]
    return any(
        fuzz.ratio(said, one) >= _PASTE for one in (*asked, _stems(prompt.words))
    ) and not any(fuzz.ratio(said, _stems(example.words)) >= _PASTE for example in example_passages)
