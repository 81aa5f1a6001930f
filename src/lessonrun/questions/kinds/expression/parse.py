"""Read algebra as people type it: `2pi sqrt(L/g)`, `½mv²`, `x**2 - 1`. None of it is run."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lessonrun.errors import brief
from lessonrun.plain import plain
from lessonrun.questions.kinds.expression.tree import GREEK, Tree
from lessonrun.questions.marks import Unreadable, join

LONGEST = 300
CONSTANTS = ("pi", "e", "i")
FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "ln", "log10", "abs", "factorial"),
    *("sin", "cos", "tan", "sec", "csc", "cot", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)

_DEEPEST = 25
_ALSO = {"log": "ln", "Abs": "abs", "cosec": "csc", "E": "e", "I": "i", "Pi": "pi", "PI": "pi"}
_ALSO |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_ALSO |= {name.capitalize(): _ALSO.get(name, name) for name in FUNCTIONS}
_SIGNS = str.maketrans(
    {"·": "*", "⋅": "*", "×": "*", "÷": "/", "√": " sqrt"} | {"[": "(", "]": ")"}
)
_TOKEN = re.compile(
    r"(?P<space>\s*)(?:(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3}(?![\w.]))?)"
    r"|(?P<word>[A-Za-z][A-Za-z0-9_]*)|(?P<sign>\S))",
    re.ASCII,
)
_LETTER = re.compile(rf"(?:{'|'.join(GREEK)}|[A-Za-z])(?:_[A-Za-z0-9]+|\d+)?")


class _Token(NamedTuple):
    type: str
    """`number`, `name`, `function`, `end`, or the sign itself."""
    text: str
    is_spaced: bool


def parse(text: str, variables: Collection[str]) -> Tree:
    """Raise `Unreadable`, with the remedy, for what is no expression or can be read in two ways."""
    if len(text) > LONGEST:
        raise Unreadable(f"That is too long for an expression. Use at most {LONGEST} characters.")
    text = _tidy(text)
    if named := re.match(
        r"\s*(d\w*/d\w+|\[\w+\]|[A-Za-z][\w']*)\s*(?:\([\w, ]+\)\s*)?=(?!=)", text
    ):
        text = text if named[1] in variables else text[named.end() :]
    if (constant := re.search(r"\+ *([cKk])$", text)) and [*variables][-1:] == ["C"]:
        text = text if constant[1] in variables else f"{text[:-1]}C"
    return _Parser(list(_tokens(text, variables))).whole()


def variable_name(name: str) -> str:
    """Write a name as the parser knows it: `θ` as `theta`."""
    return _tidy(name).replace("\0", "")


def variables_in(text: str) -> list[str]:
    """List the variables of an expression in which each is one letter, or raise `Unreadable`."""
    words = (found["word"] for found in _TOKEN.finditer(_tidy(text)) if found["word"])
    unknown = [word for word in words if _ALSO.get(word, word) not in FUNCTIONS]
    for word in (word for word in unknown if not _LETTER.fullmatch(word)):
        raise Unreadable(f"{word} could be one variable or several. List the `variables`.")
    return sorted({word for word in unknown if word not in CONSTANTS}, key=str.casefold)


def _tidy(text: str) -> str:
    text = re.sub(r"[⁻⁰¹²³⁴-⁹]+", lambda raised: f"^({raised[0]})", text)
    text = re.sub(r"[₀-₉]+", lambda lowered: f"_{lowered[0]}", text)
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", lambda x: f"({x[1]}{'+' * bool(x[1])}{x[2]})", text)
    text = plain(text).translate(_SIGNS).replace("**", "^")
    for name, letter in GREEK.items():
        text = re.sub(f"{unicodedata.normalize('NFKC', letter)}(?=(_?))", _spelt(name), text)
    return re.sub(r"\b(?:math|np|numpy|sympy|sp)\.(?=[A-Za-z])", "", text).strip().strip("$")


def _spelt(name: str) -> Callable[[re.Match[str]], str]:
    """A Greek letter is a word of its own, unless a subscript follows."""
    return lambda found: f"\0{name}" + ("" if found[1] else "\0")


def _tokens(text: str, variables: Collection[str]) -> Iterator[_Token]:
    known = _ALSO | {name: name for name in (*FUNCTIONS, *CONSTANTS)}
    for name in variables:  # `v_0`, `v0` and `v₀` are one variable.
        known |= dict.fromkeys((name.replace("_", ""), re.sub(r"_?(\d+)$", r"_\1", name)), name)
    known |= {name: name for name in variables}
    for found in _TOKEN.finditer(text):
        is_spaced = bool(found["space"])
        if found["word"]:
            for at, word in enumerate(_split(found["word"], known, variables)):
                name = known[word]
                is_function = name in FUNCTIONS and name not in variables
                yield _Token("function" if is_function else "name", name, is_spaced and not at)
        elif found["sign"] != "\0":
            yield _Token(found["sign"] or "number", found["sign"] or found["number"], is_spaced)
    yield _Token("end", "", True)


def _split(word: str, known: Collection[str], variables: Collection[str]) -> list[str]:
    """Split `mgh` into the names that it multiplies. Of the ways, take the one with fewest."""
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        ways = ([*best[at], word[at:end]] for at in best if word[at:end] in known)
        if way := min(ways, key=len, default=None):
            best[end] = way
    names = best.get(len(word), [])
    # `E` and `I` are as likely an energy and a current, and `sine` is no product.
    strays = {"e", "E", "i", "I"}.difference(variables)
    if names and not (len(names) > 1 and names[-1] in strays and names[-1] != "e"):
        return names
    if call := re.fullmatch(rf"({'|'.join(FUNCTIONS)})(\d\w*)", word):
        raise Unreadable(f"Put brackets around what {call[1]} applies to: {call[1]}({call[2]}).")
    choice = f"Use {join(variables)}." if variables else "Use numbers alone."
    raise Unreadable(f"{brief(word)} is not a variable or a function here. {choice}")


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens, self._at, self._depth, self._in_bars = tokens, 0, 0, False

    def whole(self) -> Tree:
        tree = self._sum()
        if self._next.type != "end":
            raise self._unexpected()
        return tree

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    @property
    def _factor_follows(self) -> bool:
        """Whether what comes next multiplies what came before, with no sign between them."""
        opens_bars = self._next.type == "|" and not self._in_bars
        return opens_bars or self._next.type in ("name", "function", "(", "number")

    def _take(self, *types: str) -> _Token | None:
        if (token := self._next).type not in types:
            return None
        self._at += 1
        return token

    def _sum(self) -> Tree:
        terms = [self._product()]
        while sign := self._take("+", "-"):
            terms.append(self._product() if sign.type == "+" else Tree("-", (self._product(),)))
        return Tree("+", tuple(terms)) if len(terms) > 1 else terms[0]

    def _product(self) -> Tree:
        tree, has_just_divided = self._signed(), False
        while (sign := self._take("*", "/")) or self._factor_follows:
            if sign is None:
                self._require_clear_product(tree, has_just_divided)
            factor, has_just_divided = self._signed(), sign is not None and sign.type == "/"
            earlier = tree.operands if tree.operation == "*" else (tree,)
            tree = Tree("/", (tree, factor)) if has_just_divided else Tree("*", (*earlier, factor))
        return tree

    def _require_clear_product(self, before: Tree, has_just_divided: bool) -> None:
        if self._next.type == "number":
            raise Unreadable(f"Put * or ^ before {self._next.text}, to say which is meant.")
        is_a_fraction = not before.names() and self._next.is_spaced
        if has_just_divided and not is_a_fraction:
            raise Unreadable("It is not clear what is under the /. Write a/(b c), or (a/b) c.")

    def _signed(self) -> Tree:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unreadable("That is nested too deeply.")
        if sign := self._take("+", "-"):
            tree = self._signed() if sign.type == "+" else Tree("-", (self._signed(),))
        else:
            tree = self._power()
        self._depth -= 1
        return tree

    def _power(self) -> Tree:
        base = self._atom()
        if self._take("!"):
            base = Tree("call", (base,), "factorial")
        if not self._take("^"):
            return base
        exponent = self._signed()
        is_closed = self._tokens[self._at - 1].type == ")"
        is_plain = (
            exponent.operation == "number" and base.operation != "number" and base.text != "e"
        )
        if self._factor_follows and not (self._next.is_spaced or is_closed or is_plain):
            raise Unreadable("It is not clear where the power ends. Write e^(2x), or e^2 * x.")
        size = exponent.operands[0] if exponent.operation == "-" else exponent
        if size.text == "1" and not is_closed and self._next.type == "/":
            raise Unreadable("It is not clear where the power ends. Write x^(1/2), or (x^1)/2.")
        return Tree("^", (base, exponent))

    def _atom(self) -> Tree:
        if token := self._take("number"):
            return Tree("number", text=token.text)
        if token := self._take("name"):
            return Tree("name", text=token.text)
        if token := self._take("function"):
            return self._call(token.text)
        if not (token := self._take("(", "|")):
            raise self._unexpected()
        was_in_bars, self._in_bars = self._in_bars, token.type == "|"
        inner = self._sum()
        if not self._take("|" if self._in_bars else ")"):
            is_open = self._next.type == "end"
            raise Unreadable(f"A {token.text} is not closed.") if is_open else self._unexpected()
        self._in_bars = was_in_bars
        return inner if token.type == "(" else Tree("call", (inner,), "abs")

    def _call(self, name: str) -> Tree:
        """Read `sin(x)`, `sin x` or `sin^2(x)`."""
        power = self._atom() if self._take("^") and self._next.type != "-" else None
        if self._next.type == "-" or (power and power.operation != "number"):
            inverse = f", and its inverse as a{name}(x)" if f"a{name}" in FUNCTIONS else ""
            raise Unreadable(f"Write it as {name}(x){inverse}.")
        is_bare = self._next.type not in ("(", "|")
        if is_bare and self._next.type not in ("name", "number"):
            raise Unreadable(f"Put brackets around what {name} applies to: {name}(x).")
        tree = Tree("call", (self._atom(),), name)
        goes_on = self._next.type in ("name", "number", "(", "^", "/", "!")
        if is_bare and goes_on:
            raise Unreadable(f"Put brackets around what {name} applies to: {name}(x).")
        return Tree("^", (tree, power)) if power else tree

    def _unexpected(self) -> Unreadable:
        advice = {
            "end": "The expression stops short.",
            ")": "A ) has no ( before it, or nothing inside it.",
            "=": "Give one expression, without =.",
            ",": "Use a point for decimals, and no comma.",
        }
        advice |= dict.fromkeys("\\{}", "Type it as on a calculator, not in LaTeX: sqrt(x)/2.")
        return Unreadable(advice.get(self._next.type, f"{brief(self._next.text)} is out of place."))
