"""Rewrite a master of otter's older format, up to version 3, with the markers of today's."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from lessonrun.lesson.notebook import new_cell

_SETTINGS = re.compile(
    r"(?ms)^[ \t]*```[ \t]*\n[ \t]*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^[ \t]*```[ \t]*$"
)
_TEST = re.compile(r"(?i)\s*##?\s*(hidden\s*)?test\b.*")
_TEST_CONFIG = re.compile(r"(?i)[^\n]*#\s*BEGIN\s*TEST\s*CONFIG")
_TEXT_SOLUTION = re.compile(r"(?im)^(?:<strong>|\*\*)solution:?(?:</strong>|\*\*)")


def is_older(cells: Sequence[dict[str, Any]]) -> bool:
    return any(_settings(cell) for cell in cells)


def as_current(cells: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A question there is a text cell with its settings, then its solution, and then its tests."""
    at = 0
    while at < len(cells):
        cell, at = cells[at], at + 1
        if not (found := _settings(cell)):
            yield from [] if _is_a_text_solution(cell) or _is_a_test(cell) else [cell]
            continue
        opening = "BEGIN QUESTION" if found[1] == "QUESTION" else "ASSIGNMENT CONFIG"
        yield new_cell("raw", f"# {opening}\n{found[2]}")
        if text := _SETTINGS.sub("", cell["source"]).strip():
            yield cell | {"source": text}
        if found[1] == "QUESTION":
            solutions = _solutions(cells[at:])
            tests = list(takewhile(_is_a_test, cells[at + len(solutions) :]))
            at += len(solutions) + len(tests)
            yield from _block("SOLUTION", [_as_solution(one) for one in solutions])
            yield from _block("TESTS", [_as_test(one) for one in tests])
            yield new_cell("raw", "# END QUESTION")


def _solutions(below: Sequence[dict[str, Any]]) -> Sequence[dict[str, Any]]:
    """The next cell; and if that is a prompt for the learner, the model answer after it."""
    if not below or _settings(below[0]) or _is_a_test(below[0]):
        return []
    has_prompt = not _is_a_text_solution(below[0]) and any(map(_is_a_text_solution, below[1:2]))
    return below[: 1 + has_prompt]


def _as_solution(cell: dict[str, Any]) -> dict[str, Any]:
    is_shown = cell["cell_type"] == "markdown" and not _is_a_text_solution(cell)
    return cell | {"metadata": {"tags": ["otter_include"]}} if is_shown else cell


def _as_test(cell: dict[str, Any]) -> dict[str, Any]:
    first, _, rest = cell["source"].lstrip().partition("\n")
    if not (found := _TEST.match(first)):
        return cell
    return cell | {"source": f"# HIDDEN\n{rest}" if found[1] else rest}


def _block(name: str, cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [new_cell("raw", f"# BEGIN {name}"), *cells, new_cell("raw", f"# END {name}")]


def _settings(cell: dict[str, Any]) -> re.Match[str] | None:
    return _SETTINGS.search(cell["source"]) if cell["cell_type"] == "markdown" else None


def _is_a_test(cell: dict[str, Any]) -> bool:
    is_marked = _TEST.match(cell["source"]) or _TEST_CONFIG.match(cell["source"])
    return cell["cell_type"] == "code" and bool(is_marked)


def _is_a_text_solution(cell: dict[str, Any]) -> bool:
    return cell["cell_type"] == "markdown" and bool(_TEXT_SOLUTION.search(cell["source"]))
