"""The small Python expressions in which authors write rules and derived fields."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from simpleeval import EvalWithCompoundTypes, InvalidExpression

from lessonrun import syntax
from lessonrun.errors import suggest
from lessonrun.numbers.figures import round_figures, round_half_up
from lessonrun.questions.marks import Broken, Evidence, Mark

_BUILTINS: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (abs, all, any, bool, len, max, min, round, sorted, sum)
}
_MATHS: dict[str, Callable[..., Any]] = {"int": int} | {
    name: getattr(math, name)
    for name in (
        *("ceil", "floor", "exp", "log", "log10", "sqrt"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees"),
    )
}
_MATHS |= {"round_half_up": round_half_up, "round_figures": round_figures}
_CONSTANTS = {"pi": math.pi}
_PATH_FUNCTIONS = ("passed", "which", "titles")
_FUNCTIONS = (*_BUILTINS, *_PATH_FUNCTIONS, "ran")


class Named(Protocol):
    """Something that a path can lead to: a part of a form, or a criterion of a rubric."""

    @property
    def title(self) -> str | None: ...

    def children(self) -> Mapping[str, "Named"]: ...


@dataclass(frozen=True)
class Expression:
    """An author's expression, which can be checked and then evaluated on an answer."""

    source: str

    def check(self, owner: Named, names: set[str]) -> None:
        """Raise ValueError if this could not be evaluated on an answer to `owner`."""
        for node in ast.walk(self._tree()):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                if node.func.id not in _FUNCTIONS:
                    unknown = node.func.id
                    raise ValueError(
                        f"unknown function {unknown!r}. {suggest(unknown, _FUNCTIONS)}"
                    )
            elif isinstance(node, ast.Lambda | ast.NamedExpr):
                raise ValueError(f"{self.source!r} must be a plain expression.")
        for name in sorted(self.names() - names):
            raise ValueError(f"unknown name {name!r} in {self.source!r}. {suggest(name, names)}")
        for path in self.arguments(*_PATH_FUNCTIONS):
            _follow(owner, path)

    def names(self) -> set[str]:
        """The fields that the expression reads."""
        found = [node for node in ast.walk(self._tree()) if isinstance(node, ast.Name)]
        bound = {node.id for node in found if isinstance(node.ctx, ast.Store)}
        return {node.id for node in found} - bound - set(_FUNCTIONS)

    def arguments(self, *functions: str) -> Iterator[str]:
        """Yield the literal arguments of each call to one of `functions`."""
        for node in ast.walk(self._tree()):
            match node:
                case ast.Call(func=ast.Name(id=name), args=args) if name in functions:
                    yield from (str(arg.value) for arg in args if isinstance(arg, ast.Constant))

    def evaluate(self, owner: Named, mark: Mark, evidence: Evidence) -> Any:
        """The expression's value, or None if a field that it reads has no value."""
        return self.weigh(owner, mark, evidence)[0]

    def weigh(self, owner: Named, mark: Mark, evidence: Evidence) -> tuple[Any, bool]:
        """Return the value, and whether it took a verdict that is a guess to arrive at it."""
        consulted: list[Mark] = []
        values = {
            **(mark.value if mark.parts and isinstance(mark.value, dict) else {}),
            **mark.facts,
        }
        values.setdefault("answer", mark.value)
        if any(values.get(name) is None for name in self.names()):
            return None, False

        def passing(paths: tuple[str, ...]) -> list[str]:
            found = {path: _marks_at(mark, path.split(".")) for path in paths}
            consulted.extend(one for marks in found.values() for one in marks)
            return [path for path in paths if all(one.passed for one in found[path])]

        functions = _BUILTINS | {
            "ran": lambda *checkpoints: evidence.ran.issuperset(checkpoints),
            "passed": lambda *paths: len(passing(paths)) == len(paths),
            "which": lambda *paths: [path.rpartition(".")[2] for path in passing(paths)],
            "titles": lambda *paths: [_follow(owner, p).title or p for p in passing(paths)],
        }
        try:
            return self.value(values, functions), any(one.could_not_tell for one in consulted)
        except (InvalidExpression, ArithmeticError, LookupError, TypeError, ValueError) as error:
            # A learner's zero can divide, and a nested field can be blank: no fault of the lesson.
            if isinstance(error, ArithmeticError) or "NoneType" in str(error):
                return None, False
            raise Broken(f"The expression {self.source!r} failed: {error}") from error

    def value(self, names: Mapping[str, Any], functions: Mapping[str, Callable[..., Any]]) -> Any:
        evaluator = EvalWithCompoundTypes(names=dict(names), functions=dict(functions))
        return evaluator.eval(self.source, previously_parsed=self._tree())

    def _tree(self) -> ast.AST:
        try:
            return syntax.parse_expression(self.source)
        except SyntaxError as error:
            raise ValueError(f"{self.source!r} is not an expression: {error.msg}.") from None


def calculate(source: str, values: Mapping[str, Any], **replacing: Callable[..., Any]) -> Any:
    """Evaluate an expression over plain values. Raises NameError or ValueError."""
    functions, names = _BUILTINS | _MATHS | dict(replacing), _CONSTANTS | dict(values)
    for name in sorted(Expression(source).names() - names.keys() - functions.keys()):
        raise NameError(name=name)
    try:
        return Expression(source).value(names, functions)
    except (InvalidExpression, ArithmeticError, LookupError, TypeError) as error:
        raise ValueError(f"{error}, with {dict(values)}") from error


def _follow(owner: Named, path: str) -> Named:
    for name in path.split("."):
        children = owner.children()
        if name not in children:
            raise ValueError(f"{path!r} leads nowhere: no {name!r}. {suggest(name, children)}")
        owner = children[name]
    return owner


def _marks_at(mark: Mark, path: list[str]) -> list[Mark]:
    """Return the mark that the path leads to; one for each row, if it leads through rows."""
    if not path:
        return [mark]
    if mark.rows:
        return [one for row in mark.rows for one in _marks_at(row, path)]
    return _marks_at(mark.parts.get(path[0], Mark("unanswered")), path[1:])
