"""Make sense of an expected value that is only text.

Release 0.1 described every value that it did not know by its `repr` or `isoformat`, and an author
writes a date or a formula in YAML the same way. The text is parsed, and never run.
"""

import ast
import cmath
import datetime
import operator
import re
from collections.abc import Callable
from typing import Any

from lessonrun import syntax
from lessonrun.probe.symbolic import sample_points
from lessonrun.probe.values import describe
from lessonrun.questions.kinds.code.descriptions import kind_of, link, unwrap

_NUMBER = re.compile(r"(?<![\w.'\"])(-?\d+\.?\d*(?:e[+-]?\d+)?)(?![\w.'\"])")
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)|\bnp\.(True|False)_")
_HIDES_SOMETHING = re.compile(r" at 0x[\da-fA-F]+|\.\.\.|stored elements")
_PANDAS_DURATION = re.compile(r"P(-?\d+)DT(\d+)H(\d+)M(\d+)(?:\.(\d{1,9}))?S")
_CONTAINER = re.compile(r"(?:deque|o?dict_\w+)\((\[.*\])(?:, maxlen=\d+)?\)", re.S)
_OPERATORS: dict[type, Callable[..., complex]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}
_CONSTANTS = {"pi": cmath.pi, "E": cmath.e, "I": 1j}
_FUNCTIONS = {"sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan"}
_UNREADABLE = (ValueError, SyntaxError, TypeError, LookupError, ArithmeticError, RecursionError)


def upgrade(expected: Any) -> Any:
    """Convert release 0.1's description of a table or series, which had no categories."""
    if kind_of(expected) == "series":
        index, values = ([item[n] for item in expected["items"]] for n in (0, 1))
        return {"type": "column", "index": index, "values": values}
    if kind_of(expected) == "table":
        values = [[row[n] for row in expected["rows"]] for n in range(len(expected["columns"]))]
        return expected | {"type": "frame", "values": values}
    return expected


def read(text: str, like: Any) -> Any:
    """Describe the value that a text shows, taking it to be of the kind of `like`; or give None."""
    readers: dict[str, list[Callable[[str], Any]]] = {
        "number": [_literal, _formula],
        "expression": [_formula],
        "moment": [_moment],
        "duration": [_duration],
    }
    if isinstance(like, dict) and like["type"] == "nonfinite":
        readers = {}
    for reader in readers.get(kind_of(unwrap(like)[0]), [_literal]):
        try:
            return reader(text)
        except _UNREADABLE:
            continue
    return None


def hides_something(text: str) -> bool:
    """Whether a `repr` leaves out part of its value."""
    return bool(_HIDES_SOMETHING.search(text))


def without_numpy(text: str) -> str:
    """Show NumPy's scalars as Python's own: `np.True_` as `True`."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)


def split_numbers(text: str) -> tuple[list[str], list[Any]]:
    """Split a `repr` into its words and its numbers, ignoring how NumPy wraps a scalar."""
    pieces = _NUMBER.split(without_numpy(text))
    numbers = [int(n) if re.fullmatch(r"-?\d{1,600}", n) else float(n) for n in pieces[1::2]]
    return pieces[::2], [describe(number) for number in numbers]


def _literal(text: str) -> Any:
    if text in ("nan", "inf", "-inf", "oo", "-oo"):
        return describe(float(text.replace("oo", "inf")))
    if found := _CONTAINER.fullmatch(text):
        items = link(describe(syntax.literal(found[1])))
        return items if text.startswith("deque") else {"type": "view", "items": items}
    value = syntax.literal(text)
    if value is None or isinstance(value, str | bool):
        raise ValueError(text)
    return link(describe(value))


def _moment(text: str) -> Any:
    node = describe(datetime.datetime.fromisoformat(text))
    beyond_microseconds = re.search(r"\.\d{6}(\d{3})", text)
    node["ns"] += int(beyond_microseconds[1]) if beyond_microseconds else 0
    return node | {"text": text}


def _duration(text: str) -> Any:
    if found := _PANDAS_DURATION.fullmatch(text):
        days, hours, minutes, seconds = map(int, found.groups()[:4])
        span = datetime.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        fraction = int((found[5] or "").ljust(9, "0"))
    elif text.startswith("datetime.timedelta("):
        units = {unit: int(count) for unit, count in re.findall(r"(\w+)=(-?\d+)", text)}
        span, fraction = datetime.timedelta(**units), 0
    else:
        raise ValueError(text)
    return {"type": "duration", "ns": describe(span)["ns"] + fraction, "text": text}


def _formula(text: str) -> Any:
    if re.match(r"\d{4}-\d\d-\d\d", text):
        raise ValueError("a date is not a subtraction")
    tree = syntax.parse_expression(text)
    samples: list[list[str] | None] = []
    for n in range(len(sample_points("x"))):
        try:
            value = _evaluate(tree, n)
            samples.append([repr(value.real), repr(value.imag)])
        except (ArithmeticError, ValueError):
            samples.append(None)
    return {"type": "expression", "text": text, "samples": samples, "smooth": True, "rounded": True}


def _evaluate(node: ast.expr, point: int) -> complex:
    match node:
        case ast.Constant(int() | float() as number):
            return complex(number)
        case ast.Name(name) if name not in ("oo", "zoo", "nan"):
            return complex(_CONSTANTS.get(name) or sample_points(name)[point])
        case ast.UnaryOp(sign, operand):
            # Adding 0 keeps a negated number on the upper side of the cut of `sqrt` and `log`.
            return _OPERATORS[type(sign)](_evaluate(operand, point)) + 0j
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_evaluate(left, point), _evaluate(right, point)) + 0j
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return complex(getattr(cmath, name)(_evaluate(argument, point)))
    raise TypeError("not a formula")
