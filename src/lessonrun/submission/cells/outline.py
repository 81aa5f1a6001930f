"""A lesson as its learners got it: the places that a submission's cells can belong to."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lessonrun.lesson.ids import HAND_IN, SET_UP
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.lesson.notebook import Notebook
from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.solutions import YOUR_ANSWER, code_lines, strip_solutions

Role = Literal["text", "question", "fixed", "editable", "answer"]

TOP = -1
"""The position of what comes before the lesson's first cell."""

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Slot:
    at: int
    role: Role
    name: str | None
    source: str
    """Without its solution."""
    names: frozenset[str] = frozenset()
    """What it defines, or what its solution does."""
    own_names: frozenset[str] = frozenset()
    """Those of them that no other cell defines."""
    tags: frozenset[str] = frozenset()

    @cached_property
    def gist(self) -> str:
        return text_gist(self.source) if self.role == "text" else code_gist(self.source)


def outline(lesson: Lesson, notebook: Notebook) -> list[Slot]:
    slots = list(_slots(lesson, notebook))
    uses = Counter(name for slot in slots for name in slot.names)
    return [
        replace(slot, own_names=frozenset(name for name in slot.names if uses[name] == 1))
        for slot in slots
    ]


def code_gist(source: str) -> str:
    return "\n".join(code_lines(source))


def text_gist(source: str) -> str:
    """Editors reflow text, and otter hides markers in it."""
    return " ".join(_COMMENT.sub("", source).split())


def _slots(lesson: Lesson, notebook: Notebook) -> Iterator[Slot]:
    cells = iter(lesson.cells)
    answered_in = {cell_of(question.spec) for question in lesson.questions.values()} - {None}
    for at, raw in enumerate(notebook["cells"]):
        if raw["cell_type"] != "code":
            yield Slot(at, "text", None, strip_solutions(raw["source"], YOUR_ANSWER).source)
        elif (cell := next(cells)).is_question:
            yield Slot(at, "question", cell.name, "")
        elif cell.source.strip() not in ("", SET_UP, HAND_IN):
            stripped = strip_solutions(cell.source)
            is_answer = cell.checkpoint in answered_in
            role: Role = "fixed" if "read-only" in cell.tags else "editable"
            role = "answer" if is_answer else role
            given, solved = names_in(stripped.source).defined, names_in(cell.source).defined
            names = given | solved if is_answer else given
            yield Slot(at, role, cell.checkpoint, stripped.source, names, tags=cell.tags)
