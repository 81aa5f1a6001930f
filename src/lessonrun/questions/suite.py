"""How a kind whose answers are executed says what to run, and gets what came of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

from lessonrun.records.observation import Observation, Request

CELL_ABOVE_FAILED = "A cell above yours failed"
"""The title of a remark on `Observed.earlier_error`."""


@dataclass(frozen=True)
class Observed:
    """What a question's cases gave for one answer."""

    cases: Sequence[Observation]
    solution: Sequence[Observation] = ()
    """What they gave for the lesson's solution. A learner's copy has this sealed in instead."""
    cell_error: str | None = None
    """The error with which the answer's own cell ended."""
    earlier_error: str | None = None
    """The last error of another of the learner's cells before the cases."""
    leftovers: tuple[str, ...] = ()
    """Names that the learner's kernel still has, but that their cells no longer define."""
    secrets: str = ""
    """Hidden cases that the code has seen, and could repeat to its author through the feedback."""


@dataclass(frozen=True)
class Flaw:
    """Something wrong with a question, which running its solution has shown."""

    text: str
    effect: Literal["broken", "review", "warning"]
    """What becomes of an answer that does not pass. A warning is for the author alone."""


class CaseSuite(Protocol):
    """The cases of one question."""

    @property
    def requests(self) -> tuple[Request, ...]:
        """What the kernel is asked to run."""

    @property
    def sources(self) -> tuple[str, ...]:
        """The code of the cases, as the author wrote it."""

    @property
    def hidden(self) -> tuple[str, ...]:
        """The code of the cases that learners must not see."""

    @property
    def needs_solution(self) -> bool:
        """Whether any case expects what the solution gives."""

    def visible(self) -> Self:
        """The same suite without its hidden cases."""

    def failures(self, observed: Observed) -> list[str]:
        """Each failed case in full, hidden or not, for the instructor."""

    def credit_in_copy(self, observed: Observed, copy: Any) -> tuple[float, float]:
        """The least and the most credit that the suite in a learner's copy would give.

        They differ if the lesson has since changed some of its cases. With None for the copy, the
        visible cases are taken.
        """

    def flaws(self, runs: Sequence[Sequence[Observation]], error: str | None) -> Iterator[Flaw]:
        """What some runs of the solution show. `error` is that of a cell above the cases."""

    def released(
        self, settings: Mapping[str, Any], solution: Sequence[Observation]
    ) -> dict[str, Any]:
        """The question's settings for a learner's copy, given what the visible cases gave."""
