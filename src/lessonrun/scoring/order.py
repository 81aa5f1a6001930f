"""Put steps in an order that works: the notebook's, but with what a cell needs ahead of it.

A helper at the bottom of a notebook works for its author, who ran it first. So a helper is brought
forward where a name or a file would otherwise be missing. Only an answer can bring another answer
forward. The cells that the lesson gives stay where they are, and lend only their imports. No import
is brought forward for a name that a case tests, since that would answer in the learner's place.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lessonrun.lesson.names import (
    Names,
    file_written_by,
    names_in,
    star_imports,
    statements,
)
from lessonrun.runner.plan import CaseStep, CellStep, Step

_DEEPEST = 50
_BORROW = """if {name!r} not in globals():
    try: from {module} import {name}
    except ImportError: pass"""
"""Takes one name. The whole of an `import *` could replace others, such as `random`."""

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
        self._star_imports: list[tuple[int, str]] = []
        """Each cell that has one, and the module."""
        for at, (step, role) in enumerate(steps):
            if isinstance(step, CellStep):
                for name in names_in(step.source).bound:
                    self._providers.setdefault(name, []).append(at)
                if role == "helper" and (file := file_written_by(step.source)):
                    self._writers.setdefault(PurePosixPath(file).stem, at)
                self._star_imports += [(at, module) for module in star_imports(step.source)]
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
            tested = names.read if isinstance(step, CaseStep) else frozenset()
            self._provide(names, tested, movable, depth)
        self._order.append(step)
        if not isinstance(step, CaseStep) or step.leaves_a_trace:
            self._defined |= {name: names.read_by.get(name, frozenset()) for name in names.bound}

    def _write_files(self, source: str, depth: int) -> None:
        for stem, at in self._writers.items():
            if at in self._waiting and re.search(rf"\b{re.escape(stem)}\b", source):
                self._add(at, (), depth + 1)

    def _provide(
        self, names: Names, tested: Collection[str], movable: Collection[Role], depth: int
    ) -> None:
        needed, seen = sorted(names.read), set(names.read)
        for name in needed:  # It grows, by what each function that is needed reads in turn.
            if movable and name not in names.bound and name not in self._defined:
                self._fetch(name, movable, depth, may_import=name not in tested)
            reads = (names.read_by if name in names.bound else self._defined).get(name, frozenset())
            needed += sorted(reads - seen)
            seen |= reads

    def _fetch(self, name: str, movable: Collection[Role], depth: int, *, may_import: bool) -> None:
        """Run what would define a missing name: the next cell that binds it, or else any `*`."""
        providers = (at for at in self._providers.get(name, ()) if at in self._waiting)
        later = next(
            (at for at in providers if may_import or name in self._names_at(at).defined), None
        )
        if later is not None and self._waiting[later].role in movable:
            self._add(later, movable, depth + 1)
        elif may_import:
            for source in list(self._imports_of(name, later)):
                self._write_files(source, depth)
                self._order.append(CellStep(source, is_learners=True))
                self._defined |= dict.fromkeys(names_in(source).imported, frozenset())

    def _imports_of(self, name: str, cell: int | None) -> Iterator[str]:
        """The cell's statements that import a name. With no cell, a try at each `*` to come."""
        if cell is None:
            for at, module in self._star_imports:
                if at in self._waiting:
                    yield _BORROW.format(name=name, module=module)
            return
        for statement in statements(self._waiting[cell].step.source):
            if name in names_in(statement).imported and not names_in(statement).defined:
                yield statement

    def _names_at(self, at: int) -> Names:
        return names_in(self._waiting[at].step.source)
