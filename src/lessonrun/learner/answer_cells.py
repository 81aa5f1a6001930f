"""The cells in which a learner answers, as far as they can be known without a kernel."""

from collections.abc import Callable, Mapping, Sequence

from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.learner.own_files import edited
from lessonrun.questions.cell_answer import essentials
from lessonrun.questions.judging import Question
from lessonrun.questions.solutions import PLACEHOLDER, is_untouched
from lessonrun.questions.suite import Observed


class NeedsKernel(LessonrunError):
    """The server cannot do this, and the notebook's kernel may."""


class AnswerCells:
    """The kernel's subclass also knows what has run, and runs the cases."""

    has_kernel = False

    def __init__(self, opened: Callable[[], OpenNotebook]) -> None:
        self._opened = opened

    def current(self, checkpoint: str) -> Sequence[str]:
        """What a checkpoint's cells hold."""
        return self._opened().cells(checkpoint)

    def as_run(self) -> dict[str, str]:
        """Each checkpoint's code as it last ran."""
        return {}

    def holds(self, question: Question, code: str) -> bool:
        """Whether the question's cell is still this code, in all that matters."""
        spec = question.spec
        current = self.current(str(spec.answer_cell))
        return not current or essentials(spec, code) in (essentials(spec, one) for one in current)

    def has_work(self, question: Question) -> bool:
        """Whether the question's cell is more than its starter code."""
        checkpoint, is_prose = str(question.spec.answer_cell), not question.spec.ignores_comments
        starter = self._opened().starters.get(checkpoint, PLACEHOLDER)
        if question.spec.runs_untouched and edited(self._opened()):
            return True
        return not all(
            is_untouched(source, starter, comments_count=is_prose)
            for source in self.current(checkpoint)
        )

    def code_to_submit(self, question: Question) -> str:
        """The answer. Raises `LessonrunError` if there is none to take."""
        raise NeedsKernel("Code is checked in the kernel.")

    def observed(self, question: Question) -> Observed | None:
        """What the cases give for the answer that is being submitted. None if it was cut short."""
        raise NeedsKernel("Code is checked in the kernel.")

    def deleted_helpers(self, questions: Mapping[str, Question]) -> dict[str, list[str]]:
        """By question that has no cases here to show it, the names it uses that no cell defines."""
        return {}
