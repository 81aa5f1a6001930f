"""Tell whether an expression is multiplied out, or factored, as far as the key is."""

from collections.abc import Iterator

from lessonrun.questions.kinds.expression.tree import Tree

_MOST_FACTORS = 100


def is_expanded(given: Tree, key: Tree) -> bool:
    """No bracket is left to multiply out, and like terms are collected."""
    terms = list(_terms(given))
    has_bracket = any(_is_a_sum(factor) for term in terms for factor in _factors(term))
    return not has_bracket and len(terms) <= len(list(_terms(key)))


def is_factored(given: Tree, key: Tree) -> bool:
    """It has as many factors with a variable, and a common number is taken out if the key's is."""

    def counts(tree: Tree) -> tuple[int, bool]:
        factors = list(_factors(tree))
        numbers = (one for one in factors if one.operation == "number" and float(one.text) != 1)
        return sum(bool(one.names()) for one in factors), any(numbers)

    return all(ours >= theirs for ours, theirs in zip(counts(given), counts(key), strict=True))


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
