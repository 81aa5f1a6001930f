"""The `code` kind."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from lessonrun.questions import probe
from lessonrun.questions.computed import Resolver
from lessonrun.questions.marks import Broken, Evidence, Mark, Observation, note, status_of
from lessonrun.questions.solutions import strip_solutions
from lessonrun.questions.spec import Spec
from lessonrun.questions.values import difference
from lessonrun.questions.written import require_text
from lessonrun.records.result import Feedback
from lessonrun.settings import ROUNDING, Settings, Text, Tolerance

Facet = Literal["title", "xlabel", "ylabel", "legend", "bars", "lines", "points"]


class Case(Settings):
    run: Text | None = None
    """Code whose value is judged. With nothing else, it must equal the solution's."""
    expect: Any = None
    raises: Text | None = None
    """The name of an exception class."""
    plot: dict[Facet, Any] = Field(default_factory=dict)
    """Each a value; `true` for anything but empty; or null for the same as the solution's."""
    test: Text | None = Field(default=None, alias="assert")
    """Statements that must not raise, or an expression that must be true."""
    tolerance: Tolerance | None = None
    hidden: bool = False
    weight: float = Field(default=1, gt=0)
    feedback: Text | None = None
    """Shown when the case fails, unless it is hidden."""
    solved: Observation | None = None
    """What the solution gives. `release` writes this."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        checks = self.model_fields_set & {"expect", "raises", "plot", "test"}
        if (self.run is None) == (self.test is None) or len(checks) > 1:
            raise ValueError("give `assert`, or `run` with at most one of expect, raises and plot.")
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
    def needs_solution(self) -> bool:
        stated = self.model_fields_set & {"expect", "raises", "test", "plot"}
        return not stated or None in self.plot.values()

    def request(self, timeout: float) -> dict[str, Any]:
        """All that the kernel is told."""
        source = self.source
        if self.test and len(body := ast.parse(source).body) == 1 and isinstance(body[0], ast.Expr):
            source = f"assert ({ast.unparse(body[0])})"
        return {"run": source, "plot": bool(self.plot), "timeout": timeout}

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
        written = not self.needs_solution
        expected = probe.encode(self.expect) if written else solved["value"]
        where = difference(got["value"], expected, tolerance, written=written)
        shown = repr(self.expect) if written else solved["shown"]
        if where is None or where == f"expected {shown}, got {got['shown']}":
            return where and f"Expected {shown}, got {got['shown']}."
        return f"{where[0].upper()}{where[1:]}.\nExpected:\n{shown}\nGot:\n{got['shown']}"

    def _facet(
        self, facet: Facet, got: Observation, solved: Observation, tolerance: Tolerance
    ) -> str | None:
        wanted, found = self.plot[facet], got["value"][facet]
        if wanted is True:
            return None if found else f"The plot has no {facet}."
        expected = solved["value"][facet] if wanted is None else probe.encode(wanted)
        where = difference(found, expected, tolerance, written=True)
        return where and f"The plot's {facet}: {where}."


class Code(Spec):
    """Code that the learner writes in a checkpoint cell, judged by cases."""

    default_field: ClassVar[str] = "code"
    can_be_part: ClassVar[bool] = False

    kind: Literal["code"]
    cell: Text
    """The checkpoint that holds the solution."""
    cases: tuple[Case, ...] = Field(min_length=1)
    tolerance: Tolerance = ROUNDING
    timeout: float = Field(default=10, gt=0)
    """Seconds for each case."""
    starter: str | None = None
    """The cell as the learner gets it. It is taken from the cell."""

    @model_validator(mode="before")
    @classmethod
    def _take_starter(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Mapping) and isinstance(info.context, Resolver):
            stripped = strip_solutions(info.context.cells.get(str(data.get("cell")), ""))
            if stripped.removed:
                return {"starter": stripped.source, **data}
        return data

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        yield self.cell

    def view(self) -> dict[str, Any]:
        return super().view() | {"cell": self.cell}

    def requests(self) -> list[dict[str, Any]]:
        return [case.request(self.timeout) for case in self.cases]

    def is_blank(self, value: Any) -> bool:
        is_untouched = isinstance(value, str) and _lines(value) == _lines(self.starter or "")
        return is_untouched or super().is_blank(value)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        if evidence.run_code is None:
            raise Broken("There is no kernel to run the code in.")
        code = require_text(value)
        solved = self._solved(evidence)
        observed = evidence.run_code(self, code)
        objections = [
            case.objection(got, wanted, self.tolerance)
            for case, got, wanted in zip(self.cases, observed.cases, solved, strict=True)
        ]
        failed = [(case, why) for case, why in zip(self.cases, objections, strict=True) if why]
        credit = 1 - sum(case.weight for case, _ in failed) / sum(
            case.weight for case in self.cases
        )
        remarks: list[Feedback] = [
            note("error", case.source, case.feedback, why)
            for case, why in failed
            if not case.hidden
        ]
        if hidden := sum(case.hidden for case, _ in failed):
            remarks.append(note("error", "Hidden cases", f"{hidden} did not pass."))
        if failed and observed.cell_error:
            remarks.insert(0, note("error", "Your cell failed", observed.cell_error))
        praise = note("success", "Correct", self.explanation or "Every case passes.")
        return Mark(status_of(not failed, credit), credit, tuple(remarks or [praise]), code)

    def _solved(self, evidence: Evidence) -> list[Observation]:
        """For each case, what the solution gives, where that is needed."""
        solved = [case.solved or {} for case in self.cases]
        if evidence.run_code and any(
            case.needs_solution and not case.solved for case in self.cases
        ):
            solved = list(evidence.run_code(self, None).cases)
        for case, found in zip(self.cases, solved, strict=True):
            if case.needs_solution and "value" not in found:
                raise Broken("The lesson's own solution gives no value for one of its cases.")
        return solved


def _lines(source: str) -> list[str]:
    """The code, without comments or blank lines."""
    return [line.rstrip() for line in source.splitlines() if line.strip()[:1] not in ("", "#")]
