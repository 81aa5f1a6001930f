"""The instructor's lesson as grading uses it: one edition for each variant, with its solutions."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from lessonrun.errors import LessonrunError
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, read_notebook
from lessonrun.lesson.variants import draw_variant, vary
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Broken, Observation
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import Document
from lessonrun.runner.plan import Output, Step, digest
from lessonrun.scoring.plan import solution_steps
from lessonrun.submission.cells.outline import Slot, outline

Run = Callable[[Sequence[Step]], list[Output]]
"""Gives the steps' outputs, by executing them or from an earlier time. May raise `Broken`."""

_VERSION = version("lessonrun")


class Snapshot(Document):
    """The lesson as it was graded, so that a gradebook can be reviewed without it."""

    path: Path
    notebook: Notebook
    records: dict[str, CellRecord]

    @classmethod
    def of(cls, lesson: Lesson) -> Self:
        notebook = read_notebook(lesson.path)
        kept = ("cell_type", "source", "metadata")
        cells = [{key: cell[key] for key in kept} for cell in notebook["cells"]]
        metadata = {key: value for key, value in notebook["metadata"].items() if key != "widgets"}
        return cls(
            path=lesson.path.resolve(),
            notebook={"cells": cells, "metadata": metadata},
            records={name: one for name in sorted(lesson.sources) if (one := lesson.record(name))},
        )

    def lesson(
        self, learner: str | None = None, records: Mapping[str, CellRecord] | None = None
    ) -> Lesson:
        own = self.records if records is None else records
        return lesson_from(self.notebook, self.path, learner, own)


@dataclass(frozen=True)
class Solution:
    """What the instructor's own code gives for a question."""

    cases: list[Observation]
    error: str | None
    """The first failure of a cell above it."""


class Edition:
    def __init__(self, snapshot: Snapshot, learner: str | None, run: Run) -> None:
        self._snapshot, self._run = snapshot, run
        self._lock = threading.Lock()
        self._solutions: dict[str, Solution] | None = None
        self.lesson = snapshot.lesson(learner)
        if learner and self.lesson.sources:
            steps = solution_steps(self.lesson, recorded=self.lesson.sources)
            found = [output["record"] for output in run(steps) if "record" in output]
            records = {one["checkpointId"]: CellRecord.model_validate(one) for one in found}
            self.lesson = snapshot.lesson(learner, records)

    @cached_property
    def slots(self) -> list[Slot]:
        lesson = self.lesson
        return outline(lesson, vary(self._snapshot.notebook, lesson.id, lesson.settings.learner)[0])

    @cached_property
    def prints(self) -> dict[str, str]:
        """For each question, a digest of all in the lesson that its verdicts depend on."""
        lesson, settings = self.lesson, self.lesson.settings
        shared = _VERSION, repr(settings.scorer), settings.synonyms, settings.counts
        return {
            cell.name: digest(shared, cell.source, [*map(self._output_of, question.sources)])
            for cell in lesson.cells
            if (question := lesson.questions.get(cell.name))
        }

    def solution(self, question: str) -> Solution:
        with self._lock:
            if self._solutions is None:
                self._solutions = self._solve()
        return self._solutions[question]

    def secrets(self, question: str) -> str:
        """The hidden cases that a kernel has been sent by the time it answers this question."""
        sources = []
        for name, one in self.lesson.questions.items():
            if isinstance(one.spec, Code):
                sources += [case.source for case in one.spec.cases if case.hidden]
            if name == question:
                break
        return "\n".join(sources)

    def _solve(self) -> dict[str, Solution]:
        lesson = self.lesson
        steps = solution_steps(lesson, lesson.sources if lesson.settings.learner else ())
        expected = {cell.name for cell in lesson.cells if "raises-exception" in cell.tags}
        solutions, error = {}, None
        for step, output in zip(steps, self._run(steps), strict=True):
            if step.requests:
                solutions[str(step.name)] = Solution(output["cases"], error)
            elif output["error"] and step.name not in expected:
                error = error or f"{step.name}: {output['error']}"
        return solutions

    def _output_of(self, checkpoint: str) -> Any:
        record = (self.lesson.records or {}).get(checkpoint)
        return record and [record.stdout, record.displays, record.result, record.ran]


class Editions:
    """Keeps the common edition, and the few that are in use."""

    def __init__(self, snapshot: Snapshot, run: Run) -> None:
        self.snapshot = snapshot
        self.common = Edition(snapshot, None, run)
        self._personal = lru_cache(maxsize=16)(lambda learner: Edition(snapshot, learner, run))

    def of(self, learner: str | None) -> Edition:
        if learner is None or self.common.lesson.variant is None:
            return self.common
        try:
            return self._personal(learner)
        except LessonrunError as error:
            raise Broken(f"The lesson has no variant for {learner!r}: {error}") from error

    def stamp(self, learner: str | None) -> str | None:
        lesson = self.common.lesson
        variant = draw_variant(self.snapshot.notebook, lesson.id, learner)
        return variant.stamp if variant else None
