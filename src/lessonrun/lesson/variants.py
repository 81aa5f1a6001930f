"""Give each learner their own numbers: draw a `%%variant` cell's parameters, and fill them in.

What comes out is a plain notebook, which is read as a lesson like any other.
"""

import hashlib
import keyword
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from lessonrun import syntax
from lessonrun.errors import suggest
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.question_yaml import load
from lessonrun.questions.expressions import calculate
from lessonrun.settings import Settings, first_mistake

STAMP = re.compile(r"\A# Your own values \(variant (\w+)\)")

_MAGIC = re.compile(r"\A\s*%%variant(?![^\s]).*")
# The spaces tell these from the braces of LaTeX and of YAML.
_BLANK = re.compile(r"\{\{ +(?P<expression>.+?)(?::(?P<format>[^\s:\]})'\"]+))? +\}\}")


class Span(Settings):
    between: tuple[Decimal, Decimal]
    """The least and the greatest value, both included."""
    step: Decimal = Field(Decimal(1), gt=0)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.between[0] + self.step > self.between[1]:
            raise ValueError("between: the second must be at least one `step` above the first.")
        return self

    def pick(self, lot: int) -> int | float:
        least, most = self.between
        value = least + self.step * (lot % (int((most - least) / self.step) + 1))
        return int(value) if least == int(least) and self.step == int(self.step) else float(value)


@dataclass(frozen=True)
class Variant:
    values: Mapping[str, Any]
    stamp: str
    """Tells one copy from another. It cannot be made without knowing the copy's values."""

    @classmethod
    def draw(cls, text: str, lesson_id: str, learner: str | None) -> Self:
        """Each parameter has a lot of its own, so adding one leaves the others as they were."""
        declared = load(text)
        if not isinstance(declared, dict) or not declared:
            raise ValueError("list the parameters, as in `price: {between: [2, 9]}`.")
        seed = f"{lesson_id}\n{(learner or '').strip().casefold()}"
        values = {name: _pick(name, choices, seed) for name, choices in declared.items()}
        return cls(values, _hash(seed, repr(sorted(values.items())))[:16])

    @property
    def source(self) -> str:
        lines = [f"{name} = {value!r}" for name, value in self.values.items()]
        return "\n".join([f"# Your own values (variant {self.stamp})", *lines])

    def fill(self, text: str) -> str:
        """Replace each `{{ expression }}` or `{{ expression:format }}` by its value."""

        def filled(blank: re.Match[str]) -> str:
            try:
                value = calculate(blank["expression"], self.values)
                plain = isinstance(value, float) and ".12g"  # 0.1 + 0.2 is shown as 0.3.
                return format(value, blank["format"] or plain or "")
            except NameError as error:
                cause = f"unknown name {error.name!r}. {suggest(str(error.name), self.values)}"
            except (ValueError, TypeError) as error:
                cause = f"{str(error).rstrip('.')}."
            line = text.count("\n", 0, blank.start()) + 1
            raise ValueError(f"line {line}: {blank[0]}: {cause}")

        return _BLANK.sub(filled, text)


def split_variant(source: str) -> str | None:
    """The YAML of a `%%variant` cell."""
    match = _MAGIC.match(source)
    return source[match.end() :] if match else None


def draw_variant(notebook: Notebook, lesson_id: str, learner: str | None) -> Variant | None:
    """Without a learner, it is the common variant."""
    variant = None
    for position, cell in enumerate(notebook["cells"], 1):
        if cell["cell_type"] == "code" and (text := split_variant(cell["source"])) is not None:
            with _in_cell(position):
                if variant:
                    raise ValueError("a lesson has one %%variant cell. Join the two.")
                variant = Variant.draw(text, lesson_id, learner)
    return variant


def vary(
    notebook: Notebook, lesson_id: str, learner: str | None
) -> tuple[Notebook, Variant | None]:
    """The notebook as `learner` has it."""
    if (variant := draw_variant(notebook, lesson_id, learner)) is None:
        return notebook, None
    cells = []
    for position, cell in enumerate(notebook["cells"], 1):
        if cell["cell_type"] == "code" and split_variant(cell["source"]) is not None:
            cell = cell | {"source": variant.source, "metadata": {"tags": ["read-only"]}}
        elif cell["cell_type"] == "markdown" or split_question(cell["source"]):
            with _in_cell(position):
                cell = cell | {"source": variant.fill(cell["source"])}
        cells.append(cell)
    return notebook | {"cells": cells}, variant


@contextmanager
def _in_cell(position: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"cell {position}: {error}") from error


def _pick(name: Any, choices: Any, seed: str) -> Any:
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        raise ValueError(f"{name!r} cannot be the name of a Python variable. Rename it.")
    lot = int(_hash(seed, name), 16)
    if isinstance(choices, list) and choices:
        return syntax.literal(repr(choices[lot % len(choices)]))  # As the cell will have it.
    if not isinstance(choices, dict):
        raise ValueError(f"{name}: give a list to pick from, or `{{between: [2, 9], step: 0.5}}`.")
    try:
        return Span.model_validate(choices).pick(lot)
    except ValidationError as error:
        raise ValueError(f"{name}: {first_mistake(error)[1]}") from error


def _hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
