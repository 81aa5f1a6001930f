"""Get a submission's code executed, and tell its failures from the lesson's own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.judging import Question, score
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Broken, Evidence, Observed
from lessonrun.records.result import JUDGED, Result
from lessonrun.runner.plan import MISHAPS
from lessonrun.scoring.answer_key import Edition, Run
from lessonrun.scoring.plan import submission_steps
from lessonrun.submission.cells.align import Alignment


class CodeMarker:
    """One execution serves every question, unless an earlier attempt is the one that counts."""

    def __init__(
        self, edition: Edition, aligned: Alignment, latest: Mapping[str, str], run: Run
    ) -> None:
        """`latest` has the newest code for each question that has any."""
        self.remarks: list[str] = []
        self._edition, self._aligned, self._run = edition, aligned, run
        self._questions = edition.lesson.questions
        self._asked = set(latest)
        self._in_cells = {str(cell_of(self._questions[name].spec)): latest[name] for name in latest}
        self._seen: dict[tuple[str, str] | None, dict[str, Observed]] = {}

    def observed(self, spec: Code, code: str | None) -> Observed:
        name = next(name for name, one in self._questions.items() if one.spec is spec)
        if code is None:
            return Observed(self._edition.solution(name).cases)
        change = None if code == self._in_cells.get(spec.cell) else (spec.cell, code)
        if change not in self._seen:
            self._seen[change] = self._execute(change)
        return self._seen[change][name]

    def checked(
        self, question: Question, answer: Mapping[str, Any], result: Result
    ) -> tuple[Result, list[str]]:
        """The result, unless the lesson is to blame for it; and each failed case, in full."""
        spec = question.spec
        if result.passed or result.status not in JUDGED or not isinstance(spec, Code):
            return result, []
        try:
            fault, disagreement = solution_trouble(self._edition, question)
        except Broken as error:
            fault, disagreement = str(error), None
        if fault:
            blameless = replace(question, fault="The lesson's own solution does not run.")
            return score(blameless, answer, Evidence()), [fault]
        observed = replace(self.observed(spec, str(answer[str(spec.answer_field)])), secrets="")
        details = _in_full(self._edition, question, observed)
        if disagreement:
            return result.model_copy(update={"needs_review": True}), [disagreement, *details]
        return result, details

    def _execute(self, change: tuple[str, str] | None) -> dict[str, Observed]:
        edition, written = self._edition, self._aligned.answers
        # The journal's copy stands in for a cell that has been deleted, or put back as it came.
        instead = {cell: code for cell, code in self._in_cells.items() if written.get(cell) != code}
        asked = self._asked
        if change:
            instead[change[0]] = change[1]
            asked = {
                name for name, one in self._questions.items() if cell_of(one.spec) == change[0]
            }
        steps = submission_steps(edition.lesson, edition.slots, self._aligned, asked, instead)
        errors: dict[str | None, str] = {}
        found = {}
        for step, output in zip(steps, self._run(steps), strict=True):
            name = str(step.name)
            if step.requests:
                error = errors.get(cell_of(self._questions[name].spec))
                found[name] = Observed(output["cases"], error, edition.secrets(name))
            elif output["error"]:
                errors.setdefault(step.name, output["error"])
                if output["status"] in MISHAPS:
                    which = f"The cell {name}" if step.name else "A cell"
                    self.remarks.append(f"{which} did not finish. {output['error']}.")
        return found


def solution_trouble(edition: Edition, question: Question) -> tuple[str | None, str | None]:
    """Why the instructor's solution does not run here; or else how it disagrees with a key."""
    spec, solution = question.spec, edition.solution(question.id)
    failures = _in_full(edition, question, Observed(solution.cases))
    if not (failures and isinstance(spec, Code)):
        return None, None
    crashed = any(
        "raised" in got and not case.raises and "AssertionError" not in got["raised"]
        for case, got in zip(spec.cases, solution.cases, strict=True)
    )
    if crashed or solution.error:
        return f"The lesson's own solution does not run: {solution.error or failures[0]}", None
    return None, f"The lesson's own solution fails a case: {failures[0]}"


def _in_full(edition: Edition, question: Question, observed: Observed) -> list[str]:
    spec = question.spec
    assert isinstance(spec, Code)
    cases = tuple(case.model_copy(update={"hidden": False}) for case in spec.cases)
    solved = Observed(edition.solution(question.id).cases)
    evidence = Evidence(run_code=lambda spec, code: solved if code is None else observed)
    try:
        mark = spec.model_copy(update={"cases": cases}).judge("", evidence)
    except Broken as error:
        return [str(error)]
    return [] if mark.passed else [f"{remark.title}\n{remark.text}" for remark in mark.feedback]
