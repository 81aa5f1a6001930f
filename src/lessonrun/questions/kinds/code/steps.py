"""The steps that comparisons share: parts in turn, and parts in no particular order.

A comparison is a generator. It yields each pair of parts that it wants compared, is sent what was
found there, and returns its own finding, or None if the values agree.
"""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from lessonrun.questions.kinds.code.closeness import Margin
from lessonrun.questions.kinds.code.descriptions import show, sort_key

_LONGEST_PLACE = 200


@dataclass(frozen=True)
class Context:
    """The settings under which two values are compared."""

    margin: Margin
    written: bool
    """Whether the expected value was written in YAML."""
    in_column: bool = False
    """In pandas' columns, None is one more way to write a missing value."""
    in_label: bool = False
    """Whole numbers that are keys or labels are exact, whatever the tolerance."""

    def narrowed(self, bits: int) -> Self:
        """Return a context for floats of only `bits` bits, if that is narrower than now."""
        if bits >= self.margin.bits:
            return self
        return replace(self, margin=replace(self.margin, bits=bits))


class Pair(NamedTuple):
    got: Any
    expected: Any
    context: Context


@dataclass(frozen=True)
class Finding:
    """A difference between two values, and where in them it lies."""

    what: str
    unsure: bool = False
    place: str = ""

    def within(self, step: str) -> Self:
        """Return the finding with `step`, such as `[0]`, put in front of its place."""
        place = step + self.place
        if len(place) > _LONGEST_PLACE:
            place = f"{place[: _LONGEST_PLACE // 2]}…{place[-_LONGEST_PLACE // 4 :]}"
        return replace(self, place=place)

    def sentence(self) -> str:
        return f"at {self.place.strip()}: {self.what}" if self.place else self.what


Steps = Generator[Pair, Finding | None, Finding | None]


def doubt(what: str) -> Finding:
    """Make a finding that is unsure, so that a person must look."""
    return Finding(what, unsure=True)


def mismatch(got: Any, expected: Any, *, unsure: bool = False) -> Finding:
    return Finding(f"expected {show(expected)}, got {show(got)}", unsure)


def worst(*findings: Finding | None) -> Finding | None:
    """Give the first sure finding, or else the first unsure one."""
    return min(filter(None, findings), key=lambda finding: finding.unsure, default=None)


def is_same_scalar(got: Any, expected: Any) -> bool:
    return type(got) is type(expected) and not isinstance(got, list | dict) and got == expected


def each(parts: Iterable[tuple[Any, Any, Any]], context: Context, step: Any = str) -> Steps:
    """Compare (label, got, expected) in turn. `step` writes a label as part of a place."""
    unsure = None
    for label, got, expected in parts:
        if is_same_scalar(got, expected):
            continue
        found = yield Pair(got, expected, context)
        if found and not found.unsure:
            return found.within(step(label))
        unsure = unsure or (found and found.within(step(label)))
    return unsure


def in_order(got: list[Any], expected: list[Any], context: Context) -> Steps:
    """Compare two lists item by item."""
    if len(got) != len(expected):
        return Finding(f"expected {len(expected)} items, got {len(got)}")
    return (yield from each(zip(range(len(got)), got, expected, strict=True), context, subscript))


def subscript(key: Any) -> str:
    return f"[{show(key)}]"


def pair_up(
    got: list[Any], expected: list[Any], context: Context
) -> Generator[Pair, Finding | None, tuple[dict[int, int], Finding | None]]:
    """Find each expected item a partner of its own among as many items that were got.

    Give the partners' positions, and a finding that names an item with no sure partner.
    """
    ours, theirs = (
        sorted(range(len(one)), key=[*map(sort_key, one)].__getitem__) for one in (got, expected)
    )
    partners: dict[int, int] = {}
    for n, m in zip(ours, theirs, strict=True):
        if is_same_scalar(got[n], expected[m]) or not (yield Pair(got[n], expected[m], context)):
            partners[m] = n
    # Rounding, or items that have no order, can leave partners in different places.
    taken = set(partners.values())
    free = [n for n in ours if n not in taken]
    unsure = None
    for m in [m for m in theirs if m not in partners]:
        best, found = yield from _best(got, free, expected[m], context)
        if best is None:
            # With a wide tolerance, or unsure partners, another pairing might have worked.
            rival = None
            if context.margin.tolerance or unsure:
                rival, _ = yield from _best(got, sorted(taken), expected[m], context)
            return partners, Finding(f"{show(expected[m])} is missing", unsure=rival is not None)
        free.remove(best)
        taken.add(best)
        if found:
            unsure = unsure or doubt(found.what)
        else:
            partners[m] = best
    return partners, unsure


def _best(
    got: list[Any], candidates: list[int], wanted: Any, context: Context
) -> Generator[Pair, Finding | None, tuple[int | None, Finding | None]]:
    """Give the first candidate that agrees, or else the first that might."""
    best: tuple[int | None, Finding | None] = None, None
    for n in candidates:
        found = yield Pair(got[n], wanted, context)
        if not found:
            return n, None
        if found.unsure and best[0] is None:
            best = n, found
    return best
