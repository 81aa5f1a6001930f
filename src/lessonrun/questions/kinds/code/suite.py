"""A code question's cases taken together: what they ask for, and what they are worth."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from lessonrun.questions.kinds.code.case import Case
from lessonrun.questions.kinds.code.compare import Difference, incomparable
from lessonrun.questions.kinds.code.objections import CaseResult
from lessonrun.questions.marks import Broken
from lessonrun.questions.suite import Flaw, Observed
from lessonrun.records.observation import Observation, Request
from lessonrun.settings import Tolerance

Failure = tuple[CaseResult, Difference]


@dataclass(frozen=True)
class Suite:
    """Implements `CaseSuite`, where its public methods are described."""

    cases: tuple[Case, ...]
    tolerance: Tolerance | None
    timeout: float
    all_or_nothing: bool

    @property
    def requests(self) -> tuple[Request, ...]:
        return tuple(case.request(self.timeout) for case in self.cases)

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(case.source for case in self.cases)

    @property
    def hidden(self) -> tuple[str, ...]:
        texts = (text for case in self.cases if case.hidden for text in (case.source, case.title))
        return tuple(dict.fromkeys(filter(None, texts)))

    @property
    def needs_solution(self) -> bool:
        return any(case.needs_solution and not case.solved for case in self.cases)

    def visible(self) -> Self:
        return replace(self, cases=tuple(case for case in self.cases if not case.hidden))

    def failed(self, observed: Observed) -> list[Failure]:
        """The cases that do not pass, each with the reason. Raises `Broken` for want of a key."""
        return [(result, why) for result in self._results(observed) if (why := result.objection())]

    def _results(self, observed: Observed) -> list[CaseResult]:
        results = []
        for at, (case, got) in enumerate(zip(self.cases, observed.cases, strict=True)):
            solved = case.solved or (observed.solution[at] if observed.solution else None)
            if not case.needs_solution:
                solved = None
            elif solved is None or solved.outcome != "value":
                raise Broken("The lesson's own solution gives no value for one of its cases.")
            results.append(CaseResult(case, got, solved, case.tolerance or self.tolerance))
        return results

    def credit(self, failed: Collection[tuple[Case, Difference]]) -> float:
        whole = sum(case.weight for case in self.cases)
        if self.all_or_nothing or not whole:
            return min((why.credit for _, why in failed), default=1.0)
        return max(0, 1 - sum(case.weight * (1 - why.credit) for case, why in failed) / whole)

    def failures(self, observed: Observed) -> list[str]:
        errors = [f"Their cell failed\n{observed.cell_error}"] if observed.cell_error else []
        return errors + [f"{one.case.title}\n{why.text}" for one, why in self.failed(observed)]

    def credit_in_copy(self, observed: Observed, copy: Any) -> tuple[float, float]:
        visible = [result for result in self._results(observed) if not result.case.hidden]
        if not isinstance(copy, Suite):
            credit = self.visible().credit(
                [(o.case, why) for o in visible if (why := o.objection())]
            )
            return credit, credit
        if (copy.tolerance, copy.timeout) != (self.tolerance, self.timeout):
            return 0, 1
        failed, changed = [], []
        for case in copy.cases:
            same = next((one for one in visible if _is_unchanged(case, one)), None)
            if same is None:
                changed.append((case, Difference("changed")))
            elif why := same.objection():
                failed.append((case, why))
        return copy.credit(failed + changed), copy.credit(failed)

    def flaws(self, runs: Sequence[Sequence[Observation]], error: str | None) -> Iterator[Flaw]:
        solution, *again = runs
        try:
            failed = [one for one in self.failed(Observed(solution, solution)) if not one[1].unsure]
        except Broken:
            case, got = next(
                (case, got)
                for case, got in zip(self.cases, solution, strict=True)
                if case.needs_solution and got.outcome != "value"
            )
            yield _does_not_run(error or f"{case.title} gave {got.shown}")
            return
        if failed:
            first = f"{failed[0][0].case.title}: {failed[0][1].text}"
            if error or any(_crashed(result) for result, _ in failed):
                yield _does_not_run(error or first)
            else:
                yield Flaw(f"The lesson's own solution fails a case: {first}", "review")
        elif error and self.needs_solution:
            yield Flaw(f"The solution's values may be wrong, as a cell failed: {error}", "review")
        elif varying := self._varying(solution, again):
            yield Flaw(
                f"The solution gives another value each time it runs: {varying} Seed its random "
                "numbers in the case, sort what has no order, or check a property with `assert`.",
                "review",
            )
        for case, got in zip(self.cases, solution, strict=True):
            if case.check is None and (part := incomparable(got.value)):
                yield Flaw(
                    f"The value of {case.source} cannot be compared ({part}), so answers will go "
                    "to review. Have the case give plain data, or use `assert`.",
                    "warning",
                )

    def released(
        self, settings: Mapping[str, Any], solution: Sequence[Observation]
    ) -> dict[str, Any]:
        written = zip(settings["cases"], self.cases, strict=True)
        cases = [dict(one) for one, case in written if not case.hidden]
        for at, case in enumerate(self.visible().cases):
            if case.needs_solution and not case.solved:
                if solution[at].outcome != "value":
                    raise Broken(f"For the solution, {case.title} gave {solution[at].shown}.")
                cases[at]["solved"] = solution[at].model_dump(include={"value", "shown"})
        return {**settings, "cases": cases, "provisional": bool(self.hidden)}

    def _varying(
        self, solution: Sequence[Observation], again: Sequence[Sequence[Observation]]
    ) -> str | None:
        """The first case that another run of the solution fails, and how."""
        for run in again:
            for result, why in self.failed(Observed(run, solution)):
                if not why.unsure:
                    return f"{result.case.title}: {why.text.splitlines()[0]}"
        return None


def _is_unchanged(in_copy: Case, now: CaseResult) -> bool:
    if not in_copy.asks_the_same(now.case):
        return False
    if not (in_copy.solved and now.solved):
        return True
    moved = CaseResult(in_copy, now.solved, in_copy.solved, now.tolerance).objection()
    return moved is None or moved.unsure


def _crashed(result: CaseResult) -> bool:
    got = result.got
    return got.outcome != "value" and not result.case.raises and "AssertionError" not in got.raised


def _does_not_run(cause: str) -> Flaw:
    return Flaw(f"The lesson's own solution does not run: {cause}", "broken")
