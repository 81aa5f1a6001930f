"""Warn where a `{{ blank }}` or a `%%variant` cell does not mean what it seems to."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from lessonrun import syntax
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.question_yaml.slips import variant_slips
from lessonrun.lesson.variants import BLANK, Variant, shown, split_variant
from lessonrun.numbers.figures import round_half_up
from lessonrun.questions.expressions import calculate

_DRAWS = 400
_UNSPACED = re.compile(r"\{\{(?! [^\n]*? \}\}) ?([^{}\n]+?)(?::[^\s{}]+)? ?\}\}")
_AS_TAUGHT = "Write round_half_up(x, places), unless copies with this key are already out."


class Blanks:
    def __init__(self, lesson: Lesson) -> None:
        self._lesson, self._cells = lesson, lesson.original["cells"]
        self._names = set(lesson.variant.values if lesson.variant else ())
        declared = (
            split_variant(one["source"]) for one in self._cells if one["cell_type"] == "code"
        )
        self._declared = next((text for text in declared if text is not None), None)

    def warnings(self, cell: dict[str, Any]) -> Iterator[str]:
        """For a cell as its author wrote it."""
        source = cell["source"]
        if cell["cell_type"] == "code" and (text := split_variant(source)) is not None:
            yield from map(str, variant_slips(text))
            yield from self._unused(cell)
        elif cell["cell_type"] == "markdown" or split_question(source):
            for at, warning in self._in_text(source):
                yield f"line {source.count(chr(10), 0, at) + 1}: {warning}"
        else:
            for blank in (
                one for one in BLANK.finditer(source) if one["expression"] in self._names
            ):
                yield f"{blank[0]} is not filled in within code. Write {blank['expression']}."

    def _unused(self, own: dict[str, Any]) -> Iterator[str]:
        others = (cell["source"] for cell in self._cells if cell is not own)
        for name in sorted(self._names - set(re.findall(r"\w+", " ".join(others)))):
            yield f"the parameter {name} is never used."

    def _in_text(self, source: str) -> Iterator[tuple[int, str]]:
        for found in _UNSPACED.finditer(source):
            if self._names & set(re.findall(r"(?<![\\\w])\w+", found[1])) and self._works(found[1]):
                spaced = f"{{{{ {found[0][2:-2].strip()} }}}}"
                yield found.start(), f"{found[0]} is left as it is. To fill it in, write {spaced}."
        for blank in BLANK.finditer(source):
            expression, form = blank["expression"], blank["format"]
            is_a_key = re.search(r"\b(?:answer|value): *\Z", source[: blank.start()])
            if self._declared is None:
                if split_question(source) and "`" not in source and expression.isidentifier():
                    yield blank.start(), f"{blank[0]} is left as it is: there is no %%variant cell."
            elif any(
                isinstance(n, ast.BitXor) for n in ast.walk(syntax.parse_expression(expression))
            ):
                yield blank.start(), f"in {blank[0]}, ^ is exclusive or. For a power, write **."
            elif difference := self._rounded_otherwise(expression, form if is_a_key else None):
                yield blank.start(), f"{blank[0]} rounds a half down: {difference}. {_AS_TAUGHT}"

    def _works(self, expression: str) -> bool:
        with suppress(NameError, ValueError):
            return calculate(expression, self._draws[0]) is not None
        return False

    def _rounded_otherwise(self, expression: str, form: str | None) -> str | None:
        """Find values for which Python rounds otherwise than learners are taught to."""
        places = re.fullmatch(r".*\.(\d+)([f%])", form or "")
        for values in self._draws if places or re.search(r"\bround\(", expression) else ():
            with suppress(ValueError, TypeError, ArithmeticError):
                taught = calculate(expression, values, round=round_half_up)
                if places:
                    taught = round_half_up(taught, int(places[1]) + 2 * (places[2] == "%"))
                ours, theirs = shown(calculate(expression, values), form), shown(taught, form)
                if ours != theirs and float(ours.strip("%")) != float(theirs.strip("%")):
                    used = ", ".join(f"{n} = {v}" for n, v in values.items() if n in expression)
                    return f"{ours}, not {theirs}" + (f", with {used}" if used else "")
        return None

    @cached_property
    def _draws(self) -> list[dict[str, Any]]:
        learners = (f"learner-{number}" for number in range(_DRAWS))
        drawn = (Variant.draw(str(self._declared), self._lesson.id, one) for one in learners)
        return list({repr(one.values): dict(one.values) for one in drawn}.values())
