"""Read the questions of an open notebook, each by itself, and find the author's mistakes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lessonrun.learner.notebook import OpenNotebook
from lessonrun.lesson.ids import checkpoint_id, split_question
from lessonrun.lesson.load import check_links
from lessonrun.lesson.model import Cell, Comparison, reference_folder
from lessonrun.lesson.notebook import as_mapping
from lessonrun.lesson.question_yaml.read import load, read_question
from lessonrun.lesson.variants import Variant, split_variant
from lessonrun.questions.judging import Question
from lessonrun.questions.registry import KEYLESS, kind_names
from lessonrun.questions.solutions import strip_solutions
from lessonrun.questions.spec import Spec

_SHARED_SETTINGS = Spec.model_fields.keys() - {"derived", "samples"}


class MissingKind(Spec):
    """Stands in for a question whose kind is not installed here. The kernel may have it."""


@dataclass
class Contents:
    questions: dict[str, Question] = field(default_factory=dict)
    mistakes: dict[int, str] = field(default_factory=dict)
    """By the cell's position."""


def read_contents(opened: OpenNotebook, sources: Mapping[str, str]) -> Contents:
    """`sources` has each checkpoint's code."""
    contents, variant = Contents(), None
    with suppress(ValueError):  # Its cell is reported below.
        variant = opened.variant()
    cells = _code_cells(opened)
    for position, cell in cells.items():
        try:
            if opened.is_authors:
                _check_cell(opened, cell, cells)
            if (split := split_question(cell.source)) and cell.checkpoint:
                question = _read_or_stand_in(opened, cell.name, split[1], sources, variant)
                above = dict(contents.questions)
                contents.questions.setdefault(cell.name, question)
                if isinstance(question.spec, MissingKind) or question.fault:
                    raise ValueError(question.fault)
                if opened.is_authors:
                    check_links(question, list(cells.values()), cell, above)
        except ValueError as error:
            contents.mistakes[position] = str(error)
    return contents


def read_in(
    opened: OpenNotebook, name: str, text: str, sources: Mapping[str, str], variant: Variant | None
) -> Question:
    """Read a question's YAML with its notebook's settings, or raise `ValueError`."""
    reference = cache(reference_folder(opened.path, opened.lesson_id).read)
    resolver = opened.settings.resolver(reference, sources)
    return read_question(name, variant.fill(text) if variant else text, resolver)


def missing_kinds(settings: Mapping[str, Any]) -> Iterator[str]:
    """The kinds in a question's settings, or in its view, that are not installed."""
    if isinstance(kind := settings.get("kind"), str) and kind not in (*KEYLESS, *kind_names()):
        yield kind
    parts = settings.get("parts")
    for part in parts if isinstance(parts, list) else as_mapping(parts).values():
        yield from missing_kinds(as_mapping(part))


def _read_or_stand_in(
    opened: OpenNotebook, name: str, text: str, sources: Mapping[str, str], variant: Variant | None
) -> Question:
    try:
        return read_in(opened, name, text, sources, variant)
    except ValueError as error:
        with suppress(ValueError):
            settings = as_mapping(load(variant.fill(text) if variant else text))
            if any(missing_kinds(settings)):
                shared = {key: settings[key] for key in settings.keys() & _SHARED_SETTINGS}
                return Question(name, MissingKind.model_validate(shared), fault=str(error))
        raise


def _code_cells(opened: OpenNotebook) -> dict[int, Cell]:
    exactly, cells = Comparison.model_construct(), {}
    for position, (cell, name) in enumerate(
        zip(opened.notebook["cells"], opened.names, strict=True)
    ):
        if cell["cell_type"] == "code":
            source, tags = cell["source"], frozenset(cell["metadata"].get("tags", ()))
            cells[position] = Cell(
                position + 1, source, tags, name, bool(split_question(source)), exactly
            )
    return cells


def _check_cell(opened: OpenNotebook, cell: Cell, cells: Mapping[int, Cell]) -> None:
    """Raise `ValueError` for what `check` would refuse in a cell, apart from its question."""
    name = checkpoint_id(cell.source, cell.tags)
    if (text := split_variant(cell.source)) is not None:
        opened.variant(text)
    elif not cell.is_question:
        strip_solutions(cell.source)
    above = (other for other in cells.values() if other.number < cell.number and other.checkpoint)
    for twin in (other for other in above if name and other.name.casefold() == name.casefold()):
        raise ValueError(f"duplicate id {name!r}, which cell {twin.number} has too. Rename one.")
