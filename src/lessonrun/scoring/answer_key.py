"""The instructor's lesson as scoring uses it: a variant, and what its solutions give."""

import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from lessonrun.digests import code_digest, digest
from lessonrun.errors import LessonrunError
from lessonrun.lesson.files import starter_of
from lessonrun.lesson.load import dealt, variant_of
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.variants import draw_variant
from lessonrun.questions.marks import Broken
from lessonrun.questions.spec import Spec
from lessonrun.questions.suite import Flaw
from lessonrun.records.observation import Observation
from lessonrun.runner.plan import Execute, Observations, Plan
from lessonrun.scoring.steps import solution_steps
from lessonrun.submission.cells.outline import GivenCell, outline

_RANDOM = re.compile(r"random|\.sample\(|uuid|secrets")
_RUNS_IF_RANDOM = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Solution:
    """What the instructor's own code gives for a question."""

    cases: Sequence[Observation] = ()
    flaws: Sequence[Flaw] = ()
    error: str | None = None
    """The first failure of a cell above it."""


class AnswerKey:
    def __init__(self, lesson: Lesson, execute: Execute, common: "AnswerKey | None" = None) -> None:
        """`common` is the key of the common variant, if this is another's."""
        self.lesson, self._execute, self._common = lesson, execute, common
        self._lock = threading.Lock()
        self._solutions: dict[str, Solution] | None = None

    @cached_property
    def outline(self) -> list[GivenCell]:
        return outline(self.lesson)

    @cached_property
    def digests(self) -> dict[str, str]:
        """For each question, a digest of all in the lesson that its verdicts depend on."""
        lesson, settings = self.lesson, self.lesson.settings
        shared = repr(settings.scorer), lesson.scorer, settings.synonyms, settings.counts
        return {
            cell.name: digest(shared, cell.source, [*map(self._output_of, question.sources)])
            for cell in lesson.cells
            if (question := lesson.questions.get(cell.name))
        }

    @cached_property
    def files(self) -> dict[str, str]:
        return self._common.files if self._common else self.lesson.file_digests()

    @cached_property
    def starters(self) -> dict[str, bytes]:
        """The `submit` files as learners got them."""
        if self._common:
            return self._common.starters
        return {name: starter_of(file) for name, file in self.lesson.submitted().items()}

    def solutions(self, *again: Observations) -> dict[str, Solution]:
        """By question that has cases. They are executed once, and held against any runs `again`."""
        with self._lock:
            if self._solutions is None or again:
                self._solutions = self._solve(again)
            return self._solutions

    def hidden_cases_up_to(self, question: str) -> str:
        """The hidden cases and files that a kernel has by the time it answers this question."""
        sources = list(self.lesson.settings.grading_files)
        for name, one in self.lesson.questions.items():
            sources += suite.hidden if (suite := one.spec.case_suite) else ()
            if name == question:
                break
        return "\n".join(sources)

    def _solve(self, again: Sequence[Observations]) -> dict[str, Solution]:
        lesson = self.lesson
        suites = {
            name: suite
            for name, one in lesson.questions.items()
            if (suite := one.spec.case_suite) and not one.fault
        }
        if lesson.settings.released or not suites:  # A learner's copy has no solutions.
            return dict.fromkeys(suites, Solution())
        _log.debug("%s: running the solutions", lesson.id)
        steps = solution_steps(lesson, lesson.sources if lesson.settings.learner else ())
        count = 1
        if not self._common and any(suite.needs_solution for suite in suites.values()):
            count = _RUNS_IF_RANDOM if _RANDOM.search(Plan(steps).code) else 2
        plans = (Plan(steps, repeat, is_apart=repeat == 1) for repeat in range(count))
        runs = [*map(self._execute, plans), *again]
        expected = {cell.name for cell in lesson.cells if "raises-exception" in cell.tags}
        solutions = {}
        for name, suite in suites.items():
            errors = (
                f"{step.name}: {outcome.error}"
                for step, outcome in runs[0].cells(before=name)
                if outcome.error and step.name not in expected
            )
            error = next(errors, None)
            flaws = list(suite.flaws([run.cases[name] for run in runs], error))
            if self._common:  # Only the common variant is run twice.
                flaws += [
                    one for one in self._common.solutions()[name].flaws if one.effect == "review"
                ]
            solutions[name] = Solution(runs[0].cases[name], flaws, error)
        return solutions

    def _output_of(self, checkpoint: str) -> Any:
        record = self.lesson.record(checkpoint)
        return record and [record.stdout, record.displays, record.result, record.ran]


class AnswerKeys:
    """The keys of a lesson's variants. It keeps the common one, and the few that are in use."""

    def __init__(self, lesson: Lesson, execute: Execute) -> None:
        self.common = common = AnswerKey(lesson, execute)
        self._dealt = AnswerKey(dealt(lesson), execute, common) if lesson.undrawn else common
        self._personal: Callable[[str], AnswerKey] = lru_cache(maxsize=16)(
            lambda learner: AnswerKey(variant_with_keys(lesson, learner, execute), execute, common)
        )

    def of(self, learner: str | None) -> AnswerKey:
        if learner is None or self.common.lesson.variant is None:
            return self._dealt
        try:
            return self._personal(learner)
        except LessonrunError as error:
            raise Broken(f"The lesson has no variant for {learner!r}: {error}") from error

    def stamp(self, learner: str | None) -> str | None:
        lesson = self.common.lesson
        variant = draw_variant(lesson.original, lesson.id, learner)
        return variant.stamp if variant else None


def variant_with_keys(lesson: Lesson, learner: str | None, execute: Execute) -> Lesson:
    """A learner's variant, which is run if keys come from its output."""
    own = variant_of(lesson, learner)
    if not (own.variant and own.settings.learner and own.sources):
        return own
    return with_fresh_keys(own, execute)


def with_fresh_keys(lesson: Lesson, execute: Execute) -> Lesson:
    """Run a lesson, and take its computed keys from that run in place of its reference records."""
    cells = execute(Plan(solution_steps(lesson, recorded=lesson.sources))).cells()
    records = {one.record.checkpoint_id: one.record for _, one in cells if one.record}
    return variant_of(lesson, lesson.settings.learner, records)


def judging_code(spec: Spec) -> list[str]:
    """Digests of the code that judges a question: lessonrun's, and that of any added kind in it."""
    return [code_digest(package) for package in sorted(judging_packages(spec))]


def judging_packages(spec: Spec) -> set[str]:
    return {"lessonrun", *_packages(spec)}


def _packages(spec: Spec) -> Iterator[str]:
    yield type(spec).__module__.partition(".")[0]
    for child in spec.children().values():
        if isinstance(child, Spec):
            yield from _packages(child)
