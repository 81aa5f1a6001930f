"""One case of a code question: what the kernel is asked to run, and what must come of it."""

import ast
import builtins
import re
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessonrun.probe.values import describe
from lessonrun.questions.kinds.code.compare import difference
from lessonrun.questions.marks import Observation
from lessonrun.settings import Settings, Text, Tolerance

Facet = Literal["title", "xlabel", "ylabel", "legend", "bars", "lines", "points"]

_CHECKS = {"expect", "raises", "prints", "plot", "test"}
_ASSERTION = "AssertionError: "
_TELLS_LITTLE = re.compile(r"None|True|False|-?[\d.]{1,12}|no result within [\d.]{1,6} s")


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
    tolerance: Tolerance | None = None
    hidden: bool = False
    weight: float = Field(default=1, ge=0)
    keep: bool = False
    """The names that it defines stay for later cases and cells, as a cell's do."""
    feedback: Text | None = None
    """Shown when the case fails, unless it is hidden."""
    solved: Observation | None = None
    """What the solution gives. `release` writes this."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if (self.run is None) == (self.test is None) or len(self.model_fields_set & _CHECKS) > 1:
            raise ValueError(
                "give `assert`, or `run` with at most one of expect, raises, prints and plot."
            )
        try:
            if not ast.parse(self.source).body:
                raise ValueError("the case has no code.")
        except SyntaxError as error:
            raise ValueError(f"{self.source!r} is not Python: {error.msg}.") from None
        return self

    @property
    def source(self) -> str:
        return (self.run or self.test or "").strip()

    @property
    def check(self) -> str | None:
        return next(iter(self.model_fields_set & _CHECKS), None)

    @property
    def needs_solution(self) -> bool:
        if self.check == "prints":
            return self.prints is None
        return self.check is None or None in self.plot.values()

    def request(self, timeout: float) -> dict[str, Any]:
        """All that the kernel is told."""
        source = self.source
        if self.test and len(body := ast.parse(source).body) == 1 and isinstance(body[0], ast.Expr):
            source = f"assert ({ast.unparse(body[0])})"
        check = self.check if self.check in ("plot", "prints", "test") else "value"
        return {"run": source, "check": check, "keep": self.keep, "timeout": timeout}

    def objection(self, got: Observation, solved: Observation, tolerance: Tolerance) -> str | None:
        if self.raises:
            caught = self.raises in got.get("raised", ())
            return None if caught else f"Expected {self.raises}, got {got['shown']}."
        if "raised" in got:
            return f"It gave {got['shown']}."
        tolerance = self.tolerance or tolerance
        if self.plot:
            return next(
                filter(None, (self._facet(f, got, solved, tolerance) for f in self.plot)), None
            )
        if self.test:
            return None
        shown = self._expected(solved)
        if self.check == "prints":
            same = _lines(got["value"]) == _lines(solved["value"] if self.needs_solution else shown)
            return None if same else f"Expected:\n{shown.rstrip()}\nGot:\n{got['shown']}"
        written = not self.needs_solution
        expected = describe(self.expect) if written else solved["value"]
        where = difference(got["value"], expected, tolerance, written=written)
        if where is None or where == f"expected {shown}, got {got['shown']}":
            return where and f"Expected {shown}, got {got['shown']}."
        return f"{where[0].upper()}{where[1:]}.\nExpected:\n{shown}\nGot:\n{got['shown']}"

    def discreet_objection(self, got: Observation, solved: Observation, secrets: str) -> str:
        """Says what went wrong, with at most one short number of the tested code's choosing."""
        shown = got["shown"]
        is_secret = shown.lstrip("-").removesuffix(".0") in re.findall(r"[\d.]+", secrets)
        is_authors = shown.startswith(_ASSERTION) and shown.removeprefix(_ASSERTION) in self.source
        if is_authors or (_TELLS_LITTLE.fullmatch(shown) and not is_secret):
            gave = shown
        elif "raised" in got:
            gave = error_class(got["raised"])
        else:
            gave = "a plot that differs" if self.plot else "something else"
        if self.plot or self.test:
            return f"It gave {gave}."
        return f"Expected {self.raises or self._expected(solved)}, got {gave}."

    def _expected(self, solved: Observation) -> str:
        if self.needs_solution:
            return str(solved["shown"])
        return repr(self.expect) if self.prints is None else self.prints

    def _facet(
        self, facet: Facet, got: Observation, solved: Observation, tolerance: Tolerance
    ) -> str | None:
        wanted, found = self.plot[facet], got["value"][facet]
        if wanted is True:
            return None if found else f"The plot has no {facet}."
        expected = solved["value"][facet] if wanted is None else describe(wanted)
        where = difference(found, expected, tolerance, written=True)
        return where and f"The plot's {facet}: {where}."


def error_class(names: list[str]) -> str:
    """The first of these that is one of Python's own exceptions."""
    known = (name for name in names if name.endswith("Error") and hasattr(builtins, name))
    return next(known, "an error" if names else "no result")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip("\n").splitlines()]
