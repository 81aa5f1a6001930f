"""Put steps in an order that works: the notebook's, but with what a cell needs ahead of it.

A helper at the bottom of a notebook works for its author, who ran it first. So a helper is brought
forward where a name or a file would otherwise be missing. Only an answer can bring another answer
forward. The cells that the lesson gives stay where they are, and lend only their imports.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lessonrun.lesson.names import (
    Names,
    file_written_by,
    imports_everything,
    names_in,
    statements,
)
from lessonrun.runner.plan import CaseStep, CellStep, Step

_DEEPEST = 50

Role = Literal["given", "answer", "helper"]


class Ordered(NamedTuple):
    step: Step
    role: Role


def in_working_order(steps: Sequence[Ordered]) -> list[Step]:
    return _Sorter(steps).sorted()


class _Sorter:
    def __init__(self, steps: Sequence[Ordered]) -> None:
        self._waiting = dict(enumerate(steps))
        self._providers: dict[str, list[int]] = {}
        """By name, the cells that bind it."""
        self._writers: dict[str, int] = {}
        """By a file's stem, the first helper that writes it."""
        self._star_imports: list[int] = []
        for at, (step, role) in enumerate(steps):
            if isinstance(step, CellStep):
                for name in names_in(step.source).bound:
                    self._providers.setdefault(name, []).append(at)
                if role == "helper" and (file := file_written_by(step.source)):
                    self._writers.setdefault(PurePosixPath(file).stem, at)
                if imports_everything(step.source):
                    self._star_imports.append(at)
        self._defined: dict[str, frozenset[str]] = {}
        """Each name so far, and what calling it reads."""
        self._order: list[Step] = []

    def sorted(self) -> list[Step]:
        for at, (step, role) in list(self._waiting.items()):
            if at in self._waiting:
                is_scratch = role == "helper" and not names_in(step.source).bound
                movable: tuple[Role, ...] = (
                    ("helper", "answer") if role == "answer" else ("helper",)
                )
                self._add(at, () if is_scratch else movable, depth=0)
        return self._order

    def _add(self, at: int, movable: Collection[Role], depth: int) -> None:
        step = self._waiting.pop(at).step
        names = names_in(step.source)
        if depth < _DEEPEST:
            self._write_files(step.source, depth)
            self._provide(names, movable, depth)
        self._order.append(step)
        if not isinstance(step, CaseStep) or step.leaves_a_trace:
            self._defined |= {name: names.read_by.get(name, frozenset()) for name in names.bound}

    def _write_files(self, source: str, depth: int) -> None:
        for stem, at in self._writers.items():
            if at in self._waiting and re.search(rf"\b{re.escape(stem)}\b", source):
                self._add(at, (), depth + 1)

    def _provide(self, names: Names, movable: Collection[Role], depth: int) -> None:
        needed, seen = sorted(names.read), set(names.read)
        for name in needed:  # It grows, by what each function that is needed reads in turn.
            if movable and name not in names.bound and name not in self._defined:
                self._fetch(name, movable, depth)
            reads = (names.read_by if name in names.bound else self._defined).get(name, frozenset())
            needed += sorted(reads - seen)
            seen |= reads

    def _fetch(self, name: str, movable: Collection[Role], depth: int) -> None:
        """Run what would define a missing name: the next cell that binds it, or else any `*`."""
        later = next((at for at in self._providers.get(name, ()) if at in self._waiting), None)
        if later is not None and self._waiting[later].role in movable:
            self._add(later, movable, depth + 1)
            return
        for at in self._star_imports if later is None else [later]:
            for statement in (
                statements(self._waiting[at].step.source) if at in self._waiting else ()
            ):
                found = names_in(statement)
                is_wanted = (
                    imports_everything(statement) if later is None else name in found.imported
                )
                if is_wanted and not found.defined:
                    self._write_files(statement, depth)
                    self._order.append(CellStep(statement, is_learners=True))
                    self._defined |= dict.fromkeys(found.imported, frozenset())
        if later is None:
            self._star_imports = []
