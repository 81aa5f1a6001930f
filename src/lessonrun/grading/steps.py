"""Turn an aligned submission, or the lesson's own solution, into steps to execute."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from lessonrun.grading.align import TOP, Alignment
from lessonrun.grading.outline import Slot
from lessonrun.lesson.ids import HAND_IN, SET_UP
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import Names, names_in
from lessonrun.questions.code import Code
from lessonrun.runner.program import Step

_DEEPEST = 50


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

    def steps() -> Iterator[Step]:
        yield from (Step(None, source) for source in aligned.code[TOP])
        for slot in slots:
            if slot.name and slot.name in instead:
                yield Step(slot.name, instead[slot.name])
                continue
            if "skip-execution" in slot.tags:
                continue
            if slot.role == "question":
                cases = _cases(lesson, str(slot.name))
                if cases.requests and (slot.name in asked or cases.has_lasting_effects):
                    yield cases
            elif slot.role != "text" and slot.at not in aligned.filled:
                yield Step(None, slot.source)
            name = slot.name if slot.role == "answer" else None
            yield from (Step(name, source) for source in aligned.code[slot.at])

    return _trimmed(_Sorter(list(steps())).sorted())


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

    A helper at the bottom of a notebook works for its author, who ran it first.
    """

    def __init__(self, steps: list[Step]) -> None:
        self._waiting = dict(enumerate(steps))
        self._providers: dict[str, list[int]] = {}
        for at, step in enumerate(steps):
            names = names_in(step.source)
            for name in names.defined | names.imported:
                self._providers.setdefault(name, []).append(at)
        self._defined: dict[str, frozenset[str]] = {}
        """Each name so far, and what calling it reads."""
        self._order: list[Step] = []

    def sorted(self) -> list[Step]:
        for at in list(self._waiting):
            if at in self._waiting:
                self._add(at, depth=0)
        return self._order

    def _add(self, at: int, depth: int) -> None:
        step = self._waiting.pop(at)
        names = names_in(_code(step))
        if depth < _DEEPEST:
            self._provide(names, depth)
        self._order.append(step)
        if step.has_lasting_effects:
            own = names.defined | names.imported
            self._defined |= {name: names.read_by.get(name, frozenset()) for name in own}

    def _provide(self, names: Names, depth: int) -> None:
        needed, seen = sorted(names.read), set(names.read)
        for name in needed:  # It grows, by what each function that is needed reads in turn.
            is_own = name in names.defined or name in names.imported
            if not (is_own or name in self._defined):
                later = [at for at in self._providers.get(name, ()) if at in self._waiting]
                if later:
                    self._add(later[0], depth + 1)
            reads = (names.read_by if is_own else self._defined).get(name, frozenset())
            needed += sorted(reads - seen)
            seen |= reads
