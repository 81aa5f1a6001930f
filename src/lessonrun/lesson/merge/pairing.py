"""Work out which cell of one version of a notebook is which of another."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from rapidfuzz import fuzz

from lessonrun.lesson.ids import name_of, split_question, without_marker

Cell = dict[str, Any]

_LONGEST_COMPARED = 5000


def pair(
    before: Sequence[Cell], now: Sequence[Cell], *, by_id: bool, least: float
) -> dict[int, int]:
    """By position before, the position now. `least` is the likeness that will do, in percent."""
    pairs: dict[int, int] = {}
    keys: list[Callable[[Cell], Hashable]] = [name_of, _content]
    for key in [_id, *keys] if by_id else keys:
        free: dict[Hashable, list[int]] = {}
        for at in sorted(set(range(len(now))) - set(pairs.values())):
            free.setdefault(key(now[at]), []).append(at)
        for at, cell in enumerate(before):
            if at not in pairs and key(cell) and (found := free.get(key(cell))):
                pairs[at] = found.pop(0)
    left = set(range(len(now))) - set(pairs.values())
    alike = [
        (_likeness(cell, now[other]), at, other)
        for at, cell in enumerate(before)
        if at not in pairs
        for other in left
    ]
    for likeness, at, other in sorted(alike, reverse=True):
        if likeness >= least and at not in pairs and other in left:
            pairs[at] = other
            left.remove(other)
    return pairs


def _id(cell: Cell) -> Hashable:
    return str(cell.get("id") or "")


def _content(cell: Cell) -> Hashable:
    return cell["cell_type"], cell["source"].strip()


def _likeness(one: Cell, other: Cell) -> float:
    sources = one["source"], other["source"]
    if one["cell_type"] != other["cell_type"] or any(map(split_question, sources)):
        return 0
    return fuzz.ratio(*(without_marker(source)[:_LONGEST_COMPARED] for source in sources))
