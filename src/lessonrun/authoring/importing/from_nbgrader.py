"""Convert an nbgrader source notebook."""

import ast
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from lessonrun import syntax
from lessonrun.authoring.importing.draft import Draft
from lessonrun.authoring.importing.nbgrader_config import FILE, Config
from lessonrun.authoring.importing.stretches import (
    Stretch,
    as_python,
    indent_of,
    marked,
    whole_cell,
)
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook
from lessonrun.questions.solutions import PROMPTS, is_marker
from lessonrun.render.pictures import Pictures, attached_to
from lessonrun.render.static_form import with_attachments

_AUTOTEST = re.compile(r"(?m)^[ \t]*#+ *(HASHED +)?AUTOTEST\b(.*)")
_STUB = re.compile(r"# YOUR CODE HERE\n *raise NotImplementedError")
_NEARLY_HIDDEN = (r"(?i:#.*\bBEGIN\W+HIDDEN\W+TEST)", r"(?i:#.*\bEND\W+HIDDEN\W+TEST)")
"""nbgrader shows these, though their author meant otherwise. Hiding them moves no mark."""
_OWN_DELIMITERS = re.compile(
    r"(?ms)^([ \t]*)#\W*BEGIN (?!HIDDEN TEST)([A-Z ]{3,})\W*?$(.*?)^[ \t]*#\W*END \2\W*?$"
)
_AS_HIDDEN = r"\1### BEGIN HIDDEN TESTS\3\1### END HIDDEN TESTS"
"""They may be set in a configuration that is not at hand."""
_FAILS_BY_STDERR = re.compile(r"\bstderr\b|\bprint_exc|\bwarn\(")
_ONLY_REPORTS = re.compile(
    r"\blog(?:ging|ger)?\.(?:error|warning|exception|critical)\(|unittest\.main\("
)
_GIVES_NO_MARK = re.compile(r"(?i)(?:[\w.]*\.)?(?:\w*assert\w*|print|display|show|eq_|ok_)\(")
_SUBMIT = "Run your cell, then submit it for checking."


def is_nbgraders(notebook: Notebook) -> bool:
    """Whether any cell has an nbgrader `grade_id`."""
    return any(_settings(cell).get("grade_id") for cell in notebook["cells"])


def convert(notebook: Notebook, config: Config) -> Draft:
    if any("checksum" in _settings(cell) and _is_stub(cell) for cell in notebook["cells"]):
        raise ValueError("it is nbgrader's release, with no solutions. Import the one in source/.")
    converter = _Converter(config)
    for cell in (*converter.shared("header"), *notebook["cells"], *converter.shared("footer")):
        converter.add(cell)
    converter.draft.withheld = config.ignored
    converter.draft.losses += (f"{name}, which is no literal in {FILE}." for name in config.unread)
    return converter.draft


class _Converter:
    def __init__(self, config: Config) -> None:
        self.draft, self._config = Draft(), config

    def shared(self, which: str) -> list[dict[str, Any]]:
        path = self._config.notebook(which)
        if path and not path.is_file():
            self.draft.losses.append(f"The {which} {path.name}, which was not found.")
        return list(read_notebook(path)["cells"]) if path and path.is_file() else []

    def add(self, cell: dict[str, Any]) -> None:
        own, is_code = _settings(cell), cell["cell_type"] == "code"
        shown, scheme = self._without(cell["source"], "mark_scheme")
        if own.get("grade") and is_code and not (own.get("solution") or own.get("task")):
            self._add_test(cell, shown)
            return
        shown, hidden = self._without(shown, "test")
        if hidden and is_code:
            self.draft.losses.append("Hidden code in a cell that is no test. Move it to a test.")
        if own.get("solution") and not is_code:
            given, model = self._without(shown, "solution")
            guide = "\n\n".join(filter(None, [model or given, scheme, hidden]))
            self._add_manual(cell, (model and given.strip()) or self._config.text_stub, guide=guide)
        elif own.get("solution"):
            name = f"{_name(cell)}-cell" if own.get("grade") else _name(cell)
            checkpoint = self.draft.add_answer_cell(cell, self._solved(shown, whole=True), name)
            if own.get("grade"):
                prompt = "Write your answer in the cell above."
                self._add_manual(cell, prompt, cell_id=checkpoint, guide=scheme)
        else:
            self._add_given(cell, shown, scheme)

    def _add_given(self, cell: dict[str, Any], source: str, scheme: str) -> None:
        own, (given, model) = _settings(cell), self._without(source, "solution")
        if cell["cell_type"] == "code" and model:
            self.draft.add_answer_cell(cell, self._solved(source, whole=False), _name(cell))
        else:
            is_locked = own.get("locked") and not own.get("task")
            self.draft.add(cell, given.rstrip(), *(["read-only"] if is_locked else []))
        if own.get("task") or own.get("grade"):
            guide = "\n\n".join(filter(None, [scheme, model]))
            self._add_manual(cell, "Do the task above.", guide=guide, task=True)

    def _add_manual(
        self,
        cell: dict[str, Any],
        prompt: str,
        cell_id: str | None = None,
        guide: str = "",
        **more: Any,
    ) -> None:
        pictures = Pictures(held=attached_to([cell]))
        self.draft.add_question(
            self.draft.question_id(_name(cell)),
            kind="manual",
            prompt=with_attachments(prompt, pictures),
            points=_points(cell),
            cell=cell_id,
            guide=with_attachments(guide.strip(), pictures),
            **more,
        )

    def _add_test(self, cell: dict[str, Any], source: str) -> None:
        draft, name, points = self.draft, _name(cell), _points(cell)
        stretches = list(self._regions(_OWN_DELIMITERS.sub(_AS_HIDDEN, source), "test"))
        try:
            if not (cases := _cases(stretches)):
                raise ValueError("it has no code, and nbgrader gave everyone its points")
        except (SyntaxError, ValueError) as error:
            draft.losses.append(f"The test {name!r} is now marked by hand: {error}.")
            guide = f"```python\n{source.strip()}\n```"
            self._add_manual(cell, "Your instructor checks this.", guide=guide, task=True)
            return
        if _AUTOTEST.search(source):
            draft.losses.append(
                f"The AUTOTEST lines of {name!r} now compare values with the solution's, and do "
                "not use autotests.yml."
            )
        if _ONLY_REPORTS.search(source):
            draft.losses.append(
                f"The test {name!r} reports through logging or unittest.main, which fails nothing "
                "here. Make it assert."
            )
        last = cases[-1]
        if points and "assert" in last and _may_end_with_a_mark(last["assert"]):
            last["out_of"] = points
        for case in (case for case in cases if "assert" in case and "out_of" not in case):
            case["assert"] = _as_statements(case["assert"])
        for case in (case for case in cases if _FAILS_BY_STDERR.search(case.get("assert", ""))):
            case["assert"] = _failing_by_stderr(case["assert"], ends_with_a_mark="out_of" in case)
        visible = "\n".join(line for lines, hidden in stretches if not hidden for line in lines)
        visible = _AUTOTEST.sub("", visible).strip()
        draft.add_code_question(
            name,
            f"{_SUBMIT} It must pass:\n\n```python\n{visible}\n```" if visible else _SUBMIT,
            cases,
            points=points,
            all_or_nothing=True if len(cases) > 1 else None,
            timeout=self._config.seconds,
        )

    def _solved(self, source: str, *, whole: bool) -> str:
        """If the cell marks no solution and `whole` is set, all of it is one."""
        regions, stub = list(self._regions(source, "solution", edges=True)), self._config.code_stub
        if whole and not any(is_private for _, is_private in regions):
            return marked(whole_cell(source.strip("\n").split("\n"), stub))
        return marked(
            Stretch(lines[1:], [indent_of(lines[0]) + one for one in stub])
            if is_private
            else Stretch(lines)
            for lines, is_private in regions
        )

    def _without(self, source: str, what: str) -> tuple[str, str]:
        """Return a cell without one sort of private region, and what was in those."""
        regions = list(self._regions(source, what))
        shown, private = (
            "\n".join(line for lines, is_private in regions if is_private == side for line in lines)
            for side in (False, True)
        )
        return shown, private

    def _regions(
        self, source: str, what: str, *, edges: bool = False
    ) -> Iterator[tuple[list[str], bool]]:
        """Yield each run of lines, and whether it is private. With `edges`, its BEGIN line leads.

        nbgrader takes a delimiter anywhere in a line, and hides any code on that line with it.
        """
        begin, end = (re.escape(one) for one in self._config.delimiters(what))
        if what == "test":
            begin, end = f"{begin}|{_NEARLY_HIDDEN[0]}", f"{end}|{_NEARLY_HIDDEN[1]}"
        lines: list[str] = []
        is_private = False
        for line in source.split("\n"):
            if not (found := re.search(end if is_private else begin, line)):
                lines += [] if is_private and is_marker(line) else [line]
                continue
            code = line[: found.start() + 1].partition("#")[0].rstrip() if "#" in line else ""
            kept = [code] if code.strip() and "#" in line[: found.start() + 1] else []
            yield lines + kept * is_private, is_private
            lines = [] if is_private else [line] * edges + kept
            is_private = not is_private
        yield lines, is_private


def _settings(cell: dict[str, Any]) -> dict[str, Any]:
    return as_mapping(cell["metadata"].get("nbgrader"))


def _is_stub(cell: dict[str, Any]) -> bool:
    is_solved = "BEGIN SOLUTION" in cell["source"]
    return not is_solved and (
        bool(_STUB.search(cell["source"])) or cell["source"].strip() in PROMPTS
    )


def _name(cell: dict[str, Any]) -> str:
    return str(_settings(cell).get("grade_id") or "answer")


def _points(cell: dict[str, Any]) -> float:
    return float(_settings(cell).get("points") or 0)


def _cases(regions: list[tuple[list[str], bool]]) -> list[dict[str, Any]]:
    """Make a case of each stretch of visible or hidden code. They share names, as in one cell."""
    stretches = [("\n".join(lines), hidden) for lines, hidden in regions]
    try:
        if any(re.match(r"(?:\s*#.*\n|\s*\n)*[ \t]+[^\s#]", text) for text, _ in stretches[1:]):
            raise IndentationError
        return [case for text, hidden in stretches for case in _stretch_cases(text, hidden)]
    except SyntaxError:  # The hidden part is inside a block, so the whole has to be hidden.
        return _stretch_cases("\n".join(text for text, _ in stretches), hidden=len(stretches) > 1)


def _stretch_cases(text: str, hidden: bool) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = []
    parts = _AUTOTEST.split(text)
    for code, hashed, expressions in zip_longest(parts[::3], parts[1::3], parts[2::3]):
        if not all(map(_is_a_docstring, syntax.parse(python := as_python(code)).body)):
            cases.append({"assert": python, "keep": True} | _hidden_setting(hidden))
        for expression in filter(str.strip, (expressions or "").split(";")):
            cases.append({"run": as_python(expression)} | _hidden_setting(hidden or hashed))
    return cases


def _hidden_setting(hidden: object) -> dict[str, bool]:
    return {"hidden": True} if hidden else {}


def _is_a_docstring(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _may_end_with_a_mark(python: str) -> bool:
    """nbgrader takes a number with which a test ends for its mark."""
    last = syntax.parse(python).body[-1]
    if not isinstance(last, ast.Expr) or _is_a_docstring(last) or python.endswith(";"):
        return False
    return not (isinstance(last.value, ast.Compare) or _GIVES_NO_MARK.match(ast.unparse(last)))


def _failing_by_stderr(python: str, *, ends_with_a_mark: bool) -> str:
    """Keep a test able to fail, if it reports a wrong answer by writing to stderr."""
    body = syntax.parse(python).body
    last = [ast.unparse(body.pop())] if ends_with_a_mark and len(body) > 1 else []
    watched = syntax.parse("with contextlib.redirect_stderr(io.StringIO()) as stderr_: pass").body[
        0
    ]
    vars(watched)["body"] = body
    failing = "assert not stderr_.getvalue(), stderr_.getvalue()"
    return "\n".join(["import contextlib, io", ast.unparse(watched), failing, *last])


def _as_statements(python: str) -> str:
    """Append `pass` to a lone expression, such as `assert_equal(a, b)`.

    A case would otherwise require the expression to be true.
    """
    body = syntax.parse(python).body
    return f"{python}\npass" if len(body) == 1 and isinstance(body[0], ast.Expr) else python
