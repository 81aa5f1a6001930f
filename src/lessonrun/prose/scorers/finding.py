"""The interface that the three scorers share."""

from dataclasses import dataclass
from typing import Protocol

from lessonrun.prose.reading.lexicon import Synonyms


class ScorerUnavailable(Exception):
    """The scorer that the lesson names cannot be used. No other stands in for it."""


@dataclass(frozen=True)
class Idea:
    """A point to look for in an answer, given by examples of how to say it."""

    examples: tuple[str, ...]
    prompt: str = ""
    counter_examples: tuple[str, ...] = ()
    description: str = ""
    synonyms: Synonyms = ()
    marked: tuple[tuple[str, bool], ...] = ()
    """Whole answers to the same question, and whether an instructor found the idea in each."""


@dataclass(frozen=True)
class Finding:
    """Whether an answer says an idea. `found` is the best guess, also when it is `doubtful`."""

    found: bool
    doubtful: bool = False
    span: tuple[int, int] | None = None
    """Where in the answer the evidence is."""
    position: float = 0
    """Where the match lies in the answer, for ordering findings more finely than `span` can."""


class Scorer(Protocol):
    """Decides whether an answer expresses an idea."""

    def find(self, idea: Idea, answer: str) -> Finding: ...
