"""The learner's answer cells: what they hold now, and what their cases gave."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from lessonrun.errors import LessonrunError
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.kernel.session import Session
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.learner.own_files import on_disk
from lessonrun.lesson.names import names_in, star_imports
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import Broken
from lessonrun.questions.suite import CaseSuite, Observed


@dataclass(frozen=True)
class _Check:
    suite: CaseSuite
    observed: Observed
    after: int
    """How many cells had run by then."""


class CodeCells(AnswerCells):
    """Cases run as soon as their cell has, before later cells can change what they depend on."""

    has_kernel = True

    def __init__(self, session: Session, opened: Callable[[], OpenNotebook]) -> None:
        super().__init__(opened)
        self._session = session
        self._checks: dict[str, _Check | None] = {}
        """By each question whose cell has been reached."""
        self._in_editor: dict[str, tuple[float, Sequence[str]]] = {}

    def edited(self, checkpoint: str, sources: Sequence[str]) -> None:
        """Note what the front end says that a checkpoint's cells hold, saved or not."""
        self._in_editor[checkpoint] = time.time(), sources

    def current(self, checkpoint: str) -> Sequence[str]:
        """What a checkpoint's cells hold, going by the latest of the editor, a run and the file."""
        saved, run = self._opened(), self._session.last_run.get(checkpoint)
        when, sources = self._in_editor.get(checkpoint) or (saved.modified, saved.cells(checkpoint))
        if run and (not sources or (run.started > when and run.source not in sources)):
            return [run.source]
        return sources

    def as_run(self) -> dict[str, str]:
        return {name: run.source for name, run in self._session.last_run.items()}

    def require_saved(self, saved: OpenNotebook) -> None:
        """Raise `LessonrunError` if a checkpoint has run, since the last save, with other code."""
        for name, run in self._session.last_run.items():
            sources = [source.strip() for source in saved.cells(name)]
            if sources and run.source.strip() not in sources and run.started > saved.modified:
                raise LessonrunError(
                    f"The cell {name} that you last ran is not in the saved notebook yet, so save "
                    "the notebook (Ctrl+S) and hand in once more."
                )

    def deleted_helpers(self, questions: Mapping[str, Question]) -> dict[str, list[str]]:
        session = self._session
        defined = {name for source, _ in self._opened().code for name in names_in(source).bound}
        found = {}
        for name, question in questions.items():
            run = session.last_run.get(question.spec.answer_cell or "")
            if run and not question.spec.case_suite and self.holds(question, run.source):
                found[name] = sorted(
                    session.defined_by_cells(session.needed_by(run.source)) - defined
                )
        return {name: gone for name, gone in found.items() if gone}

    def code_to_submit(self, question: Question) -> str:
        checkpoint = str(question.spec.answer_cell)
        if self._session.running == checkpoint:
            raise LessonrunError(f"Submit from another cell than {checkpoint}, once that has run.")
        if (run := self._session.last_run.get(checkpoint)) is None:
            raise LessonrunError(f"Run the cell with your code ({checkpoint}) first.")
        if not self.holds(question, run.source):
            raise LessonrunError(
                f"Your cell ({checkpoint}) has changed since it last ran. Run it, then submit."
            )
        self._session.forget_edited_modules(self._opened().path.parent, on_disk(self._opened()))
        if self._opened().settings.submit and self._session.is_outdated(run):
            raise LessonrunError(
                f"Your files have changed since the cell {checkpoint} ran. Run the cells that "
                "import them, and that one, and then submit."
            )
        return run.source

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
        uses = Counter(name for _, name in self._opened().code if name)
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
        below = self._opened().below(question.id)
        return any(
            ((run.bound | run.dropped) & needed or star_imports(run.source))
            and not any(
                run.source == code or (name and name == run.checkpoint) for code, name in below
            )
            for run in self._session.runs[check.after :]
        )
