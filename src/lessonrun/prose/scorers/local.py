"""What the two local scorers share: a fitted verdict, corrected by an instructor's marks."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from lessonrun.prose.reading.passage import read
from lessonrun.prose.scorers.finding import Finding, Idea
from lessonrun.prose.scorers.logistic import Features, fitted

if TYPE_CHECKING:
    from lessonrun.prose.scorers.marked import MarkedAnswers

MARKS = (1, 4, 8, 16)
"""A model is fitted for each of these numbers of marks, and serves until the next."""
UPHELD = 1.5
"""The logit that a sure verdict must keep, once marks are weighed in, to stay sure."""


@dataclass(frozen=True)
class Weighed:
    """A scorer's view of an answer, before it learns from any marks."""

    logit: float
    is_sure: bool
    span: tuple[int, int] | None = None
    position: float = 0
    is_shaky: bool = False
    """Something that the model does not weigh puts its verdict in doubt."""


class LocalScorer(ABC):
    name: str

    @abstractmethod
    def weigh(self, idea: Idea, answer: str) -> Weighed: ...

    def describe(self, answer: str, idea: Idea) -> dict[str, float]:
        """Turn an answer into a unit vector, for comparing it with other answers."""
        from lessonrun.prose.scorers.marked import wording

        return wording(read(answer, idea.synonyms))

    def find(self, idea: Idea, answer: str) -> Finding:
        own = self.weigh(replace(idea, marked=()), answer)
        found, doubtful = own.logit > 0, not own.is_sure
        if idea.marked:
            taught = fitted(self.model_with_marks(len(idea.marked)))
            logit = taught.logit(self.marked_features(idea, answer, own.logit))
            # Marks may unsettle any verdict, but settle only those that they bear out strongly.
            is_upheld = not doubtful and (logit > 0) == found and abs(logit) >= UPHELD
            found, doubtful = logit > 0, taught.is_doubtful(logit) and not is_upheld
        span = own.span or ((0, len(answer)) if found else None)
        return Finding(
            found, doubtful or (own.is_shaky and found == (own.logit > 0)), span, own.position
        )

    def model_with_marks(self, count: int) -> str:
        return f"{self.name}, marks: {max(least for least in MARKS if least <= count)}"

    def marked_features(self, idea: Idea, answer: str, logit: float) -> Features:
        """Return features that compare the answer with those that an instructor has marked."""
        return _learn_from_marked(self, idea).features(self.describe(answer, idea), logit)


@lru_cache(maxsize=64)
def _learn_from_marked(scorer: LocalScorer, idea: Idea) -> "MarkedAnswers":
    from lessonrun.prose.scorers.marked import MarkedAnswers

    unaided = replace(idea, marked=())
    return MarkedAnswers(
        [scorer.describe(answer, idea) for answer, _ in idea.marked],
        [scorer.weigh(unaided, answer).logit for answer, _ in idea.marked],
        [found for _, found in idea.marked],
    )
