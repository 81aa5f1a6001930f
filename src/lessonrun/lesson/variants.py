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
from lessonrun.lesson.pools import pooled, undrawn, without_questions
from lessonrun.lesson.question_yaml.parse import parse
from lessonrun.questions.expressions import calculate
from lessonrun.settings import Settings, first_mistake

STAMP = re.compile(r"\A# Your own values \(variant (\w+)\)")

_MAGIC = re.compile(r"\A\s*%%variant(?![^\s]).*")
# The spaces tell these from the braces of LaTeX and of YAML.
BLANK = re.compile(r"\{\{ +(?P<expression>.+?)(?::(?P<format>[^\s:\]})'\"]+))? +\}\}")


class Span(Settings):
    """A range of evenly spaced values, from which a parameter is drawn."""

    between: tuple[Decimal, Decimal]
    """The least and the greatest value, both included."""
    step: Decimal = Field(Decimal(1), gt=0)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.between[0] + self.step > self.between[1]:
            raise ValueError("between: the second must be at least one `step` above the first.")
        return self

    def pick(self, random_number: int) -> int | float:
        least, most = self.between
        value = least + self.step * (random_number % (int((most - least) / self.step) + 1))
        return int(value) if least == int(least) and self.step == int(self.step) else float(value)


@dataclass(frozen=True)
class Variant:
    """The parameter values that one learner gets."""

    values: Mapping[str, Any]
    stamp: str
    """A hash that identifies the variant. It cannot be made without knowing the values."""
    undrawn: frozenset[str] = frozenset()
    """The questions in pools that the learner does not get."""

    @classmethod
    def draw(cls, text: str, lesson_id: str, learner: str | None) -> Self:
        """Draw a learner's values for the parameters in a `%%variant` cell's YAML.

        Each parameter is drawn by its own hash, so adding one leaves the others as they were.
        """
        declared = parse(text)
        if not isinstance(declared, dict) or not declared:
            raise ValueError("list the parameters, as in `price: {between: [2, 9]}`.")
        seed = _seed(lesson_id, learner)
        values = {name: _pick(name, choices, seed) for name, choices in declared.items()}
        return cls(values, _hash(seed, repr(sorted(values.items())))[:16])

    @property
    def source(self) -> str:
        """The code that replaces the `%%variant` cell: an assignment for each value."""
        lines = [f"{name} = {value!r}" for name, value in self.values.items()]
        return "\n".join([f"# Your own values (variant {self.stamp})", *lines])

    def fill(self, text: str) -> str:
        """Replace each `{{ expression }}` or `{{ expression:format }}` by its value."""

        def filled(blank: re.Match[str]) -> str:
            try:
                value = shown(calculate(blank["expression"], self.values), blank["format"])
                return f"({value})" if value[:1] == "-" and _is_in_algebra(blank) else value
            except NameError as error:
                cause = f"unknown name {error.name!r}. {suggest(str(error.name), self.values)}"
            except (ValueError, TypeError) as error:
                cause = f"{str(error).rstrip('.')}."
            line = text.count("\n", 0, blank.start()) + 1
            raise ValueError(f"line {line}: {blank[0]}: {cause}")

        return BLANK.sub(filled, text) if self.values else text


def _is_in_algebra(blank: re.Match[str]) -> bool:
    """Whether a negative value needs brackets, as in an `expression` question's `{{ b }}^2`."""
    text = blank.string
    before, after = text[: blank.start()].rpartition("\n")[2], text[blank.end() :]
    is_a_key = re.search(r"\b(?:answer|value|right|wrong):(?!.*feedback:)", before)
    is_alone = re.search(r"[:\[,] *\Z", before) and re.match(r" *(?:[,\]}\n]|\Z)", after)
    is_algebra = re.search(r"kind\W+expression", text)
    return bool(is_algebra and ((is_a_key and not is_alone) or re.match(r" *(?:\^|\*\*\w)", after)))


def shown(value: Any, form: str | None) -> str:
    plain = isinstance(value, float) and ".12g"  # 0.1 + 0.2 is shown as 0.3.
    return format(value, form or plain or "")


def split_variant(source: str) -> str | None:
    """Return the YAML of a `%%variant` cell, or None for any other cell."""
    match = _MAGIC.match(source)
    return source[match.end() :] if match else None


def draw_variant(notebook: Notebook, lesson_id: str, learner: str | None) -> Variant | None:
    """Draw a learner's variant, if the notebook has variants. No learner means the common one."""
    variant = None
    for position, cell in enumerate(notebook["cells"], 1):
        if cell["cell_type"] == "code" and (text := split_variant(cell["source"])) is not None:
            with _in_cell(position):
                if variant:
                    raise ValueError("a lesson has one %%variant cell. Join the two.")
                variant = Variant.draw(text, lesson_id, learner)
    return _with_pools(variant, notebook, _seed(lesson_id, learner))


def _with_pools(variant: Variant | None, notebook: Notebook, seed: str) -> Variant | None:
    own = variant or Variant({}, _hash(seed)[:16])
    questions = []
    for position, cell in enumerate(notebook["cells"], 1):
        if "pool" in cell["source"] and (question := split_question(cell["source"])):
            with _in_cell(position):
                questions.append((question[0], own.fill(question[1])))
    if not (in_pools := pooled(questions)):
        return variant
    left = undrawn(in_pools, lambda name: _hash(seed, "question", name))
    return Variant(own.values, _hash(own.stamp, *sorted(in_pools.keys() - left))[:16], left)


def vary(
    notebook: Notebook, lesson_id: str, learner: str | None, *, is_dealt: bool
) -> tuple[Notebook, Variant | None]:
    """Return the notebook with the learner's variant filled in, and that variant.

    Unless it `is_dealt`, it keeps every question of its pools, as its author needs it.
    """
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
    notebook = notebook | {"cells": cells}
    is_cut = is_dealt and variant.undrawn
    return without_questions(notebook, variant.undrawn) if is_cut else notebook, variant


@contextmanager
def _in_cell(position: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"cell {position}: {error}") from error


def _pick(name: Any, choices: Any, seed: str) -> Any:
    if not (isinstance(name, str) and name.isidentifier()) or keyword.iskeyword(name):
        raise ValueError(f"{name!r} cannot be the name of a Python variable. Rename it.")
    random_number = int(_hash(seed, name), 16)
    if isinstance(choices, list) and choices:
        choice = choices[random_number % len(choices)]
        return syntax.literal(repr(choice))  # As the cell will have it.
    if not isinstance(choices, dict):
        raise ValueError(f"{name}: give a list to pick from, or `{{between: [2, 9], step: 0.5}}`.")
    try:
        return Span.model_validate(choices).pick(random_number)
    except ValidationError as error:
        raise ValueError(f"{name}: {first_mistake(error)[1]}") from error


def _seed(lesson_id: str, learner: str | None) -> str:
    return f"{lesson_id}\n{(learner or '').strip().casefold()}"


def _hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
