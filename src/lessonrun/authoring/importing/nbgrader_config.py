"""Read the settings of an nbgrader course that bear on what learners get, without running them."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from lessonrun import syntax
from lessonrun.files import read_text
from lessonrun.lesson.notebook import as_mapping
from lessonrun.settings import listed

FILE = "nbgrader_config.py"

_LEVELS_UP = 3
_MATTER = re.compile(r"Clear\w+\.|IncludeHeaderFooter\.|CourseDirectory\.(?:ignore|include)")


@dataclass(frozen=True)
class Config:
    folder: Path | None = None
    values: dict[str, Any] = field(default_factory=dict)
    """Each `c.Class.setting = literal`, by `Class.setting`. One that is no literal is None."""

    @classmethod
    def near(cls, notebook: Path) -> Self:
        found = map(cls.of, notebook.resolve().parents[:_LEVELS_UP])
        return next((config for config in found if config.folder), cls())

    @classmethod
    def of(cls, folder: Path) -> Self:
        readers = {folder / FILE: _assignments, (folder / FILE).with_suffix(".json"): _entries}
        found = [read(read_text(file)) for file, read in readers.items() if file.is_file()]
        values = {name: value for settings in found for name, value in settings.items()}
        return cls(folder if found else None, values)

    @property
    def unread(self) -> list[str]:
        """The settings that matter here, and that only running the file would tell."""
        return [
            name for name, value in self.values.items() if value is None and _MATTER.match(name)
        ]

    @property
    def source_folder(self) -> str:
        return str(self.values.get("CourseDirectory.source_directory") or "source")

    @property
    def ignored(self) -> list[str]:
        """Globs for the names of the files and folders that nbgrader hands to nobody."""
        return list(map(str, listed(self.values.get("CourseDirectory.ignore") or [])))

    @property
    def text_stub(self) -> str:
        return str(self.values.get("ClearSolutions.text_stub") or "Write your answer.")

    def delimiters(self, what: str) -> tuple[str, str]:
        """The texts that begin and end a `solution`, a hidden `test` or a `mark_scheme`."""
        owner, usual = {
            "solution": ("ClearSolutions", "SOLUTION"),
            "test": ("ClearHiddenTests", "HIDDEN TESTS"),
            "mark_scheme": ("ClearMarkScheme", "MARK SCHEME"),
        }[what]
        begin, end = (
            str(self.values.get(f"{owner}.{edge}_{what}_delimeter") or f"{edge.upper()} {usual}")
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
    found: dict[str, Any] = {}
    with suppress(SyntaxError):
        for statement in syntax.parse(source).body:
            match statement:
                case ast.Assign([ast.Attribute(ast.Attribute(_, owner), name)], value):
                    found[f"{owner}.{name}"] = None
                    with suppress(ValueError):
                        found[f"{owner}.{name}"] = _literal(value)
                case ast.AugAssign(ast.Attribute(ast.Attribute(_, owner), name)) | ast.Expr(
                    ast.Call(ast.Attribute(ast.Attribute(ast.Attribute(_, owner), name)))
                ):
                    found[f"{owner}.{name}"] = None
    return found


def _entries(text: str) -> dict[str, Any]:
    sections = as_mapping(json.loads(text)).items()
    return {f"{owner}.{k}": v for owner, own in sections for k, v in as_mapping(own).items()}


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Call(ast.Name("dict"), [], keywords):
            return {one.arg: _literal(one.value) for one in keywords}
    return syntax.literal(ast.unparse(node))
