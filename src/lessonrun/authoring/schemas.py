"""JSON Schemas for lessonrun's formats, generated from the models that read and write them."""

import ast
import inspect
from collections import ChainMap
from collections.abc import Callable
from itertools import pairwise
from textwrap import dedent
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from lessonrun import syntax
from lessonrun.lesson.model import LessonSettings
from lessonrun.questions.registry import kind_class, kind_names
from lessonrun.records.cell import CellRecord
from lessonrun.records.journal import Entry
from lessonrun.records.result import Result

Schema = dict[str, Any]


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = GenerateJsonSchema.ignored_warning_kinds | {"non-serializable-default"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        """Leave out dict and list defaults, which are not in the form that an author writes."""
        found = super().default_schema(schema)
        if isinstance(found.get("default"), dict | list):
            del found["default"]
        return found

    def model_schema(self, schema: Any) -> Schema:
        """Describe each field by its docstring. pydantic would read those at every import."""
        found, model = super().model_schema(schema), schema["cls"]
        docstrings = ChainMap(*map(_field_docstrings, model.__mro__))
        for name, field in model.model_fields.items():
            own = found.get("properties", {}).get(field.alias or name)
            if own is not None and (text := docstrings.get(name)):
                own["description"] = text
        return found


def _field_docstrings(model: type) -> dict[str, str | None]:
    """Return the docstring, if it has one, of each field that a class itself declares."""
    try:
        (definition,) = syntax.parse(dedent(inspect.getsource(model))).body
    except (OSError, TypeError):  # It has no source.
        return {}
    found: dict[str, str | None] = {}
    for node, below in pairwise([*ast.iter_child_nodes(definition), None]):
        match node, below:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = inspect.cleandoc(text)
            case ast.AnnAssign(ast.Name(name)), _:
                found[name] = None
    return found


def _question() -> Schema:
    kinds = [kind_class(name) for name in kind_names()]
    references, shared = models_json_schema(
        [(kind, "validation") for kind in kinds], schema_generator=_Generator
    )
    return {
        "title": "Question",
        "description": "The YAML of a %%question cell.",
        "$dynamicAnchor": "question",
        "oneOf": list(references.values()),
        **shared,
    }


SCHEMAS: dict[str, Callable[[], Schema]] = {
    "cell-record": lambda: CellRecord.model_json_schema(schema_generator=_Generator),
    "result": lambda: Result.model_json_schema(schema_generator=_Generator),
    "journal-entry": lambda: Entry.model_json_schema(schema_generator=_Generator),
    "question": _question,
    "lesson-metadata": lambda: LessonSettings.model_json_schema(schema_generator=_Generator),
}


def schema(name: str) -> Schema:
    return {"$schema": GenerateJsonSchema.schema_dialect, **SCHEMAS[name]()}
