"""Turn an aligned submission, or the lesson's own solution, into steps to execute."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from lessonrun.lesson.ids import HAND_IN, SET_UP
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import Names, names_in
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.runner.plan import Step
from lessonrun.submission.cells.align import Alignment, Placed
from lessonrun.submission.cells.outline import TOP, Slot

_DEEPEST = 50

_Role = Literal["given", "answer", "helper"]


class _Planned(NamedTuple):
    step: Step
    role: _Role


def solution_steps(lesson: Lesson, recorded: Collection[str] = ()) -> list[Step]:
    steps = [
        _cases(lesson, cell.name)
        if cell.is_question
        else Step(cell.name, cell.source, recorded=cell.name in recorded)
        for cell in lesson.cells
        if "skip-execution" not in cell.tags and cell.source.strip() not in (SET_UP, HAND_IN)
    ]
    steps = [step for step in steps if step.source or step.requests]
    if variant := lesson.variant:  # If no code uses its values, one run serves every learner.
        others = [step for step in steps if step.source != variant.source]
        if variant.values.keys().isdisjoint(re.findall(r"\w+", " ".join(map(_code, others)))):
            steps = others
    return _trimmed(steps)


def submission_steps(
    lesson: Lesson,
    slots: Sequence[Slot],
    aligned: Alignment,
    asked: Collection[str],
    instead: Mapping[str, str],
) -> list[Step]:
    """In the lesson's order, with the cases of the `asked` questions.

    `instead` has code to run in place of the learner's cells for a checkpoint.
    """

    planned = [_Planned(Step(None, one.source), "helper") for one in aligned.code[TOP]]
    for slot in slots:
        theirs = aligned.code[slot.at]
        if slot.role == "question":
            cases = _cases(lesson, str(slot.name))
            if cases.requests and (slot.name in asked or cases.has_lasting_effects):
                planned.append(_Planned(cases, "answer"))
        elif slot.name and slot.name in instead:
            helpers = [one for one in theirs if one.is_helper]
            theirs = [*helpers, Placed(instead[slot.name], is_helper=False)]
        elif "skip-execution" in slot.tags:
            theirs = [one for one in theirs if one.is_helper]
        elif slot.role != "text" and slot.at not in aligned.filled:
            planned.append(_Planned(Step(None, slot.source), "given"))
        for one in theirs:
            step = Step(slot.name if slot.role == "answer" else None, one.source)
            own: _Role = "answer" if slot.role == "answer" else "given"
            planned.append(_Planned(step, "helper" if one.is_helper else own))
    return _trimmed(_Sorter(planned).sorted())


def _cases(lesson: Lesson, name: str) -> Step:
    spec = lesson.questions[name].spec
    return Step(name, requests=tuple(spec.requests()) if isinstance(spec, Code) else ())


def _code(step: Step) -> str:
    return step.source or "\n".join(request["run"] for request in step.requests)


def _trimmed(steps: list[Step]) -> list[Step]:
    """What comes after the last thing that is looked at cannot matter."""
    last = max((at for at, step in enumerate(steps) if step.requests or step.recorded), default=-1)
    return steps[: last + 1]


class _Sorter:
    """Keeps the order, but brings a cell forward where a name would otherwise be undefined.

    A helper at the bottom of a notebook works for its author, who ran it first. Only an answer can
    bring another answer forward, and the cells that the lesson gives stay where they are.
    """

    def __init__(self, planned: list[_Planned]) -> None:
        self._waiting = dict(enumerate(planned))
        self._providers: dict[str, list[int]] = {}
        for at, one in enumerate(planned):
            for name in names_in(one.step.source).bound:
                self._providers.setdefault(name, []).append(at)
        self._defined: dict[str, frozenset[str]] = {}
        """Each name so far, and what calling it reads."""
        self._order: list[Step] = []

    def sorted(self) -> list[Step]:
        for at, one in list(self._waiting.items()):
            if at in self._waiting:
                is_scratch = one.role == "helper" and not names_in(one.step.source).bound
                movable = ("helper", "answer") if one.role == "answer" else ("helper",)
                self._add(at, () if is_scratch else movable, depth=0)
        return self._order

    def _add(self, at: int, movable: Collection[str], depth: int) -> None:
        step = self._waiting.pop(at).step
        names = names_in(_code(step))
        if depth < _DEEPEST:
            self._provide(names, movable, depth)
        self._order.append(step)
        if step.has_lasting_effects:
            self._defined |= {name: names.read_by.get(name, frozenset()) for name in names.bound}

    def _provide(self, names: Names, movable: Collection[str], depth: int) -> None:
        needed, seen = sorted(names.read), set(names.read)
        for name in needed:  # It grows, by what each function that is needed reads in turn.
            if name not in names.bound and name not in self._defined:
                later = [at for at in self._providers.get(name, ()) if at in self._waiting]
                if later and self._waiting[later[0]].role in movable:
                    self._add(later[0], movable, depth + 1)
            reads = (names.read_by if name in names.bound else self._defined).get(name, frozenset())
            needed += sorted(reads - seen)
            seen |= reads
