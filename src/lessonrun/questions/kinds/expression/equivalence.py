"""Tell whether two expressions are the same function, by their values at many points.

The values come from mpmath, SymPy's arithmetic, to 100 digits. Unlike simplifying, that takes a
bounded time, and a difference that it finds is a proof.
"""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache, reduce
from itertools import islice
from operator import mul
from threading import Lock
from typing import Any

from lessonrun.questions.kinds.expression.tree import Tree

CONSTANT_OF_INTEGRATION = "C"

_DIGITS = 100
_EXACT = 1e-40
_LONG_DECIMAL = 10
"""A number with so many digits came out of a calculation, and is itself rounded."""
_NOISE = 1e50
"""A sum has lost too many digits if its terms are so much larger than the result."""
_LARGEST_BITS = 4000
_SCALES = (1, 3, 1, 10, 0.1, 30, 1, 1000, 3, 0.001, 100, 100_000)
_POINTS, _MOST_TRIED, _FEWEST = 36, 300, 6

_lock = Lock()
"""mpmath changes its precision as it works."""


class Likeness(Enum):
    SAME = "same"
    DIFFERENT = "different"
    CLOSE = "close"
    """It differs as it would if a constant had been rounded."""
    SAME_IF_POSITIVE = "same if positive"
    NARROWER = "narrower"
    """It agrees wherever it has a value, but has none in many places where the key has."""
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Domain:
    """The values that the variables take, and how near two results must be."""

    variables: tuple[str, ...]
    positive: Collection[str] = ()
    whole: Collection[str] = ()
    tolerance: float = 0
    up_to_a_constant: bool = False
    signs_matter: bool = False
    """The author has said which variables may be negative."""
    is_about_signs: bool = False
    """The key has an absolute value, so an answer should have a value for negatives too."""

    @lru_cache(maxsize=1024)  # noqa: B019  A class gives the same few answers.
    def compare(self, given: Tree, key: Tree) -> Likeness:
        with _lock:
            is_complex = "i" in (key.names() | given.names()) - {*self.variables}
            usual = self._at_points(given, key, is_complex, signed=False)
            if usual is not Likeness.SAME or {*self.variables} <= {*self.positive}:
                return usual
            signed = self._at_points(given, key, is_complex, signed=True)
        if signed in (Likeness.DIFFERENT, Likeness.CLOSE):
            return Likeness.DIFFERENT if self.signs_matter else Likeness.SAME_IF_POSITIVE
        is_lacking = signed is not Likeness.SAME and (self.signs_matter or self.is_about_signs)
        return Likeness.NARROWER if is_lacking else Likeness.SAME

    def has_values(self, key: Tree) -> bool:
        with _lock:
            is_complex = "i" in key.names() - {*self.variables}
            return any(len(self._samples(key, is_complex, s)) >= _FEWEST for s in (False, True))

    def _at_points(self, given: Tree, key: Tree, is_complex: bool, *, signed: bool) -> Likeness:
        """Without `signed`, every variable is positive."""
        pairs, lacking = [], 0
        for point, wanted, scale in self._samples(key, is_complex, signed):
            evaluation = _Evaluation(point, is_complex)
            if (value := evaluation.of(given)) is None:
                lacking += not evaluation.overflowed
            elif evaluation.largest_term < _NOISE * scale:
                pairs.append((value, wanted, scale))
        if len(pairs) < _FEWEST and not (signed or self._samples(key, is_complex, signed)):
            return self._at_points(given, key, is_complex, signed=True)
        if self.up_to_a_constant and pairs:
            base = min(pairs, key=lambda pair: pair[2])
            pairs = [(a - base[0] + base[1], b, scale) for a, b, scale in pairs]
        errors = sorted(abs(a - b) / scale for a, b, scale in pairs) or [0]
        decimals = [one.text for one in (*given.walk(), *key.walk()) if "." in one.text]
        is_rounded = any(len(text.strip("0.")) > _LONG_DECIMAL for text in decimals)
        if errors[-1] > max(self.tolerance, 1e-9 if is_rounded else _EXACT):
            is_close = decimals and errors[len(errors) // 3] < 0.01  # A power magnifies the rest.
            return Likeness.CLOSE if is_close else Likeness.DIFFERENT
        if not pairs:
            return Likeness.UNDEFINED if lacking or not signed else Likeness.SAME
        is_narrow = len(pairs) < _FEWEST or lacking > len(pairs) / 10
        return Likeness.NARROWER if is_narrow else Likeness.SAME

    @lru_cache(maxsize=256)  # noqa: B019
    def _samples(self, key: Tree, is_complex: bool, signed: bool) -> list[tuple[Any, Any, Any]]:
        """Points at which the key has a value, each with that value and its size."""

        def sample(number: int) -> tuple[Any, Any, Any] | None:
            point = {name: self._value(name, number, signed) for name in self.variables}
            evaluation = _Evaluation(point, is_complex)
            if (value := evaluation.of(key)) is None:
                return None
            is_nought = abs(value) * _NOISE <= evaluation.largest_term
            if is_nought and evaluation.largest_term > _NOISE:
                return None
            return point, value, 1 if is_nought else abs(value)

        return list(islice(filter(None, map(sample, range(_MOST_TRIED))), _POINTS))

    def _value(self, name: str, number: int, signed: bool) -> Any:
        """A variable's value at a point, the same on every machine."""
        noise = hashlib.sha256(f"{name} {number}".encode()).digest()
        sign = -1 if signed and name not in self.positive and noise[0] % 2 else 1
        if name in self.whole:
            return _context().mpf(sign * (1 + noise[1] % 24))
        scale = _SCALES[(number if number % 3 else noise[1]) % len(_SCALES)]
        return _context().mpf(sign * scale * (1 + int.from_bytes(noise[2:8])) / 2**48)


class _Evaluation:
    """Works out a tree at one point, and gives up before any step could be slow."""

    def __init__(self, point: Mapping[str, Any], is_complex: bool) -> None:
        self._maths, self._is_complex = _context(), is_complex
        constants = {"pi": +self._maths.pi, "e": +self._maths.e, "i": self._maths.j}
        self._values = constants | {CONSTANT_OF_INTEGRATION: self._maths.mpf(0)} | dict(point)
        self.largest_term: Any = 0
        self.overflowed = False

    def of(self, tree: Tree) -> Any:
        """None where the expression has no value."""
        try:
            return self._checked(tree)
        except (ArithmeticError, ValueError) as error:
            self.overflowed = isinstance(error, OverflowError)
            return None

    def _checked(self, tree: Tree) -> Any:
        maths = self._maths
        value = self._value(tree, [self._checked(one) for one in tree.operands])
        if not maths.isfinite(value) or not (self._is_complex or isinstance(value, maths.mpf)):
            raise ValueError("no real value")
        if value and abs(maths.mag(value)) > _LARGEST_BITS:
            raise OverflowError
        return value

    def _value(self, tree: Tree, operands: list[Any]) -> Any:
        maths = self._maths
        match tree.operation, operands:
            case "number", _:
                return maths.mpf(tree.text)
            case "name", _:
                return self._values[tree.text]
            case "+", _:
                self.largest_term = max(self.largest_term, *map(abs, operands))
                return maths.fsum(operands)
            case "-", [operand]:
                return -operand
            case "*", _:
                return reduce(mul, operands)
            case "/", [above, below]:
                return above / below
            case "^", [base, exponent]:
                if base and abs(exponent * maths.ln(abs(base))) > _LARGEST_BITS:
                    raise OverflowError
                return maths.power(base, self._modest(exponent, 1e30))
        (argument,) = operands
        if tree.text == "cbrt" and isinstance(argument, maths.mpf):
            return maths.sign(argument) * maths.cbrt(abs(argument))
        grows = tree.text in ("exp", "sinh", "cosh", "tanh", "factorial") or argument.imag
        is_periodic = tree.text in ("sin", "cos", "tan", "sec", "csc", "cot")
        if grows or is_periodic:
            self._modest(argument, _LARGEST_BITS if grows else 1e30)
            self.largest_term = max(self.largest_term, abs(argument) if is_periodic else 0)
        return getattr(maths, "fabs" if tree.text == "abs" else tree.text)(argument)

    @staticmethod
    def _modest(number: Any, most: float) -> Any:
        if abs(number) > most:
            raise OverflowError
        return number


@cache
def _context() -> Any:
    import mpmath

    context = mpmath.mp.clone()
    context.dps = _DIGITS
    return context
