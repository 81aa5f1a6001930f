"""Tell whether a corrected question still asks what it did, whatever has become of its key."""

import ast
import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from lessonrun import syntax
from lessonrun.questions.respelling import Respelling, texts_in
from lessonrun.questions.solutions import PLACEHOLDER, bare_code
from lessonrun.questions.spec import Spec

_NOT_ASKED = ("kind", "title", "points", "field", "cell", "offer", "decimal")


def wording_of(spec: Spec) -> tuple[str, ...]:
    """The texts and figures in a question's form: its prompts, options, rows, units and so on."""
    view = json.loads(json.dumps(spec.view()), parse_int=_figure, parse_float=_figure)
    title = () if view.get("prompt") else texts_in(view.get("title"))
    return tuple(dict.fromkeys([*title, *texts_in(view, _NOT_ASKED), *_titles_of_parts(view)]))


def is_reworded(before: Collection[str], now: Collection[str]) -> bool:
    """Whether the wording differs by more than its order and its spelling. `before` may be lost."""
    return bool(before) and not Respelling(before, now).is_only_spelling


def has_other_unit(before: Collection[str], spec: Spec) -> bool:
    """Whether the question names a unit that an earlier wording did not."""
    return bool(before) and not {*_units(spec.view())} <= {*before}


def is_other_starter(before: str | None, now: str | None) -> bool:
    """Whether the starter code differs by more than its comments, docstrings and layout."""
    if not (before and now) or PLACEHOLDER in (before, now) or before == now:
        return False
    return _what_runs(before) != _what_runs(now)


def _titles_of_parts(view: Mapping[str, Any]) -> Iterator[str]:
    for part in view.get("parts", ()):
        yield from (*texts_in(part.get("title")), *_titles_of_parts(part))


def _units(view: Mapping[str, Any]) -> Iterator[str]:
    yield from texts_in(view.get("unit"))
    for part in view.get("parts", ()):
        yield from _units(part)


def _figure(written: str) -> str:
    return repr(float(written))


def _what_runs(source: str) -> str:
    try:
        return ast.dump(_WithoutDocstrings().visit(syntax.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return bare_code(source)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
