"""The lesson that an import builds up, and the list of what could not be carried over."""

import io
import re
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from lessonrun.lesson.ids import TAG_PREFIX, as_id, split_question
from lessonrun.lesson.names import names_in
from lessonrun.lesson.notebook import new_cell
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.solutions import bare_code, strip_solutions

_KEPT_TAGS = ("raises-exception", "skip-execution")


@dataclass
class Draft:
    cells: list[dict[str, Any]] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)
    """A sentence for each thing that could not be carried over."""
    remarks: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The files that the other tool hands out."""
    submitted: list[str] = field(default_factory=list)
    """The files that it collects from learners."""
    needed: set[str] = field(default_factory=set)
    """The files that a trial run asked for."""
    ids: dict[str, str] = field(default_factory=dict)
    """By its name there, each question that has another id here."""
    private_files: list[str] = field(default_factory=list)
    """The files that the other tool keeps from learners."""
    withheld: list[str] = field(default_factory=list)
    """Globs for the names of more such files, and of folders."""
    hands_out_all: bool = True
    """Whether it gives learners every other file beside the notebook."""
    answer_cells: dict[str, frozenset[str]] = field(default_factory=dict)
    """The checkpoints that hold a solution, and the names that each defines."""
    _questions: list[dict[str, Any]] = field(default_factory=list)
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
        """Reserve a question's id, and note it if the name had to change."""
        if (found := self.unique_id(name)) != name:
            self.remarks.append(f"The name {name!r} cannot be an id here, and is now {found!r}.")
            self.ids.setdefault(name, found)
        return found

    def add(self, cell: dict[str, Any], source: str | None = None, *tags: str) -> None:
        """Append a copy of a cell, with a new source and more tags if they are given."""
        kept = [tag for tag in cell["metadata"].get("tags", ()) if tag in _KEPT_TAGS]
        metadata = {"tags": [*tags, *kept]} if tags or kept else {}
        added = new_cell(
            cell["cell_type"], cell["source"] if source is None else source, **metadata
        )
        self.cells.append(added | {key: cell[key] for key in cell.keys() & {"attachments"}})

    def add_answer_cell(self, cell: dict[str, Any], source: str, name: str) -> str:
        """Append a cell that has a solution, and return its checkpoint.

        It is `volatile`, since neither tool compares a cell's output with an earlier run's.
        """
        checkpoint = self.unique_id(name)
        self.add(cell, source, f"{TAG_PREFIX}{checkpoint}", "volatile")
        self.answer_cells[checkpoint] = names_in(source).defined
        return checkpoint

    def add_code_question(
        self,
        name: str,
        prompt: str,
        cases: list[dict[str, Any]],
        cell: str | None = None,
        **more: Any,
    ) -> None:
        """Append tests. As before, they judge the whole notebook, whichever cell is theirs."""
        if not self.answer_cells:
            source = "# Any code that you need.\n### BEGIN SOLUTION NO PROMPT\n### END SOLUTION"
            self.add_answer_cell(new_cell("code", ""), source, f"{name}-cell")
        cell = cell or self._cell_tested_by(cases)
        settings = {"kind": "code", "prompt": prompt, "cell": cell, "run_untouched": True}
        self.add_question(self.question_id(name), **settings, **more, cases=cases)

    def add_question(self, name: str, **settings: Any) -> None:
        self.cells.append(new_cell("code", f"%%question {name}\n{as_yaml(settings).rstrip()}"))
        self._questions.append(settings)

    def whole_text(self) -> str:
        return "\n".join([*self._sources(), *texts_in(self._questions)])

    def whole_code(self) -> str:
        """The code of the cells and cases, without comments."""
        cells = (one["source"] for one in self.cells if one["cell_type"] == "code")
        cases = texts_in([one.get("cases") for one in self._questions])
        code = bare_code("\n".join([*(one for one in cells if not split_question(one)), *cases]))
        return re.sub(r"(?m)\s#[^'\"\n]*$", "", code)

    def shown_text(self) -> str:
        """All that learners can read."""
        cases = (case for one in self._questions for case in one.get("cases", ()))
        asked = [
            *(one["prompt"] for one in self._questions),
            *(c for c in cases if "hidden" not in c),
        ]
        return "\n".join(
            [*(strip_solutions(one).source for one in self._sources()), *texts_in(asked)]
        )

    def solution_text(self) -> str:
        return "\n".join(text for one in self._sources() for text in strip_solutions(one).removed)

    def _sources(self) -> list[str]:
        return [cell["source"] for cell in self.cells if not split_question(cell["source"])]

    def _cell_tested_by(self, cases: list[dict[str, Any]]) -> str:
        """The last answer cell to define a name that the cases use, or else the last of all."""
        names = names_in("\n".join(case.get("assert") or case["run"] for case in cases))
        used = names.read.union(*names.read_by.values())
        for wanted in (used - names.bound, used):
            if named := [cell for cell, defined in self.answer_cells.items() if defined & wanted]:
                return named[-1]
        return next(reversed(self.answer_cells))


def as_yaml(settings: dict[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 10_000
    yaml.dump(_readable({k: v for k, v in settings.items() if v is not None and v != ""}), text)
    return text.getvalue()


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _readable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_block = isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable()
    return LiteralScalarString(value) if is_block else value
