"""Convert the test cells of one of otter's questions into cases."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from lessonrun import syntax
from lessonrun.authoring.importing.draft import Draft
from lessonrun.authoring.importing.otter_code import read_settings
from lessonrun.authoring.importing.stretches import as_python

_CONFIG = re.compile(
    r"(?is)\A[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*"
)
_HIDDEN = re.compile(r"(?i)\A[ \t]*#.*\bhidden\b.*")


def convert(
    cells: Sequence[dict[str, Any]], points: Any, as_functions: bool, draft: Draft
) -> tuple[float, list[dict[str, Any]]]:
    """Convert a question's test cells, and return its points and its cases."""
    cases, stated = [], []
    for cell in cells:
        source = cell["source"]
        config = _CONFIG.match(source)
        settings = read_settings(config[1]) if config else {}
        python = as_python(_HIDDEN.sub("", source[config.end() if config else 0 :]))
        if not syntax.parse(python).body:  # otter passes a test that has no code.
            python = "pass"
        elif "#" in python:  # otter shows no comment.
            python = ast.unparse(syntax.parse(python))
        case: dict[str, Any] = (
            _function_case(python) if as_functions else {"run": python, "prints": _output(cell)}
        )
        if settings.get("hidden", _HIDDEN.match(source.lstrip("\n"))):
            case["hidden"] = True
        if settings.get("failure_message") and "hidden" not in case:
            case["feedback"] = str(settings["failure_message"])
        if settings.get("success_message"):
            draft.remarks.append("A test's success_message is not shown.")
        cases.append(case)
        stated.append(settings.get("points"))
    weights = _weights(points, stated)
    if any(weights) and len(set(weights)) > 1:
        cases = [case | {"weight": weight} for case, weight in zip(cases, weights, strict=True)]
    return round(sum(weights), 5), cases


def _output(cell: dict[str, Any]) -> str | None:
    """Return the cell's saved output. None if it had not run: the solution then supplies it."""
    outputs = cell.get("outputs") or ()
    if not outputs and cell.get("execution_count") is None:
        return None
    shown = (one.get("text") or one.get("data", {}).get("text/plain", "") for one in outputs)
    return "".join("".join(text) for text in shown)


def _function_case(python: str) -> dict[str, Any]:
    """Make a case that defines a test function and calls it as otter does.

    Each parameter gets the global of the same name, or None.
    """
    function = next(iter(syntax.parse(python).body), None)
    if not isinstance(function, ast.FunctionDef):
        raise ValueError("with ok_format false, a test cell begins with a function.")
    names = [argument.arg for argument in function.args.args]
    given = ("globals()" if name == "env" else f"globals().get({name!r})" for name in names)
    return {"assert": f"{ast.unparse(function)}\n{function.name}({', '.join(given)})"}


def _weights(points: Any, stated: list[Any]) -> list[float]:
    """Return each test's points.

    Tests that state no points share what is left of the question's, which is 1 by default.
    """
    if isinstance(points, list):
        if len(points) != len(stated):
            raise ValueError(f"it lists {len(points)} points for {len(stated)} tests.")
        points, stated = None, points
    elif isinstance(points, dict):
        points = points.get("each", 1) * len(stated)
    given = sum(one or 0 for one in stated)
    left = (0 if given else 1) if points is None else points - given
    if left < 0:
        raise ValueError("its tests are worth more than it is.")
    return [left / stated.count(None) if one is None else one for one in stated]
