"""Carry an answer over to a question whose options, rows or other labels have been respelt."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from rapidfuzz.distance import OSA

from lessonrun.plain import label_key
from lessonrun.questions.spec import Spec

_NOT_LABELS = ("kind", "prompt", "title", "description", "field", "opening", "cell", "offer")
_ALIKE = 0.7
_SHORTEST_WORD = 3
"""In a shorter word, one letter is the meaning: `x` and `y`, or plan `A` and plan `B`."""
_NOT_SPELLING = re.compile(r"[^\w\s.,;:'\"?*`$-]|[.,]?\d+|(?<!\w)-")


def labels_of(spec: Spec) -> tuple[str, ...]:
    """The texts in a question's form that an answer may repeat."""
    return tuple(dict.fromkeys(texts_in(spec.view(), _NOT_LABELS)))


def texts_in(value: Any, leaving_out: Collection[str] = ()) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from texts_in([v for key, v in value.items() if key not in leaving_out], leaving_out)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item, leaving_out)


class Respelling:
    """Pairs each label that has gone with the new one that is most like it, if any is like it."""

    def __init__(self, before: Collection[str], now: Collection[str]) -> None:
        self.gone = {label for label in before if label not in now}
        self._added = added = {label for label in now if label not in before}
        self._pairs: dict[str, str] = {}
        scored = ((_likeness(old, new), old, new) for old in self.gone for new in added)
        for likeness, old, new in sorted(scored, reverse=True):
            if likeness and old not in self._pairs and new not in self._pairs.values():
                self._pairs[old] = new

    @property
    def is_only_spelling(self) -> bool:
        """Whether every label that has gone or come is one with a slip corrected."""
        is_paired = len(self.gone) == len(self._added) == len(self._pairs)
        return is_paired and not self.guesses([*self.gone])

    def apply(self, value: Any) -> Any:
        """The answer, or part of one, in the new spellings."""
        if isinstance(value, Mapping):
            return {key: self.apply(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.apply(item) for item in value]
        return self._pairs.get(value, value) if isinstance(value, str) else value

    def guesses(self, answer: Any) -> dict[str, str]:
        """The pairs in an answer whose change may be one of meaning, as `hyper` to `hypo` is."""
        used = {old: self._pairs[old] for old in texts_in(answer) if old in self._pairs}
        return {old: new for old, new in used.items() if not _is_slip(old, new)}


def _likeness(old: str, new: str) -> float:
    """From 0 to 1. Labels with other figures or signs are not alike at all."""
    old, new = label_key(old), label_key(new)
    if _NOT_SPELLING.findall(old) != _NOT_SPELLING.findall(new):
        return 0
    likeness = OSA.normalized_similarity(old, new)
    return likeness if likeness >= _ALIKE or _is_slip(old, new) else 0


def _is_slip(old: str, new: str) -> bool:
    """Whether no word differs by more than one letter, or by two that have changed places."""
    before, now = (re.findall(r"\w+", label_key(text)) for text in (old, new))
    return (bool(before) and "".join(before) == "".join(now)) or (
        len(before) == len(now) > 0
        and all(
            one == other
            or (
                OSA.distance(one, other) == 1
                and min(len(one), len(other)) >= _SHORTEST_WORD
                and one != f"a{other}"
                and other != f"a{one}"
            )
            for one, other in zip(before, now, strict=True)
        )
    )
