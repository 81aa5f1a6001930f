"""What is to be executed, and what came of it.

These are plain data, so that they can be sent to another machine and stored.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile
from typing import Literal

from lessonrun.digests import digest
from lessonrun.records.cell import CellRecord, CellStatus
from lessonrun.records.formats import Document
from lessonrun.records.observation import Observation, Request
from lessonrun.records.shown import Shown


@dataclass(frozen=True)
class CellStep:
    source: str
    name: str | None = None
    """The checkpoint that it belongs to."""
    is_learners: bool = False
    """The learner wrote it, so it is resumed if it stops for want of something of theirs."""
    recorded: bool = False
    input: tuple[str, ...] | None = None
    """The lines that its `input()` gets."""
    shared_by: Literal["class", "variant"] | None = None
    """Who can share one run of it, if it is one of the given cells that the plan begins with."""


@dataclass(frozen=True)
class CaseStep:
    question: str
    requests: tuple[Request, ...]

    @property
    def source(self) -> str:
        return "\n".join(request.run for request in self.requests)

    @property
    def leaves_a_trace(self) -> bool:
        return any(request.keep for request in self.requests)


Step = CellStep | CaseStep


@dataclass(frozen=True)
class Plan:
    """The cells and cases to execute, in order, in a new kernel."""

    steps: tuple[Step, ...]
    repeat: int = 0
    """Tells apart runs of the same steps, where the point is to see whether they agree."""
    files: tuple[tuple[str, bytes], ...] | None = None
    """What stands in place of the lesson's `submit` files, by path from the notebook's folder."""
    is_apart: bool = False
    """It shares no work with other plans, which would hide that their opening varies."""

    def opening(self) -> list[tuple[str, ...]]:
        """Return the cells that it can share with the class, and then those with its variant."""
        cells = (step for step in self.steps if isinstance(step, CellStep) and not self.is_apart)
        parts = groupby(takewhile(lambda step: step.shared_by, cells), lambda step: step.shared_by)
        return [tuple(step.source for step in part) for _, part in parts]

    @property
    def code(self) -> str:
        """Its Python, in which a module is as the cell that would write it."""
        modules = (
            f"%%writefile {name}\n{data.decode(errors='replace')}"
            for name, data in self.files or ()
            if name.endswith(".py")
        )
        return "\n".join([*(step.source for step in self.steps), *modules])

    def keys(self, setting: str) -> list[str]:
        """For each step, a digest of it, the `setting`, and all before it that leaves a trace."""
        keys, before = [], digest(setting, self.repeat, self.files)
        for step in self.steps:
            if isinstance(step, CellStep):
                before = digest(before, step.source, step.is_learners, step.input)
                keys.append(digest(before, step.recorded and step.name))
            else:
                keys.append(digest(before, step.question, step.requests))
                before = keys[-1] if step.leaves_a_trace else before
        return keys


class CellOutcome(Document):
    status: CellStatus
    error: str | None = None
    obstacles: tuple[str, ...] = ()
    """The errors that were passed over in resuming it."""
    record: CellRecord | None = None
    outputs: tuple[Shown, ...] = ()
    """What it showed, if the learner wrote it."""

    @property
    def finished(self) -> bool:
        return self.status in ("ok", "error")


class CaseOutcomes(Document):
    cases: tuple[Observation, ...]


StepOutcome = CellOutcome | CaseOutcomes


@dataclass(frozen=True)
class Observations:
    """An outcome for each step of a plan."""

    plan: Plan
    outcomes: tuple[StepOutcome, ...]

    @cached_property
    def cases(self) -> dict[str, tuple[Observation, ...]]:
        """By question, what its cases gave."""
        return {
            step.question: outcome.cases
            for step, outcome in zip(self.plan.steps, self.outcomes, strict=True)
            if isinstance(step, CaseStep) and isinstance(outcome, CaseOutcomes)
        }

    def cells(self, before: str | None = None) -> Iterator[tuple[CellStep, CellOutcome]]:
        """The cells, or those that ran `before` a question's cases."""
        for step, outcome in zip(self.plan.steps, self.outcomes, strict=True):
            if isinstance(step, CaseStep) and step.question == before:
                return
            if isinstance(step, CellStep) and isinstance(outcome, CellOutcome):
                yield step, outcome


Execute = Callable[[Plan], Observations]
"""Executes a plan, or recalls what it gave. Raises `Broken` if the fault is the machine's."""
