"""Tell whether an expression is multiplied out, or factored, as far as the key is."""

import math
from collections.abc import Iterator

from lessonrun.questions.kinds.expression.tree import Tree

_MOST_FACTORS = 100


def is_expanded(given: Tree, key: Tree) -> bool:
    """No bracket is left to multiply out, and like terms are collected."""
    terms = list(_terms(given))
    has_bracket = any(_is_a_sum(factor) for term in terms for factor in _factors(term))
    return not has_bracket and len(terms) <= len(list(_terms(key)))


def is_factored(given: Tree, key: Tree) -> bool:
    """It has as many factors with a variable, and takes out the whole number that the key does."""

    def counts(tree: Tree) -> tuple[int, float]:
        factors = list(_factors(tree))
        numbers = (float(one.text) for one in factors if one.operation == "number")
        return sum(bool(one.names()) for one in factors), math.prod(numbers)

    (found, taken_out), (wanted, common) = counts(given), counts(key)
    has_fractions = any(one.operation == "/" or "." in one.text for one in key.walk())
    return found >= wanted and (common == 1 or has_fractions or taken_out == common)


def _terms(tree: Tree) -> Iterator[Tree]:
    if tree.operation == "+":
        for operand in tree.operands:
            yield from _terms(operand)
    else:
        yield tree


def _factors(tree: Tree) -> Iterator[Tree]:
    """The factors above any division, each as often as its power says."""
    if tree.operation in ("*", "-", "/"):
        for operand in tree.operands[: 1 if tree.operation == "/" else None]:
            yield from _factors(operand)
    elif tree.operation == "^" and tree.operands[1].text.isdigit():
        repeats = min(int(tree.operands[1].text), _MOST_FACTORS)
        yield from (list(_factors(tree.operands[0])) * repeats)[:_MOST_FACTORS]
    else:
        yield tree


def _is_a_sum(tree: Tree) -> bool:
    return tree.operation == "+" and bool(tree.names())
