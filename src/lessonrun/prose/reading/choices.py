"""Tell the option that an answer chooses from those that it only mentions."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from lessonrun.prose.reading.lexicon import Synonyms, is_known, slips
from lessonrun.prose.reading.passage import Passage, Word, read

_CHOOSES = re.compile(
    r"\b(?:(?:cho+s|pick|select|recommend|suggest|propos|prefer|favou?r|offer|target|pitch|opt"
    r"|focus|vot|settl|back)(?:e|ed|ing|ting)?|(?:go|going|went) (?:for|with)|'d say|would say"
    r"|(?:answer|choice|pick|option|recommendation|winner|fit|it) (?::|is|'s|would be|has to be))"
    r"(?: (?:for|on|to|with|the|them|\w+(?= the )))*(?: \w+)?$"
)
_IS_CHOSEN = re.compile(
    r"(?:\w+ )?(?:(?:is|are|'s|would be|seems|looks) (?:\w+ly |still )?(?:the |my |our |a )?"
    r"(?:(?:best|better|right|obvious|ideal)(?: (?:choice|fit|option|one|bet|match)|$| [,;])"
    r"|choice|pick|answer|one\b|winner)|wins\b|it is$|instead$)"
)
_DISMISSES = re.compile(
    r"\b(?:unlike|over|above|beats?|beating|ahead of|against|versus|vs|compared (?:to|with)"
    r"|despite|except|skip|reject|forget|rule out)(?: the)?$"
)
_ASIDE = re.compile(r"\b(?:since|because|although|though|while|whereas|if|unless)\b[^,;]*$")
_TEMPTED = re.compile(r"\b(?:tempt\w+|at first|initially|could|might|some would)\b[^,;]*$")
_CONCLUDES = re.compile(r"\b(?:but|however|so|therefore|hence|overall|instead)\b[^;]*$")
_BARE_OPENING = re.compile(r"(?:(?:the|definitely|probably|clearly|i think|\w+ :) ?)*")
_BARE_END = re.compile(r"(?:(?:region|market|one|segment) ?)?(?:$|[,;:(-]|since\b|because\b|as\b)")


class Stance(IntEnum):
    """How strongly a mention chooses its option."""

    DISMISSED = 0
    ASIDE = 1
    NAMED = 2
    CONCLUDED = 3
    CHOSEN = 4


class Mention(NamedTuple):
    stance: Stance
    sentence: int
    at: int


def strongest_mention(names: Sequence[str], answer: str, synonyms: Synonyms) -> Mention | None:
    """Return the first mention of these names among those that do most to choose them."""
    passage = read(answer, synonyms)
    ends: dict[int, int] = {}
    for name in names:
        for start, end in _occurrences(read(name, synonyms).words, passage.words):
            ends[start] = max(end, ends.get(start, 0))
    found = (
        Mention(_stance(passage, start, end), passage.words[start].sentence, start)
        for start, end in sorted(ends.items())
    )
    return max(found, key=lambda mention: mention.stance, default=None)


def opens_with_a_bare_name(answer: str) -> bool:
    """Whether it begins as `Europe, since…` does."""
    return bool(re.match(r"\s*(?!Yes|No)(?:The )?[A-Z][\w-]+,? (?:since|because)\b", answer))


def _occurrences(name: Sequence[Word], words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    for start in range(len(words) - len(name) + 1):
        if all(map(_is_same, name, words[start:])):
            yield start, start + len(name)


def _is_same(wanted: Word, word: Word) -> bool:
    is_slip = not is_known(word.stem) and bool(slips(wanted.stem, [word.stem]))
    return wanted.stem == word.stem or is_slip or bool(wanted.senses & word.senses)


def _stance(passage: Passage, start: int, end: int) -> Stance:
    word = passage.words[start]
    own = [at for at, other in enumerate(passage.words) if other.sentence == word.sentence]
    before = " ".join([*_tokens(passage.words[own[0] : start]), *word.gap])
    after = " ".join(_tokens(passage.words[end : own[-1] + 1]))
    if not after:  # Function words belong to the word after them, and `Oslo does.` has none.
        text = passage.sentences[word.sentence].text.lower()
        _, name, tail = text.rpartition(passage.words[end - 1].text)
        after = " ".join(re.findall(r"[a-z']+", tail)) if name else ""
    if word.negation or word.after_than or _DISMISSES.search(before):
        return Stance.DISMISSED
    if _TEMPTED.search(before):
        return Stance.ASIDE
    if _CHOOSES.search(before) or _IS_CHOSEN.match(after):
        return Stance.CHOSEN
    stands_alone = _BARE_OPENING.fullmatch(before) or re.search(r"\b(?:so|therefore) ?,?$", before)
    if stands_alone and _BARE_END.match(after):
        is_at_an_end = word.sentence == 0 or not after
        return Stance.CHOSEN if is_at_an_end else Stance.NAMED
    if _ASIDE.search(before):
        return Stance.ASIDE
    return Stance.CONCLUDED if _CONCLUDES.search(before) else Stance.NAMED


def _tokens(words: Sequence[Word]) -> list[str]:
    return [token for word in words for token in (*word.gap, word.text)]
