"""Tell what a sentence does: whether it asks, refuses, or only entertains a thought."""

import re
from typing import Literal

from lessonrun.plain import plain
from lessonrun.prose.reading.passage import split_sentences

_ASKS = r"(?:'?s|(?: \w+){0,2} (?:do|does|is|are|would|will|can)(?: you| u| your| we| i))\b"
_REQUEST = re.compile(
    rf"\?\W*$|(?:^|[,:;] |\b(?:so|and|but|first) )(?:what|wh?ich|who|where|why|how){_ASKS}"
    r"|^what(?: \w+)? (?:is|are|matters)\b|(?:^|\bplease )(?:describe|explain|share)\b"
    r"|\b(?:tell|walk|talk to|talk|paint|show) (?:me|us) (?:through|about|what|how|your|more|a)\b"
    r"|\b(?:help (?:me|us)|let (?:me|us)|(?:i|we)(?:'d| would)? (?:like|love|want) to|help to) "
    r"(?:know|hear|understand|learn)\b|\bi(?:'m| am) (?:curious|wondering)\b|\bi wonder\b"
)
_CLAUSE = re.compile(
    r"(?:(?![,;:] | [-–—] | but | unless | if | when | because | and (?:i|we|you)\b).)+|.", re.I
)
_REFUSAL = re.compile(
    r"(?:\b(?:i|we)(?:'m|'re|'ll|'d| am| are| \w+ly| just)* |^\W*)"
    r"(?:(?:ca|wo|do|are|could|would|sha)n'?t|cannot|(?:\w+ )?(?:not|never)|refuse|have no)\b"
    r"(?! (?:only|just|mind|wait)\b)"
    r"|^\W*(?:but )?(?:no|rather than|instead of|there(?:'s| is| will be) no)\b ?\w"
    r"|(?:n't|\bnot) (?:something|an option|possible|on the table|on offer|going to happen|what)"
    r"|\bwhy (?:would|should) (?:i|we)\b|\b(?:out of the question|off the table|impossible)\b"
)
_ENTERTAINED = re.compile(
    r"\b(?:(?:might|may|could|people|some|many|often|commonly|i used to)(?: \w+)? "
    r"(?:expect|think|thought|believe|assume|guess|imagine|say|claim|seem)\w*"
    r"|myth|misconception|tempting|suppose|if|unless|would)\b|(?:\bnot|n't) because\b"
)
_FLAT_NO = re.compile(r"\b(?:answer is no|no way|no chance|forget it|not a chance)\W*$|\? no\W*$")


def is_request(sentence: str) -> bool:
    """Whether it asks the listener to say something, with or without a question mark."""
    return bool(_REQUEST.search(plain(sentence).lower()))


def is_only_entertained(sentence: str) -> bool:
    """Whether it may be giving a view or a reason that the writer does not hold."""
    return bool(_ENTERTAINED.search(plain(sentence).lower()))


def who_acts(sentence: str) -> Literal["speaker", "listener"] | None:
    """Say whom the sentence names first, if either."""
    first = re.search(r"\b(?:(i|we)|you)\b", sentence.lower())
    return first and ("speaker" if first[1] else "listener")


def without_refusals(text: str) -> str:
    """Blank out what the speaker declines to do. Positions are unchanged."""
    for sentence in split_sentences(text):
        is_all_refused = _FLAT_NO.search(plain(sentence.text).lower())
        for clause in _CLAUSE.finditer(text, *sentence.span):
            if is_all_refused or _REFUSAL.search(plain(clause[0]).lower()):
                text = text[: clause.start()] + " " * len(clause[0]) + text[clause.end() :]
    return text
