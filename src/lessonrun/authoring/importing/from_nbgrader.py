"""Convert an nbgrader source notebook."""

import ast
import re
from itertools import zip_longest
from typing import Any

from lessonrun import syntax
from lessonrun.authoring.importing.draft import Draft, as_python, as_statements
from lessonrun.lesson.notebook import Notebook, as_mapping
from lessonrun.questions.solutions import PROMPTS, strip_solutions

_TEST_SECONDS = 30
"""The time that nbgrader allows a cell."""
_HIDDEN = re.compile(r"(?mi)^[ \t]*#+ *(?:BEGIN|END) HIDDEN TESTS.*\n?")
_MARK_SCHEME = re.compile(r"(?ms)^[^\n]*BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*")
_AUTOTEST = re.compile(r"(?m)^[ \t]*#+ *(HASHED +)?AUTOTEST\b(.*)")
_MARKER_LINE = re.compile(r"(?mi)^.*\b(?:BEGIN|END) SOLUTION\b.*\n?")
_STUB = re.compile(r"# YOUR CODE HERE\n *raise NotImplementedError")


def is_nbgraders(notebook: Notebook) -> bool:
    """Whether any cell has an nbgrader `grade_id`."""
    return any(_settings(cell).get("grade_id") for cell in notebook["cells"])


def convert(notebook: Notebook) -> Draft:
    if any("checksum" in _settings(cell) and _is_stub(cell) for cell in notebook["cells"]):
        raise ValueError("it is nbgrader's release, with no solutions. Import the one in source/.")
    draft = Draft()
    for cell in notebook["cells"]:
        own, is_code = _settings(cell), cell["cell_type"] == "code"
        if own.get("task"):
            _add_task(draft, cell)
        elif own.get("solution"):
            (_add_code_answer if is_code else _add_text_answer)(draft, cell)
        elif own.get("grade") and is_code:
            _add_code_question(draft, cell)
        else:
            draft.add(cell, None, *(["read-only"] if own.get("locked") else []))
    return draft


def _settings(cell: dict[str, Any]) -> dict[str, Any]:
    return as_mapping(cell["metadata"].get("nbgrader"))


def _is_stub(cell: dict[str, Any]) -> bool:
    return bool(_STUB.search(cell["source"])) or cell["source"].strip() in PROMPTS


def _name(cell: dict[str, Any]) -> str:
    return str(_settings(cell).get("grade_id") or "question")


def _points(cell: dict[str, Any]) -> float:
    return float(_settings(cell).get("points") or 0)


def _add_task(draft: Draft, cell: dict[str, Any]) -> None:
    guide = "\n".join(_MARK_SCHEME.findall(cell["source"])).strip()
    draft.add(cell, _MARK_SCHEME.sub("", cell["source"]).rstrip())
    _add_manual_question(draft, cell, "Do the task above.", guide=guide, task=True)


def _add_text_answer(draft: Draft, cell: dict[str, Any]) -> None:
    stripped = strip_solutions(cell["source"], "")
    given = stripped.source.strip() if stripped.removed else ""
    guide = _MARKER_LINE.sub("", cell["source"]).strip()
    _add_manual_question(draft, cell, given or "Write your answer.", guide=guide)


def _add_code_answer(draft: Draft, cell: dict[str, Any]) -> None:
    if not _settings(cell).get("grade"):
        draft.add_answer_cell(cell, cell["source"], draft.unique_id(_name(cell)))
        return
    checkpoint = draft.unique_id(f"{_name(cell)}-cell")
    draft.add_answer_cell(cell, cell["source"], checkpoint)
    _add_manual_question(draft, cell, "Write your answer in the cell above.", cell_id=checkpoint)


def _add_manual_question(
    draft: Draft, cell: dict[str, Any], prompt: str, cell_id: str | None = None, **settings: Any
) -> None:
    name = draft.question_id(_name(cell))
    draft.add_question(
        name, kind="manual", prompt=prompt, points=_points(cell), cell=cell_id, **settings
    )


def _add_code_question(draft: Draft, cell: dict[str, Any]) -> None:
    name = _name(cell)
    try:
        cases = _cases(cell["source"])
        if not cases:
            raise ValueError("it has no code")
        if not draft.answer_cells:
            raise ValueError("no answer cell comes before it")
    except (SyntaxError, ValueError) as error:
        draft.losses.append(f"The test {name!r} is now marked by hand, as it cannot run: {error}.")
        _add_manual_question(
            draft, cell, "Your instructor checks this.", guide=cell["source"], task=True
        )
        return
    if _AUTOTEST.search(cell["source"]):
        draft.losses.append(
            f"The AUTOTEST lines of {name!r} now compare values with the solution's, and do not "
            "use autotests.yml."
        )
    last = syntax.parse(cases[-1].get("assert", "pass")).body[-1]
    if isinstance(last, ast.Expr) and "assert" not in ast.unparse(last):
        draft.losses.append(
            f"The test {name!r} ends with a value. If that gave partial credit, it no longer "
            "does: split the test into cases."
        )
    for case in (case for case in cases if "assert" in case):
        case["assert"] = as_statements(case["assert"])
    draft.add_question(
        draft.question_id(name),
        kind="code",
        prompt=_docstring(cases[0]) or "Run your cell, then submit it for checking.",
        cell=draft.cell_tested_by(cases),
        points=_points(cell),
        all_or_nothing=True if len(cases) > 1 else None,
        timeout=_TEST_SECONDS,
        cases=cases,
    )


def _cases(source: str) -> list[dict[str, Any]]:
    """Make a case of each stretch of visible or hidden code. They share names, as in one cell."""
    stretches = [(text, bool(at % 2)) for at, text in enumerate(_HIDDEN.split(source))]
    try:
        if any(text.lstrip("\n")[:1] in (" ", "\t") and text.strip() for text, _ in stretches[1:]):
            raise IndentationError
        return [case for text, hidden in stretches for case in _stretch_cases(text, hidden)]
    except SyntaxError:  # The hidden part is inside a block, so the whole has to be hidden.
        return _stretch_cases(_HIDDEN.sub("", source), hidden=len(stretches) > 1)


def _stretch_cases(text: str, hidden: bool) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = []
    parts = _AUTOTEST.split(text)
    for code, hashed, expressions in zip_longest(parts[::3], parts[1::3], parts[2::3]):
        if not all(map(_is_bare_constant, syntax.parse(python := as_python(code)).body)):
            cases.append({"assert": python, "keep": True} | _hidden_setting(hidden))
        for expression in filter(str.strip, (expressions or "").split(";")):
            cases.append({"run": as_python(expression)} | _hidden_setting(hidden or hashed))
    return cases


def _hidden_setting(hidden: object) -> dict[str, bool]:
    return {"hidden": True} if hidden else {}


def _is_bare_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _docstring(case: dict[str, Any]) -> str | None:
    return None if case.get("hidden") else ast.get_docstring(syntax.parse(case.get("assert", "")))
