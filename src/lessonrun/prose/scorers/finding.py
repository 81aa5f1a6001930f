"""The interface that the three scorers share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from lessonrun.prose.reading.descriptions import statement_in
from lessonrun.prose.reading.lexicon import Synonyms

Marked = tuple[tuple[str, bool], ...]
"""Whole answers to a question, and whether an instructor found an idea in each."""


class ScorerUnavailable(Exception):
    """The scorer that the lesson names cannot be used. No other stands in for it."""


@dataclass(frozen=True)
class Idea:
    """A point to look for in an answer, given by a description or by examples of how to say it."""

    examples: tuple[str, ...]
    prompt: str = ""
    counter_examples: tuple[str, ...] = ()
    description: str = ""
    synonyms: Synonyms = ()
    marked: Marked = ()
    is_whole_answer: bool = True
    """False if an answer that has it may well say much else, as with a pitfall or a move."""
    earns: bool = True
    """False if it costs the learner to say it."""

    @property
    def wordings(self) -> tuple[str, ...]:
        """The examples or, if there are none, the description."""
        return self.examples or (self.statement or self.description,)

    @cached_property
    def statement(self) -> str:
        """What the description asks an answer to state, if it says."""
        return statement_in(self.description)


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
