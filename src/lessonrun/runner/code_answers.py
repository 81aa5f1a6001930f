"""Run a code question's cases on an answer, at the question's place in its lesson."""

from dataclasses import dataclass, field, replace

from lessonrun.lesson.model import Lesson
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Broken, Observed
from lessonrun.runner.cases import LOST
from lessonrun.runner.outcome import LessonRun, RunOptions
from lessonrun.runner.pool import run_lesson


@dataclass
class CodeRunner:
    """Each answer gets a kernel of its own, in which the rest of the lesson is the instructor's."""

    lesson: Lesson
    options: RunOptions = field(default_factory=RunOptions)
    solution: LessonRun | None = None
    """A run of the lesson as it stands, made with `run_cases`, if there has been one."""

    def __post_init__(self) -> None:
        self._options = replace(self.options, out=None, keep_going=True, run_cases=True)

    def __call__(self, spec: Code, code: str | None) -> Observed:
        name = next(name for name, one in self.lesson.questions.items() if one.spec is spec)
        original = next(cell for cell in self.lesson.cells if cell.checkpoint == spec.cell)
        if code is None or code == original.source:
            self.solution = self.solution or run_lesson(self.lesson, self._options)
            if name not in self.solution.observed:
                raise Broken("The lesson does not run as far as this question.")
            return Observed(self.solution.observed[name])

        end = next(at for at, cell in enumerate(self.lesson.cells) if cell.checkpoint == name)
        cells = [
            replace(c, source=code) if c is original else c for c in self.lesson.cells[: end + 1]
        ]
        needed = {
            other: one
            for other, one in self.lesson.questions.items()
            if other == name or (isinstance(one.spec, Code) and any(c.keep for c in one.spec.cases))
        }
        lesson = replace(self.lesson, cells=tuple(cells), questions=needed)
        run = run_lesson(lesson, self._options)
        above = {cell.name for cell in cells[: original.number - 1]}
        if run.problem or any(record.checkpoint_id in above for record in run.failures):
            cause = run.problem or run.failures[0].error
            raise Broken(f"The lesson failed before it reached the answer: {cause}.")
        cases = run.observed.get(name) or [LOST] * len(spec.cases)
        return Observed(cases, run.records[spec.cell].error)
