"""Keep each step's outcome in the gradebook, so that nothing is executed twice."""

import logging

from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.questions.marks import Broken
from lessonrun.runner.plan import CellOutcome, Execute, Observations, Plan, StepOutcome

_log = logging.getLogger(__name__)


class StoredOutcomes:
    """Gives a plan's observations from the gradebook, or else by executing it."""

    def __init__(self, book: Gradebook, setting: str, execute: Execute | None) -> None:
        """`setting` is the digest of the workspace."""
        self.executions = 0
        self._book, self._setting, self._execute = book, setting, execute

    def __call__(self, plan: Plan) -> Observations:
        keys = plan.keys(self._setting)
        known = self._book.outcomes(keys)
        if known.keys() >= set(keys):
            stored = Observations(plan, tuple(known[key] for key in keys))
            if self._execute is None or not lacks_a_library(stored):
                _log.debug("%d steps are in the gradebook already", len(keys))
                return stored
        if self._execute is None:
            raise Broken("The code has not been executed. Run `lessonrun grade` again.")
        observations = self._execute(plan)
        found = dict(zip(keys, observations.outcomes, strict=True))
        for key, before in known.items():
            _require_no_relapse(before, found[key])
        with self._book.transaction():
            self._book.save_outcomes(found)
            self.executions += 1
        return observations


def lacks_a_library(observations: Observations) -> bool:
    """Whether the learner's code failed to import something, which may since be installed."""
    errors = [error for _, outcome in observations.cells() for error in outcome.obstacles]
    errors += [case.shown for cases in observations.cases.values() for case in cases]
    return any(error.startswith(("ModuleNotFoundError", "ImportError")) for error in errors)


def _require_no_relapse(before: StepOutcome, now: StepOutcome) -> None:
    if isinstance(before, CellOutcome) and isinstance(now, CellOutcome):  # noqa: SIM102
        if before.status == "ok" and not now.finished:
            raise Broken(
                f"A cell that has run before did not finish ({now.error}). "
                "The machine may be overloaded: grade again."
            )
