"""The settings of a `code` question, and the verdict and feedback on an answer to one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.kinds.code.case import Case
from lessonrun.questions.kinds.code.objections import error_class
from lessonrun.questions.kinds.code.suite import Failure, Suite
from lessonrun.questions.marks import Broken, Evidence, Mark, join, note, require_text, status_of
from lessonrun.questions.suite import CELL_ABOVE_FAILED, Observed
from lessonrun.records.result import Feedback
from lessonrun.settings import Text, Tolerance

_CELL_FILE = re.compile(r"\((?:\d+\.py|<cell>), (?=line \d+\)$)")
_FOR_A_PERSON = "It could not be compared with what is expected, so your instructor will look."


class Code(CellAnswer):
    """Code that the learner writes in a checkpoint cell, judged by cases."""

    kind: Literal["code"]
    cell: Text
    """The checkpoint that holds the solution."""
    cases: tuple[Case, ...] = Field(min_length=1)
    all_or_nothing: bool = False
    """Give no points unless every case passes."""
    tolerance: Tolerance | None = None
    """How far a number may be from the one expected. By default, rounding error."""
    timeout: float = Field(default=10.0, gt=0)
    """Seconds for each case."""
    run_untouched: bool = False
    """Run the cases even if the cell is as it came, since they test other cells too."""

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if not (self.provisional or any(case.weight for case in self.cases)):
            raise ValueError("cases: at least one must have weight.")
        return self

    @property
    def case_suite(self) -> Suite:
        return Suite(self.cases, self.tolerance, self.timeout, self.all_or_nothing)

    def view(self) -> dict[str, Any]:
        return super().view() | {"cell": self.cell}

    def without_hidden_cases(self) -> Self:
        suite = self.case_suite
        shown = {"cases": suite.visible().cases, "provisional": bool(suite.hidden)}
        return self.model_copy(update=shown)

    @property
    def runs_untouched(self) -> bool:
        return self.run_untouched or self.uses_files

    @property
    def tests_other_cells(self) -> bool:
        return self.run_untouched

    def idle_settings(self) -> Iterator[str]:
        for number, case in enumerate(self.cases, 1):
            if case.hidden and case.feedback:
                yield f"the feedback of case {number} is never shown, since the case is hidden."
            if case.tolerance and case.check in ("prints", "raises", "test"):
                yield f"the tolerance of case {number} applies only to a value or a plot."
        if self.all_or_nothing and any("weight" in case.model_fields_set for case in self.cases):
            yield "a case's weight counts for nothing with all_or_nothing."

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        code, observed = require_text(value), evidence.observed
        if observed is None:
            raise Broken("The code has not been executed.")
        failed = self.case_suite.failed(observed)
        if not failed:
            praise = note("success", "Correct", self.explanation or "Every case passes.")
            return Mark("correct", 1, (praise,), code)
        remarks = (*_on_cells(failed, observed), *_on_cases(failed, observed.secrets))
        if all(why.unsure for _, why in failed):
            return Mark("incomplete", feedback=remarks, value=code, doubtful=True, unmarked=True)
        credit = self.case_suite.credit([(result.case, why) for result, why in failed])
        doubtful = any(why.unsure or result.got.outcome == "not-run" for result, why in failed)
        is_unwritten = self.is_starter(code) and self.has_solution
        if is_unwritten and self.run_untouched and not (credit or doubtful or self.uses_files):
            return replace(self.mark(None, evidence), value=code)
        # Their files may have earned it, or it may be what the starter code earns by luck.
        doubtful |= is_unwritten and credit > 0 and not self.run_untouched
        return Mark(status_of(False, credit), credit, remarks, code, doubtful=doubtful)


def _on_cells(failed: Sequence[Failure], observed: Observed) -> Iterator[Feedback]:
    """Remarks on the errors that came before the cases, and may explain them."""
    lacks_a_name = any("NameError" in result.got.raised for result, _ in failed)
    for title, error in (
        (CELL_ABOVE_FAILED, observed.earlier_error if lacks_a_name else None),
        ("Your cell failed", observed.cell_error),
    ):
        if error and observed.secrets:
            yield note("error", title, f"It ended with {error_class([error.partition(':')[0]])}.")
        elif error:
            yield note("error", title, _CELL_FILE.sub("(", error))
    missing = " ".join(r.got.shown for r, _ in failed if "NameError" in r.got.raised)
    if gone := [name for name in observed.leftovers if repr(name) in missing]:
        advice = (
            f"The cell that defined {join(gone)} no longer does, so the old one does not count."
        )
        yield note("warning", "Left over from an earlier run", advice)


def _on_cases(failed: Sequence[Failure], secrets: str) -> Iterator[Feedback]:
    visible = [(result, why) for result, why in failed if not result.case.hidden]
    untried = [result.got for result, _ in visible if result.got.outcome == "not-run"]
    for result, why in visible:
        case = result.case
        if why.unsure:
            yield note("warning", case.title, _FOR_A_PERSON)
        elif result.got.outcome != "not-run":
            reason = result.discreet_objection(secrets) if secrets else why.text
            yield note("error", case.title, case.feedback, reason)
    if untried:
        cause = "" if secrets else f": {untried[0].shown}"
        yield note("warning", "Not tried", f"{len(untried)} of the cases did not run{cause}.")
    hidden = [why for result, why in failed if result.case.hidden]
    if wrong := sum(not why.unsure for why in hidden):
        yield note("error", "Hidden cases", f"{wrong} did not pass.")
    if len(hidden) > wrong:
        yield note("warning", "A hidden case", _FOR_A_PERSON)
