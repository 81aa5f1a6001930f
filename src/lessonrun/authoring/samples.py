"""Prove that a lesson's questions accept right answers and refuse wrong ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from lessonrun.errors import brief
from lessonrun.lesson.model import Lesson
from lessonrun.questions.code import Code
from lessonrun.questions.marks import Evidence
from lessonrun.questions.scoring import Question, score
from lessonrun.records.result import Result
from lessonrun.runner.code_answers import CodeRunner

Expected = Literal["right", "wrong", "blank"]


@dataclass(frozen=True)
class Trial:
    """A sample answer, and how it scored."""

    name: str
    expected: Expected
    value: Any
    result: Result

    @property
    def problem(self) -> str | None:
        # A wrong sample that is merely unreadable would prove nothing about the key.
        fitting = {"right": ("correct",), "wrong": ("wrong", "partial"), "blank": ("unanswered",)}
        if self.result.status in fitting[self.expected]:
            return None
        wanted = "pass" if self.expected == "right" else "be marked wrong"
        remarks = [
            f"\n  {remark.title}: {remark.text}"
            for remark in self.result.ai_feedback
            if self.result.passed or remark.type != "success"
        ]
        return (
            f"{self.name} should {wanted}, but is {self.result.status}: {brief(self.value, 100)}"
            + "".join(remarks)
        )


def try_samples(lesson: Lesson, run_code: CodeRunner | None = None) -> dict[str, list[Trial]]:
    """Each question's trials, as a learner who has done everything above it would meet them."""
    ran = frozenset(cell.name for cell in lesson.checkpoints)
    evidence = Evidence(
        ran, passed=frozenset(lesson.questions), run_code=run_code or CodeRunner(lesson)
    )
    trials: dict[str, list[Trial]] = {}
    for question in lesson.questions.values():
        trials[question.id] = own = [
            Trial(
                name, expected, value, score(question, question.spec.answer_from(value), evidence)
            )
            for name, expected, value in _samples(question, lesson)
        ]
        if own[0].result.passed:
            evidence = replace(evidence, results={**evidence.results, question.id: own[0].result})
    return trials


def _samples(question: Question, lesson: Lesson) -> Iterator[tuple[str, Expected, Any]]:
    spec = question.spec
    if not question.fault:
        for number, value in enumerate(spec.samples.right, 1):
            yield f"right sample {number}", "right", value
        if (key := spec.key_answer()) is not None:
            yield "the key itself", "right", key
        if isinstance(spec, Code):
            solution = next(cell.source for cell in lesson.cells if cell.name == spec.cell)
            yield "the solution", "right", solution
            # With a line added, so that it is run and not just recognised as untouched.
            yield "the starter code", "wrong", f"{spec.starter}\npass"
        for number, value in enumerate(spec.samples.wrong, 1):
            yield f"wrong sample {number}", "wrong", value
    yield "a blank", "blank", None
