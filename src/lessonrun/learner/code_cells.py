"""The learner's answer cells: what they hold now, and what their cases gave."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import SavedNotebook
from lessonrun.learner.session import CellRun, Session
from lessonrun.lesson.names import star_imports
from lessonrun.questions.cell_answer import essentials
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import Broken
from lessonrun.questions.suite import CaseSuite, Observed


@dataclass(frozen=True)
class _Check:
    suite: CaseSuite
    observed: Observed
    after: int
    """How many cells had run by then."""


class CodeCells:
    """Cases run as soon as their cell has, before later cells can change what they depend on."""

    def __init__(self, session: Session, saved: Callable[[], SavedNotebook]) -> None:
        self._session, self._saved = session, saved
        self._checks: dict[str, _Check | None] = {}
        """By each question whose cell has been reached."""
        self._in_editor: dict[str, tuple[float, Sequence[str]]] = {}

    def edited(self, checkpoint: str, sources: Sequence[str]) -> None:
        """Note what the front end says that a checkpoint's cells hold, saved or not."""
        self._in_editor[checkpoint] = time.time(), sources

    def current(self, checkpoint: str) -> Sequence[str]:
        """What a checkpoint's cells hold, going by the latest of the editor, a run and the file."""
        saved, run = self._saved(), self._session.last_run.get(checkpoint)
        when, sources = self._in_editor.get(checkpoint) or (saved.modified, saved.cells(checkpoint))
        if run and (not sources or (run.started > when and run.source not in sources)):
            return [run.source]
        return sources

    def holds(self, question: Question, code: str) -> bool:
        """Whether the question's cell is still this code, in all that matters."""
        spec = question.spec
        current = self.current(str(spec.answer_cell))
        return not current or essentials(spec, code) in (essentials(spec, one) for one in current)

    def run_to_submit(self, question: Question) -> CellRun:
        """The run whose code is the answer. Raises `LessonrunError` if there is none to take."""
        checkpoint = str(question.spec.answer_cell)
        if self._session.running == checkpoint:
            raise LessonrunError(f"Submit from another cell than {checkpoint}, once that has run.")
        if (run := self._session.last_run.get(checkpoint)) is None:
            raise LessonrunError(f"Run the cell with your code ({checkpoint}) first.")
        if not self.holds(question, run.source):
            raise LessonrunError(
                f"Your cell ({checkpoint}) has changed since it last ran. Run it, then submit."
            )
        return run

    def reached(self, question: Question) -> None:
        """Run the question's cases, as its own cell is running."""
        check = self._checks.setdefault(question.id, None)
        if not (check and check.suite == question.spec.case_suite and self._is_settled(check)):
            self._check(question)

    def cell_ran(self, question: Question) -> None:
        """Run the question's cases again, as its answer cell has run."""
        if question.id in self._checks:
            self._check(question)

    def observed(self, question: Question) -> Observed | None:
        """What the cases give for the answer that is being submitted."""
        check = self._checks.get(question.id)
        if check is None or self._rests_on_a_change(question, check):
            return self._check(question, trial=check is not None)
        with suppress(Broken):
            failed = len(check.suite.failures(check.observed))
            if failed and not self._is_settled(check):
                # Another cell may have mended it; but a later one may have spoilt its data.
                again = self._check(question, trial=True)
                lacked_a_name = any("NameError" in case.raised for case in check.observed.cases)
                if again and (lacked_a_name or len(check.suite.failures(again)) < failed):
                    return again
                self._checks[question.id] = check
        return check.observed

    def _check(self, question: Question, *, trial: bool = False) -> Observed | None:
        suite, checkpoint = question.spec.case_suite, str(question.spec.answer_cell)
        run = self._session.last_run.get(checkpoint)
        self._checks[question.id] = None
        if suite is None or run is None or run.was_interrupted:
            return None
        uses = Counter(name for _, name in self._saved().code if name)
        split = [name for name, count in uses.items() if count > 1]
        observed = self._session.observe(suite, checkpoint, split, trial=trial)
        self._checks[question.id] = _Check(suite, observed, len(self._session.runs))
        return observed

    def _is_settled(self, check: _Check) -> bool:
        """Whether nothing has run since that is worth running the cases again for."""
        since = self._session.runs[check.after :]
        if all(case.finished for case in check.observed.cases):
            return not since
        return not any(run.bound - {"lessonrun"} for run in since)  # It would be a long wait.

    def _rests_on_a_change(self, question: Question, check: _Check) -> bool:
        """Whether a cell that is not below the question has since changed what the answer reads."""
        source = self._session.last_run[str(question.spec.answer_cell)].source
        needed = self._session.needed_by(source)
        below = self._saved().below(question.id)
        return any(
            ((run.bound | run.dropped) & needed or star_imports(run.source))
            and not any(
                run.source == code or (name and name == run.checkpoint) for code, name in below
            )
            for run in self._session.runs[check.after :]
        )
