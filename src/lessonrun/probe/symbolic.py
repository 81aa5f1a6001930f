"""Describe SymPy's values. An expression is given by what it comes to at fixed points."""

from __future__ import annotations

import zlib
from typing import Any

from .nodes import MOST_ITEMS, Items, Node, exact, is_plain, opaque, record, tagged
from .standard import loaded

_DIGITS = 30
_POINTS = (
    *[("positive", limit) for limit in (0.3, 1, 1, 3, 9, 40)],
    *[("whole", limit) for limit in (4, 9, 17)],
    *[("negative", limit) for limit in (1, 7)],
    *[("mixed", limit) for limit in (2, 5)],
)
_UNEVALUATED = ("Integral", "Sum", "Product", "Limit", "Derivative", "Order", "Subs", "Indexed")
_ANALYTIC = {
    *("exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"),
    *("sech", "csch", "atan", "asinh", "asin", "acos", "acosh", "atanh", "erf", "erfc", "gamma"),
    *("factorial", "binomial"),
}


def sample_points(name: str) -> list[float]:
    """Give the values that a symbol takes, which depend on nothing but its name."""
    values = []
    for n, (sort, limit) in enumerate(_POINTS):
        # Squaring mixes the checksum, which alone would give related names related values.
        noise = zlib.crc32(f"{n} {name}".encode()) ** 2 >> 20
        value = limit * (1 + noise % 65_521) / 65_536
        is_negative = sort == "negative" or (sort == "mixed" and noise % 7 < 4)
        values.append(1 + int(value) if sort == "whole" else -value if is_negative else value)
    return values


def simplify(value: Any) -> Any:
    """Give a node, or a simpler value that counts as the same, or NotImplemented."""
    sp = loaded("sympy")
    if sp is None:
        return NotImplemented
    if isinstance(value, (sp.MatrixBase, sp.NDimArray)):
        fits = len(value) <= MOST_ITEMS
        return value.tolist() if fits else opaque("a very large matrix", failed=True)
    if not isinstance(value, sp.Basic):
        return NotImplemented
    if isinstance(value, sp.Rational):
        return exact(value.p, value.q, str(value) if is_plain(value.p * value.q) else "a number")
    if isinstance(value, sp.Interval):
        ends = {"left_open": bool(value.left_open), "right_open": bool(value.right_open)}
        return record("Interval", start=value.start, end=value.end, **ends)
    simpler = _as_python(value, sp)
    if simpler is not NotImplemented:
        return tagged(simpler, text=str(value))
    formula = value.as_expr() if isinstance(value, sp.Poly) else value
    node = Node(type="expression", text=str(value), samples=None, smooth=False, rounded=False)
    if _can_be_sampled(formula, sp):
        calls = {type(call).__name__ for call in formula.atoms(sp.Function, sp.Max, sp.Min)}
        node.update(smooth=calls <= _ANALYTIC, rounded=formula.has(sp.Float))
        node["samples"] = _samples(formula, sp)
    return node


def _as_python(value: Any, sp: Any) -> Any:
    if value is sp.true or value is sp.false:
        return bool(value)
    if value is sp.nan or value is sp.oo or value is -sp.oo:
        return float(value)
    if isinstance(value, sp.Tuple):
        return list(value)
    if isinstance(value, sp.Dict):
        return dict(value.items())
    if isinstance(value, sp.FiniteSet) or value is sp.S.EmptySet:
        return Node(type="set", items=Items(value.args))
    if _can_be_sampled(value, sp) and value.is_number:
        parts = _evaluate(value, {}, sp)
        if parts:
            real, imaginary = map(float, parts)
            return complex(real, imaginary) if imaginary else real
    return NotImplemented


def _can_be_sampled(value: Any, sp: Any) -> bool:
    slow = [getattr(sp, name) for name in _UNEVALUATED]
    return bool(
        isinstance(value, sp.Expr)
        and value.is_commutative
        and not value.has(sp.core.function.AppliedUndef, *slow)
        and all(type(symbol) is sp.Symbol for symbol in value.free_symbols)
        and _tower_height(value, sp) <= 2
    )


def _tower_height(formula: Any, sp: Any) -> int:
    """Count exponents within exponents. Evaluating three of them may never finish."""
    if isinstance(formula, sp.Pow) and not formula.exp.is_Number:
        return max(_tower_height(formula.base, sp), 1 + _tower_height(formula.exp, sp))
    grows = isinstance(formula, (sp.exp, sp.sinh, sp.cosh, sp.gamma, sp.factorial))
    return grows + max((_tower_height(part, sp) for part in formula.args), default=0)


def _samples(formula: Any, sp: Any) -> list[list[str] | None]:
    """Evaluate at each point, except where a symbol's assumptions rule the point out."""
    points = {symbol: sample_points(symbol.name) for symbol in formula.free_symbols}
    samples = []
    for n in range(len(_POINTS)):
        point = {symbol: sp.Rational(values[n]) for symbol, values in points.items()}
        is_allowed = all(
            getattr(number, f"is_{fact}", None) is not (not holds)
            for symbol, number in point.items()
            for fact, holds in symbol.assumptions0.items()
        )
        samples.append(_evaluate(formula, point, sp) if is_allowed else None)
    return samples


def _evaluate(formula: Any, point: dict[Any, Any], sp: Any) -> list[str] | None:
    """Give the real and imaginary parts in decimal, if the result is a number of ordinary size."""
    try:
        parts = formula.evalf(_DIGITS, subs=point or None).as_real_imag()
    except (ArithmeticError, TypeError, ValueError):
        return None
    if not all(part.is_Float or part.is_Integer for part in parts):
        return None
    # A result without one accurate digit is how SymPy gives terms that cancel.
    parts = [0 if part.is_Float and part._prec <= 1 else part for part in parts]
    is_ordinary = all(not part or 1e-300 < abs(part) < 1e300 for part in parts)
    return [str(part) for part in parts] if is_ordinary else None
