"""Merge two edits of one cell, line by line."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import pairwise

from lessonrun.lesson.names import compiles, names_in


def merge_text(base: str, theirs: str, new: str) -> str | None:
    """The text with both edits, or None if they are to the same lines."""
    lines = base.split("\n")
    edits = sorted(_edits(lines, theirs) | _edits(lines, new))
    if any(later[0] < one[1] or later[0] == one[0] for one, later in pairwise(edits)):
        return None
    for start, end, replacement in reversed(edits):
        lines[start:end] = replacement
    return "\n".join(lines)


def merge_code(base: str, theirs: str, new: str, above: Iterable[str]) -> str | None:
    """Like `merge_text`, but None also if the learner's lines would no longer work.

    `above` is the code of the cells above, to which a definition may have been moved.
    """
    merged = merge_text(base, theirs, new)
    if merged is None or (compiles(theirs) and not compiles(merged)):
        return None
    moved = names_in(base).bound & {name for code in above for name in names_in(code).bound}
    return merged if _needs(merged) <= _needs(theirs) | _needs(new) | moved else None


def _edits(lines: list[str], edited: str) -> set[tuple[int, int, tuple[str, ...]]]:
    now = edited.split("\n")
    changes = SequenceMatcher(None, lines, now, autojunk=False).get_opcodes()
    return {(a, b, tuple(now[c:d])) for kind, a, b, c, d in changes if kind != "equal"}


def _needs(source: str) -> frozenset[str]:
    """The names that code takes from other cells. A renamed parameter would become one."""
    names = names_in(source)
    return names.read.union(*names.read_by.values()) - names.bound
