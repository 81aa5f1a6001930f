"""Prove that a lesson's questions accept right answers and refuse wrong ones."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lessonrun.errors import brief
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.marks import Evidence
from lessonrun.records.result import Result
from lessonrun.runner.plan import Execute
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import score_submission
from lessonrun.submission.own_files import packed
from lessonrun.submission.read import from_answers

Expected = Literal["right", "wrong", "blank"]

JudgeCode = Callable[[Question, dict[str, Any], Evidence], Result]
"""Has an answer to a question with cases executed, and gives its result."""

_Sample = tuple[str, Expected, Any]
_Answers = Mapping[str, dict[str, Any]]
_SOLUTION = "the solution"
_ADDED_LINE = "\npass  # As it came."


@dataclass(frozen=True)
class Trial:
    """A sample answer, and how it scored."""

    name: str
    expected: Expected
    value: Any
    result: Result

    @property
    def is_the_solution(self) -> bool:
        return self.name == _SOLUTION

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
        value = "." if self.is_the_solution else f": {brief(self.value, 100)}"
        return f"{self.name} should {wanted}, but is {self.result.status}{value}{''.join(remarks)}"


def try_samples(
    key: AnswerKey, execute: Execute, sampled: Container[str] | None = None
) -> dict[str, list[Trial]]:
    """Each question's trials, as a learner who has done everything above it would meet them.

    A code question that is not among the `sampled` has only its solution tried.
    """
    lesson = key.lesson
    sources = {cell.name: cell.source for cell in lesson.checkpoints}
    evidence = Evidence(frozenset(sources), frozenset(lesson.questions))

    solved_files = {name: file.read_bytes() for name, file in lesson.submitted().items()}

    def score(answers: _Answers, files: Mapping[str, bytes], known: Evidence) -> dict[str, Result]:
        listed = [{"checkpointId": name, **answer} for name, answer in answers.items()]
        sample = from_answers(listed, lesson.questions)
        work = {name: packed(data) for name, data in files.items()} | sample.work
        options = ScoringOptions(lend_solutions=True, evidence=known)
        scored = score_submission(key, sample.model_copy(update={"work": work}), execute, options)
        return {name: scored.grades[name].result for name in answers}

    # One run proves every solution, where a run for each would take the square of the time.
    solutions = {
        name: one.spec.answer_from(sources.get(str(one.spec.cell)))
        for name, one in lesson.questions.items()
        if one.spec.case_suite and isinstance(one.spec, CellAnswer) and not one.fault
    }
    together = score(solutions, solved_files, evidence) if len(solutions) > 1 else {}

    def judge_code(question: Question, answer: dict[str, Any], evidence: Evidence) -> Result:
        known = together.get(question.id) if answer == solutions.get(question.id) else None
        if known and known.status in ("correct", "broken"):
            return known
        is_starter = str(answer.get(str(question.spec.answer_field))).endswith(_ADDED_LINE)
        files = key.starters if is_starter else solved_files
        return score({question.id: answer}, files, evidence)[question.id]

    trials = {}
    for name, question in lesson.questions.items():
        samples = list(_samples(question, sources))
        if question.spec.case_suite and sampled is not None and name not in sampled:
            samples = [sample for sample in samples if sample[0] == _SOLUTION]
        trials[name] = [_trial(question, sample, evidence, judge_code) for sample in samples]
        evidence = _after(trials[name][:1], evidence)
    return trials


def passing_untouched(key: AnswerKey, execute: Execute) -> list[str]:
    """Of the questions that test other cells too, those that a copy passes as it comes."""
    questions = key.lesson.questions
    answers = [
        {"checkpointId": name, **spec.answer_from(spec.starter)}
        for name, one in questions.items()
        if isinstance(spec := one.spec, CellAnswer) and spec.tests_other_cells and spec.points
    ]
    if not answers:
        return []
    grades = score_submission(
        key, from_answers(answers, questions), execute, ScoringOptions()
    ).grades
    return [name for one in answers if grades[name := one["checkpointId"]].result.passed]


def try_question(
    question: Question, above: Sequence[Question], sources: Mapping[str, str], judge_code: JudgeCode
) -> list[Trial]:
    """One question's trials. Those that it draws on get their first right sample."""
    evidence = Evidence(frozenset(sources), frozenset(one.id for one in above))
    if any(one.id in question.spec.mentions() for one in above):
        for one in (one for one in above if not one.spec.case_suite):
            first = _trial(one, next(_samples(one, sources)), evidence, judge_code)
            evidence = _after([first], evidence)
    return [_trial(question, one, evidence, judge_code) for one in _samples(question, sources)]


def _trial(question: Question, sample: _Sample, evidence: Evidence, judge_code: JudgeCode) -> Trial:
    is_executed = question.spec.case_suite and sample[1] != "blank"
    judge = judge_code if is_executed else judge_answer
    return Trial(*sample, judge(question, question.spec.answer_from(sample[2]), evidence))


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
        if spec.case_suite and isinstance(spec, CellAnswer):
            yield _SOLUTION, "right", sources.get(str(spec.cell))
            # With a line added, so that it is run and not just recognised as untouched.
            if not spec.tests_other_cells:
                yield "the starter code", "wrong", f"{spec.starter}{_ADDED_LINE}"
        for number, value in enumerate(spec.samples.wrong, 1):
            yield f"wrong sample {number}", "wrong", value
    yield "a blank", "blank", None
