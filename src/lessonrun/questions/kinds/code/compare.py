"""Compare two values as `probe` describes them, and say where they differ."""

from dataclasses import dataclass
from typing import Any

from lessonrun.questions.kinds.code.closeness import Margin
from lessonrun.questions.kinds.code.descriptions import link, walk
from lessonrun.questions.kinds.code.from_text import hides_something
from lessonrun.questions.kinds.code.rules import judge
from lessonrun.questions.kinds.code.steps import Context, Finding, Pair, Steps, doubt
from lessonrun.settings import Tolerance

_MOST_STEPS = 1_500_000
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Difference:
    text: str
    unsure: bool = False
    """The values could not be shown to agree or to differ, so a person must look."""
    credit: float = 0
    """The share of its case that is earned all the same."""


def compare(
    got: Any, expected: Any, tolerance: Tolerance | None, *, written: bool
) -> Difference | None:
    """Say how two described values differ, or give None if they agree.

    Without a tolerance, numbers may differ by rounding error. A `written` value came from YAML,
    where lists, mappings and text must stand for everything else.
    """
    if isinstance(expected, int | float | str) and type(got) is type(expected) and got == expected:
        return None
    try:
        got, expected = link(got), link(expected)
        context = Context(Margin(tolerance, _largest_float(expected)), written)
        found = _run_comparison(Pair(got, expected, context))
        return Difference(found.sentence(), found.unsure) if found else None
    except _MALFORMED:
        return Difference("the value's description could not be read", unsure=True)


def incomparable(described: Any) -> str | None:
    """Name the first part of a described value that would send answers to review."""
    for node in walk(link(described)):
        match node:
            case {"type": "opaque", "text": str(what)} | {"type": "object", "broken": str(what)}:
                return what
            case {"type": "unfinished"}:
                return "an iterator that is endless, very long or slow"
            case {"type": "large"}:
                return "a value that is too large to compare in full"
            case {"type": "expression", "samples": samples} if not any(samples or ()):
                return f"the expression {node['text'][:60]}, which cannot be evaluated"
            case {"type": "other", "text": str(text)} if hides_something(text):
                return f"a value that is known only as {text[:60]}"
    return None


def _largest_float(root: Any) -> float:
    """Return the magnitude of a value's largest float. Integers are often just labels."""
    groups = (holder.values() if isinstance(holder, dict) else holder for holder in walk([root]))
    return max((abs(x) for group in groups for x in group if isinstance(x, float)), default=0.0)


def _run_comparison(first: Pair) -> Finding | None:
    """Drive the rules with a stack of our own, since values may be deeper than Python's.

    A pair that is met again while it is being compared is taken to agree, which ends cycles.
    """
    known: dict[tuple[int, ...], tuple[Pair, Finding | None]] = {_key(first): (first, None)}
    agreed: list[tuple[int, ...]] = []
    stack: list[tuple[Steps, Pair, int]] = [(judge(*first), first, 0)]
    found: Finding | None = None
    for _ in range(_MOST_STEPS):
        steps, pair, agreed_before = stack[-1]
        try:
            inner = steps.send(found)
        except StopIteration as finished:
            stack.pop()
            found = finished.value
            if not stack:
                break
            if found:
                # What agreed meanwhile may have rested on this pair's agreeing.
                while len(agreed) > agreed_before:
                    known.pop(agreed.pop(), None)
                known[_key(pair)] = pair, found
            else:
                agreed.append(_key(pair))
            continue
        if _key(inner) in known:
            found = known[_key(inner)][1]
        else:
            known[_key(inner)], found = (inner, None), None
            stack.append((judge(*inner), inner, len(agreed)))
    return doubt("the value is too intricate to compare") if stack else found


def _key(pair: Pair) -> tuple[int, ...]:
    got, expected, context = pair
    return id(got), id(expected), context.margin.bits, context.in_column, context.in_label
