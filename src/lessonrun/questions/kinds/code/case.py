"""One case of a code question: what the kernel is asked to run, and what must come of it."""

import ast
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessonrun import syntax
from lessonrun.records.observation import Observation, Request
from lessonrun.settings import Settings, Text, Texts, Tolerance

Facet = Literal["title", "xlabel", "ylabel", "legend", "bars", "lines", "points"]

_CHECKS = {"expect", "raises", "prints", "plot", "test"}


class Case(Settings):
    run: Text | None = None
    """Code whose value is judged. With nothing else, it must equal the solution's."""
    expect: Any = None
    raises: Text | None = None
    """The name of an exception class."""
    prints: Text | None = None
    """What it prints, and then its value as Python shows it; or null for the solution's."""
    plot: dict[Facet, Any] = Field(default_factory=dict)
    """Each a value; `true` for anything but empty; or null for the same as the solution's."""
    test: Text | None = Field(default=None, alias="assert")
    """Statements that must not raise, or an expression that must be true."""
    input: Texts | None = None
    """The lines that `input()` gets. With no `run` or `assert`, the case runs the answer cell."""
    out_of: float | None = Field(default=None, gt=0)
    """If an `assert` ends with a number, that is its mark, out of this."""
    tolerance: Tolerance | None = None
    hidden: bool = False
    weight: float = Field(default=1, ge=0)
    keep: bool = False
    """What it defines and changes stays for later cases and cells, as with a cell."""
    feedback: Text | None = None
    """Shown when the case fails, unless it is hidden."""
    solved: Observation | None = None
    """What the solution gives. `release` writes this."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        has_code = (self.run is None) != (self.test is None) or self.is_program
        if not has_code or len(self.model_fields_set & _CHECKS) > 1:
            raise ValueError(
                "give `assert`, or `run` with at most one of expect, raises, prints and plot."
            )
        if self.out_of and not self.test:
            raise ValueError("out_of goes with `assert`, whose last line gives the mark.")
        try:
            if not (self.is_program or syntax.parse(self.source).body):
                raise ValueError("the case has no code.")
        except SyntaxError as error:
            raise ValueError(f"{self.source!r} is not Python: {error.msg}.") from None
        return self

    @property
    def source(self) -> str:
        return (self.run or self.test or "").strip()

    @property
    def is_program(self) -> bool:
        return self.input is not None and self.run is None and self.test is None

    @property
    def title(self) -> str:
        """What the feedback calls it."""
        typed = "" if self.input is None else f"with the input {', '.join(self.input) or '(none)'}"
        return (
            f"Your cell, {typed}"
            if self.is_program
            else ", ".join(filter(None, [self.source, typed]))
        )

    @property
    def check(self) -> str | None:
        return next(iter(self.model_fields_set & _CHECKS), "prints" if self.is_program else None)

    @property
    def needs_solution(self) -> bool:
        if self.check == "prints":
            return self.prints is None
        return self.check is None or None in self.plot.values()

    def request(self, timeout: float) -> Request:
        source = self.source
        check: Any = self.check if self.check in ("plot", "prints") else "value"
        if self.test and not self.out_of:
            source, check = _as_assertion(source), "test"
        return Request(source, check, self.keep, timeout, self.input, self.is_program)

    def asks_the_same(self, other: Self) -> bool:
        """Whether the two run the same code and want the same of it, the solution's value aside."""
        asked = ("title", "check", "expect", "raises", "prints", "plot", "out_of", "tolerance")
        return all(repr(getattr(self, name)) == repr(getattr(other, name)) for name in asked)


@lru_cache(maxsize=1024)
def _as_assertion(source: str) -> str:
    """Statements stay as they are, and a lone expression must be true."""
    match syntax.parse(source).body:
        case [ast.Expr(value=condition)]:
            return f"assert ({ast.unparse(condition)})"
    return source
