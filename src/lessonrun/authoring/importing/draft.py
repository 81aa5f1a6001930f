"""The lesson that an import builds up, and the list of what could not be carried over."""

import ast
import io
import re
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from lessonrun import syntax
from lessonrun.lesson.ids import TAG_PREFIX, as_id
from lessonrun.lesson.names import names_in
from lessonrun.lesson.notebook import new_cell
from lessonrun.questions.solutions import strip_solutions

_KEPT_TAGS = ("raises-exception", "skip-execution")


@dataclass
class Draft:
    cells: list[dict[str, Any]] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be carried over."""
    files: list[str] = field(default_factory=list)
    """The files that the other tool's settings name."""
    private_files: list[str] = field(default_factory=list)
    """The files that the other tool keeps from learners."""
    answer_cells: dict[str, frozenset[str]] = field(default_factory=dict)
    """The checkpoints that hold a solution, and the names that each defines."""
    _ids: set[str] = field(default_factory=set)

    def unique_id(self, name: str) -> str:
        """Reserve and return a safe id for `name` that no other cell has."""
        found, number = as_id(name), 1
        while found.casefold() in self._ids:
            number += 1
            found = f"{as_id(name)}-{number}"
        self._ids.add(found.casefold())
        return found

    def question_id(self, name: str) -> str:
        """Reserve a question's id, and note it as a loss if the name had to change."""
        if (found := self.unique_id(name)) != name:
            self.losses.append(f"The name {name!r} cannot be an id here, and is now {found!r}.")
        return found

    def add(self, cell: dict[str, Any], source: str | None = None, *tags: str) -> None:
        """Append a copy of a cell, with a new source and more tags if they are given."""
        kept = [tag for tag in cell["metadata"].get("tags", ()) if tag in _KEPT_TAGS]
        metadata = {"tags": [*tags, *kept]} if tags or kept else {}
        added = new_cell(
            cell["cell_type"], cell["source"] if source is None else source, **metadata
        )
        self.cells.append(added | {key: cell[key] for key in cell.keys() & {"attachments"}})

    def add_answer_cell(self, cell: dict[str, Any], source: str, checkpoint: str) -> None:
        """Append a cell that the learner answers in. If it marks no solution, all of it is one."""
        if not strip_solutions(source).removed:
            source = f"### BEGIN SOLUTION\n{source.strip()}\n### END SOLUTION"
        self.add(cell, source, f"{TAG_PREFIX}{checkpoint}")
        self.answer_cells[checkpoint] = names_in(source).defined

    def cell_tested_by(self, cases: list[dict[str, Any]]) -> str | None:
        """Guess which answer cell the cases test.

        That is the last one to define a name that they use, or else the last of all.
        """
        code = " ".join(case.get("assert") or case["run"] for case in cases)
        words = set(re.findall(r"\w+", code))
        named = [cell for cell, names in self.answer_cells.items() if names & words]
        return next(reversed(named or self.answer_cells), None)

    def add_question(self, name: str, **settings: Any) -> None:
        yaml, text = YAML(), io.StringIO()
        yaml.indent(mapping=2, sequence=4, offset=2)
        yaml.width = 10_000
        yaml.dump(_readable({k: v for k, v in settings.items() if v is not None and v != ""}), text)
        self.cells.append(new_cell("code", f"%%question {name}\n{text.getvalue().rstrip()}"))


def as_python(source: str) -> str:
    """Turn a cell's magics into calls, since a case is plain Python. Raises SyntaxError."""
    from IPython.core.inputtransformer2 import TransformerManager

    python: str = TransformerManager().transform_cell(source).strip()
    syntax.parse(python)
    return python


def as_statements(python: str) -> str:
    """Append `pass` to a lone expression, such as `assert_equal(a, b)`.

    A case would otherwise require the expression to be true.
    """
    body = syntax.parse(python).body
    return f"{python}\npass" if len(body) == 1 and isinstance(body[0], ast.Expr) else python


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _readable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_block = isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable()
    return LiteralScalarString(value) if is_block else value
