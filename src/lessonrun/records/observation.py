"""What a kernel is asked about a learner's code, and what it answers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import Field

from lessonrun.records.formats import Document

Outcome = Literal["value", "raised", "timeout", "crashed", "interrupted", "not-run"]


@dataclass(frozen=True)
class Request:
    """A case, as the kernel gets it. It does not say what is expected."""

    run: str
    check: Literal["value", "prints", "plot", "test"]
    keep: bool
    timeout: float
    input: tuple[str, ...] | None = None
    """The lines that `input()` gets."""
    is_program: bool = False
    """`run` is the answer cell itself, once `with_program` has put that in."""


def with_program(requests: Iterable[Request], cell: str) -> tuple[Request, ...]:
    return tuple(replace(one, run=cell) if one.is_program else one for one in requests)


def input_for_cell(requests: Iterable[Request]) -> tuple[str, ...] | None:
    """What an answer cell that asks for input is given as a cell, where nobody is there to type."""
    return next((one.input for one in requests if one.is_program), None)


class Observation(Document):
    """What a case gave."""

    shown: str
    """The value, the error, or why there is neither, for a person to read."""
    value: Any = None
    """As `probe.values` describes it."""
    raised: tuple[str, ...] = ()
    """The names of the exception's class and of its bases."""
    outcome: Outcome = Field(
        default_factory=lambda data: "raised" if data.get("raised") else "value"
    )
    printed: str = ""
    """What it printed, if it then gave None."""
    lines: tuple[str, ...] = ()
    """The lines of the notebook's own code in which it failed or was stopped, innermost last."""

    @property
    def finished(self) -> bool:
        return self.outcome in ("value", "raised")
