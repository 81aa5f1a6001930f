"""A lesson as its learners got it: the cells that a submission's cells can be."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lessonrun.lesson.ids import HAND_IN, SET_UP
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.questions.solutions import YOUR_ANSWER, bare_code, strip_solutions

Role = Literal["text", "question", "read-only", "editable", "answer"]

TOP = -1
"""The position of what comes before the lesson's first cell."""

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True, eq=False)
class GivenCell:
    """A cell of the learners' copy."""

    position: int
    role: Role
    name: str | None
    source: str
    """Without its solution."""
    names: frozenset[str] = frozenset()
    """What it defines, or what its solution does."""
    own_names: frozenset[str] = frozenset()
    """Those of them that no other cell defines."""
    tags: frozenset[str] = frozenset()
    solved: str = ""
    """For a code cell, its source with the solution."""

    @cached_property
    def bare(self) -> str:
        """Its source without what an editor or a comment may change."""
        return bare_text(self.source) if self.role == "text" else bare_code(self.source)


def outline(lesson: Lesson) -> list[GivenCell]:
    cells = list(_given_cells(lesson))
    if lesson.settings.released:
        cells = list(_with_tested_names(cells, lesson))
    uses = Counter(name for cell in cells for name in cell.names)
    return [
        replace(cell, own_names=frozenset(name for name in cell.names if uses[name] == 1))
        for cell in cells
    ]


def bare_text(source: str) -> str:
    """Markdown without its line breaks, which editors change, and otter's hidden markers."""
    return " ".join(_COMMENT.sub("", source).split())


def _with_tested_names(cells: Sequence[GivenCell], lesson: Lesson) -> Iterator[GivenCell]:
    """A learner's copy has no solutions, but its cases show what an answer is to define."""
    known: set[str] = set()
    for cell in cells:
        cases = [
            source
            for one in lesson.questions.values()
            if cell.name and one.spec.answer_cell == cell.name and one.spec.case_suite
            for source in one.spec.case_suite.sources
        ]
        used = names_in("\n".join(cases))
        names = cell.names | (used.read - used.bound - known)
        known |= names | names_in(cell.source).imported
        yield replace(cell, names=names)


def _given_cells(lesson: Lesson) -> Iterator[GivenCell]:
    code_cells = iter(lesson.cells)
    answer_cells = {question.spec.answer_cell for question in lesson.questions.values()} - {None}
    for position, raw in enumerate(lesson.varied(lesson.original)["cells"]):
        if raw["cell_type"] != "code":
            text = strip_solutions(raw["source"], YOUR_ANSWER).source
            yield GivenCell(position, "text", None, text)
        elif (cell := next(code_cells)).is_question:
            yield GivenCell(position, "question", cell.name, "")
        elif cell.source.strip() not in ("", SET_UP, HAND_IN):
            source = strip_solutions(cell.source).source
            names = names_in(source).defined
            role: Role = "read-only" if "read-only" in cell.tags else "editable"
            if cell.checkpoint in answer_cells:
                role, names = "answer", names | names_in(cell.source).defined
            yield GivenCell(
                position, role, cell.checkpoint, source, names, tags=cell.tags, solved=cell.source
            )
