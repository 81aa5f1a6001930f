"""Check a lesson's questions: try their samples, and look for flaws in their solutions."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from lessonrun.authoring.check.report import Case
from lessonrun.authoring.check.rubrics import rubric_warnings
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import Broken
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.workers import LocalWorkers
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.local import LocalExecutor
from lessonrun.scoring.samples import passing_untouched, try_samples
from lessonrun.scoring.steps import solution_steps

_MAKES_A_SET = re.compile(r"set\(|\{[^{}:]*(?:,| for )[^{}:]*\}")


def check_questions(
    lesson: Lesson, execute: LocalExecutor, sampled: Container[str] | None = None
) -> Iterator[Case]:
    """A code question that is not among the `sampled` has only its solution tried."""
    key = AnswerKey(lesson, execute)
    try:
        solutions = key.solutions(*_with_other_hashes(lesson, execute) if sampled is None else ())
    except Broken:
        solutions = {}  # Each sample says why.
    free = passing_untouched(key, execute) if sampled is None else []
    for name, trials in try_samples(key, execute, sampled).items():
        flaws = solutions[name].flaws if name in solutions else ()
        problems = [flaw.text for flaw in flaws if flaw.effect != "warning"]
        fault, spec = lesson.questions[name].fault, lesson.questions[name].spec
        warnings = tuple(flaw.text for flaw in flaws if flaw.effect == "warning")
        if not any(flaw.effect == "broken" for flaw in flaws):
            news = [trial for trial in trials if not (problems and trial.is_the_solution)]
            problems += filter(None, (trial.problem for trial in news))
        warnings += tuple(rubric_warnings(spec))
        warnings += ("A copy in which nothing is written passes it.",) * (name in free)
        yield replace(Case.of(name, [fault] if fault else problems), warnings=warnings)


def _with_other_hashes(lesson: Lesson, execute: LocalExecutor) -> Iterator[Observations]:
    """Run the solutions where sets have another order, as they will in a learner's kernel."""
    suites = (one.spec.case_suite for one in lesson.questions.values() if not one.fault)
    if any(suite and suite.needs_solution for suite in suites) and _MAKES_A_SET.search(lesson.code):
        workspace = replace(execute.workspace, hash_seed="1")
        yield LocalWorkers(workspace).execute(Plan(solution_steps(lesson)))
