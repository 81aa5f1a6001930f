"""An algebraic expression as a tree, and the same as LaTeX."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK |= {name.title(): one.upper() for name, one in GREEK.items() if one.upper() in "ΓΔΘΛΞΠΣΦΨΩ"}
GREEK |= {"hbar": "ħ"}
"""By name, the letters that learners spell out."""

Operation = Literal["number", "name", "+", "-", "*", "/", "^", "call"]


class Tree(NamedTuple):
    """`-` negates one operand: a difference is a sum with a negated term."""

    operation: Operation
    operands: tuple["Tree", ...] = ()
    text: str = ""
    """A number's digits, or the name of a variable, a constant or a function."""

    def walk(self) -> Iterator["Tree"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def names(self) -> set[str]:
        return {node.text for node in self.walk() if node.operation == "name"}

    def latex(self) -> str:
        first, *rest = self.operands or (self,)
        match self.operation:
            case "number":
                return re.sub(r"[eE]\+?(-?\d+)", r"\\times 10^{\1}", self.text)
            case "name":
                return _name(self.text)
            case "-":
                return f"-{first._within('+', '-')}"
            case "+":
                terms = (("" if one.operation == "-" else "+") + one._within("+") for one in rest)
                return first.latex() + "".join(terms)
            case "*":
                factors = (one._within("+", "-") for one in rest)
                spaced = (
                    ("\\cdot " if one[0] in "0123456789." else "\\,") + one for one in factors
                )
                return first._within("+") + "".join(spaced)
            case "/":
                return f"\\frac{{{first.latex()}}}{{{rest[0].latex()}}}"
            case "^":
                return f"{{{first._as_base()}}}^{{{rest[0].latex()}}}"
        shapes = {
            "sqrt": "\\sqrt{{{}}}",
            "abs": "\\left|{}\\right|",
            "exp": "e^{{{}}}",
            "log10": "\\log_{{10}}\\left({}\\right)",
        }
        if self.text == "factorial":
            return f"{first._as_base()}!"
        usual = f"\\mathrm{{{{{self.text}}}}}\\left({{}}\\right)"
        return shapes.get(self.text, usual).format(first.latex())

    def _within(self, *bracketed: Operation) -> str:
        return f"\\left({self.latex()}\\right)" if self.operation in bracketed else self.latex()

    def _as_base(self) -> str:
        is_bare = self.operation in ("name", "number") and "times" not in self.latex()
        return self.latex() if is_bare else self._within(self.operation)


def _name(name: str) -> str:
    def part(word: str) -> str:
        return GREEK.get(word) or (word if len(word) == 1 else f"\\text{{{word}}}")

    base = re.split(r"(?<=.)[_\d]", name)[0]
    subscript = name[len(base) :].strip("_").replace("_", ",")
    return f"{part(base)}_{{{part(subscript)}}}" if subscript else part(base)
