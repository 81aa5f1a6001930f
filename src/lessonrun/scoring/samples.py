"""Prove that a lesson's questions accept right answers and refuse wrong ones."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lessonrun.errors import brief
from lessonrun.lesson.model import Lesson
from lessonrun.questions.judging import Question, score
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Evidence, RunCode
from lessonrun.records.result import Result

Expected = Literal["right", "wrong", "blank"]

_Sample = tuple[str, Expected, Any]
_SOLUTION = "the solution"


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
        awaits_a_person = self.result.status == "incomplete" and self.result.points is None
        if awaits_a_person or self.result.status in fitting[self.expected]:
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


def try_samples(
    lesson: Lesson, run_code: RunCode | None = None, sampled: Container[str] | None = None
) -> dict[str, list[Trial]]:
    """Each question's trials, as a learner who has done everything above it would meet them.

    A code question that is not among the `sampled` has only its solution tried.
    """
    sources = {cell.name: cell.source for cell in lesson.checkpoints}
    evidence = Evidence(frozenset(sources), frozenset(lesson.questions), run_code=run_code)
    trials = {}
    for name, question in lesson.questions.items():
        samples = list(_samples(question, sources))
        if isinstance(question.spec, Code) and sampled is not None and name not in sampled:
            samples = [sample for sample in samples if sample[0] == _SOLUTION]
        trials[name] = [_trial(question, sample, evidence) for sample in samples]
        evidence = _after(trials[name][:1], evidence)
    return trials


def try_question(
    question: Question, above: Sequence[Question], sources: Mapping[str, str], run_code: RunCode
) -> list[Trial]:
    """One question's trials. Those that it draws on get their first right sample."""
    evidence = Evidence(frozenset(sources), frozenset(one.id for one in above), run_code=run_code)
    if any(one.id in question.spec.mentions() for one in above):
        for one in (one for one in above if not isinstance(one.spec, Code)):
            evidence = _after([_trial(one, next(_samples(one, sources)), evidence)], evidence)
    return [_trial(question, sample, evidence) for sample in _samples(question, sources)]


def _trial(question: Question, sample: _Sample, evidence: Evidence) -> Trial:
    return Trial(*sample, score(question, question.spec.answer_from(sample[2]), evidence))


def _after(trials: Sequence[Trial], evidence: Evidence) -> Evidence:
    passed = {str(t.result.checkpoint_id): t.result for t in trials if t.result.passed}
    return replace(evidence, results={**evidence.results, **passed})


def _samples(question: Question, sources: Mapping[str, str]) -> Iterator[_Sample]:
    spec = question.spec
    if not question.fault:
        for number, value in enumerate(spec.samples.right, 1):
            yield f"right sample {number}", "right", value
        if (key := spec.key_answer()) is not None:
            yield "the key itself", "right", key
        if isinstance(spec, Code):
            yield _SOLUTION, "right", sources.get(spec.cell)
            # With a line added, so that it is run and not just recognised as untouched.
            yield "the starter code", "wrong", f"{spec.starter}\npass"
        for number, value in enumerate(spec.samples.wrong, 1):
            yield f"wrong sample {number}", "wrong", value
    yield "a blank", "blank", None
