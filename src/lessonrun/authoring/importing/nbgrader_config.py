"""Read the settings of an nbgrader course that bear on what learners get, without running them."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from lessonrun import syntax
from lessonrun.files import read_text

FILE = "nbgrader_config.py"

_LEVELS_UP = 3


@dataclass(frozen=True)
class Config:
    folder: Path | None = None
    values: dict[str, Any] = field(default_factory=dict)
    """Each `c.Class.setting = literal`, by `Class.setting`."""

    @classmethod
    def near(cls, notebook: Path) -> Self:
        for folder in notebook.resolve().parents[:_LEVELS_UP]:
            if (folder / FILE).is_file():
                return cls(folder, _assignments(read_text(folder / FILE)))
        return cls()

    def delimiters(self, what: str) -> tuple[str, str]:
        """The texts that begin and end a `solution`, a hidden `test` or a `mark_scheme`."""
        owner, usual = {
            "solution": ("ClearSolutions", "SOLUTION"),
            "test": ("ClearHiddenTests", "HIDDEN TESTS"),
            "mark_scheme": ("ClearMarkScheme", "MARK SCHEME"),
        }[what]
        begin, end = (
            str(self.values.get(f"{owner}.{edge}_{what}_delimeter", f"{edge.upper()} {usual}"))
            for edge in ("begin", "end")
        )
        return begin, end

    @property
    def code_stub(self) -> list[str]:
        stub = self.values.get("ClearSolutions.code_stub")
        stub = stub.get("python") if isinstance(stub, dict) else stub
        usual = "# YOUR CODE HERE\nraise NotImplementedError()"
        return str(usual if stub is None else stub).split("\n")

    @property
    def seconds(self) -> float:
        """The time that a cell is allowed."""
        given = (
            self.values.get(f"{owner}.timeout") for owner in ("Execute", "ExecutePreprocessor")
        )
        return next((one for one in given if isinstance(one, int | float) and one > 0), 30)

    def notebook(self, which: str) -> Path | None:
        """The `header` or the `footer` that goes on every notebook."""
        name = self.values.get(f"IncludeHeaderFooter.{which}")
        return self.folder / str(name) if self.folder and name else None


def _assignments(source: str) -> dict[str, Any]:
    found = {}
    with suppress(SyntaxError):
        for statement in syntax.parse(source).body:
            match statement:
                case ast.Assign([ast.Attribute(ast.Attribute(_, owner), name)], value):
                    with suppress(ValueError):
                        found[f"{owner}.{name}"] = _literal(value)
    return found


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name("dict"), [], keywords):
            return {one.arg: _literal(one.value) for one in keywords}
    return syntax.literal(ast.unparse(node))
