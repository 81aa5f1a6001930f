"""The `code` kind."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.kinds.code.case import Case, error_class
from lessonrun.questions.kinds.written import require_text
from lessonrun.questions.marks import Broken, Evidence, Mark, Observation, note, status_of
from lessonrun.records.result import Feedback
from lessonrun.settings import ROUNDING, Text, Tolerance


class Code(CellAnswer):
    """Code that the learner writes in a checkpoint cell, judged by cases."""

    kind: Literal["code"]
    cell: Text
    """The checkpoint that holds the solution."""
    cases: tuple[Case, ...] = Field(min_length=1)
    all_or_nothing: bool = False
    """Give no points unless every case passes."""
    tolerance: Tolerance = ROUNDING
    timeout: float = Field(default=10.0, gt=0)
    """Seconds for each case."""

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if not (self.provisional or any(case.weight for case in self.cases)):
            raise ValueError("cases: at least one must have weight.")
        return self

    def view(self) -> dict[str, Any]:
        return super().view() | {"cell": self.cell}

    def requests(self) -> list[dict[str, Any]]:
        return [case.request(self.timeout) for case in self.cases]

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        if evidence.run_code is None:
            raise Broken("There is no kernel to run the code in.")
        code = require_text(value)
        solved = self._solved(evidence)
        observed = evidence.run_code(self, code)
        failed: list[Case] = []
        remarks: list[Feedback] = []
        for case, got, wanted in zip(self.cases, observed.cases, solved, strict=True):
            if why := case.objection(got, wanted, self.tolerance):
                failed.append(case)
                if not case.hidden:
                    if observed.secrets:
                        why = case.discreet_objection(got, wanted, observed.secrets)
                    remarks.append(note("error", case.source, case.feedback, why))
        if hidden := sum(case.hidden for case in failed):
            remarks.append(note("error", "Hidden cases", f"{hidden} did not pass."))
        if failed and (error := observed.cell_error):
            if observed.secrets:
                error = f"It ended with {error_class([error.partition(':')[0]])}."
            remarks.insert(0, note("error", "Your cell failed", error))
        credit = self._credit(failed)
        praise = note("success", "Correct", self.explanation or "Every case passes.")
        unreached = any(got.get("unreached") for got in observed.cases)
        return Mark(
            status_of(not failed, credit),
            credit,
            tuple(remarks or [praise]),
            code,
            doubtful=unreached,
        )

    def _credit(self, failed: list[Case]) -> float:
        whole = sum(case.weight for case in self.cases)
        if self.all_or_nothing or not whole:
            return float(not failed)
        return max(0, 1 - sum(case.weight for case in failed) / whole)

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
