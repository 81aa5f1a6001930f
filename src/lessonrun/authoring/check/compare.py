"""Compare a cell's record with its reference, overlooking what is volatile."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Self

from lessonrun.authoring.check.displayed import as_read
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.records.cell import CellRecord
from lessonrun.settings import Tolerance

VOLATILE_TAGS = frozenset({"volatile", "nbval-ignore-output"})
NAMED_MASKS = {
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d:\d\d:\d\d(?:[.,]\d+)?",
    "uuid": r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "duration": r"\d+(?:\.\d+)? ?(?:ns|[µμu]s|ms|s|sec|seconds|min)\b",
}
_ADDRESS = r"(?<= at )0x[0-9a-fA-F]+"
_FIRST_RUN_NOISE = re.compile(r"^Matplotlib is building the font cache.*\n?", re.MULTILINE)
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?)")
_MOST_LINES = 20
_MOST_WIDTH = 200


@dataclass(frozen=True)
class _Rules:
    masks: tuple[str, ...]
    tolerance: Tolerance | None

    @classmethod
    def of(cls, lesson: Lesson, cell: Cell) -> Self:
        masks = (*cell.comparison.masks, *lesson.settings.masks, _ADDRESS)
        return cls(masks, cell.comparison.tolerance or lesson.settings.tolerance)

    def masked(self, text: str) -> list[str]:
        text = _FIRST_RUN_NOISE.sub("", text)
        for mask in self.masks:
            text = re.sub(NAMED_MASKS.get(mask, mask), "<masked>", text, flags=re.MULTILINE)
        return [line.rstrip() for line in text.splitlines()]

    def same(self, expected: str, actual: str) -> bool:
        if self.tolerance is None:
            return expected == actual
        old, new = _NUMBER.split(expected), _NUMBER.split(actual)
        # A table pads its columns to fit its numbers, so spacing is free to change with them.
        words_agree = [part.split() for part in old[::2]] == [part.split() for part in new[::2]]
        return words_agree and all(
            self.tolerance.allows(Decimal(now), Decimal(then))
            for then, now in zip(old[1::2], new[1::2], strict=True)
        )


def differences(lesson: Lesson, cell: Cell, reference: CellRecord, record: CellRecord) -> list[str]:
    """Lines that show how `record` departs from `reference`; none if it does not."""
    lines = []
    if record.status != reference.status:
        lines.append(f"status: was {reference.status}, is now {record.status}")
    if cell.tags & VOLATILE_TAGS:
        return lines
    if record.image_count != reference.image_count:
        lines.append(f"images: there were {reference.image_count}, now {record.image_count}")
    rules = _Rules.of(lesson, cell)
    lines += _differences(_texts(reference), _texts(record), rules)
    if not (lines or is_from_0_1(reference)):  # A table's text has mostly said it already.
        lines += _differences(_displayed(reference), _displayed(record), rules)
    return _shortened(lines)


def unchecked_differences(
    lesson: Lesson, cell: Cell, reference: CellRecord, record: CellRecord
) -> list[str]:
    """How the HTML departs from that in a reference of release 0.1, which never compared it."""
    if cell.tags & VOLATILE_TAGS or not is_from_0_1(reference):
        return []
    then, now = ({"html": _displayed(one)["html"]} for one in (reference, record))
    return _shortened(_differences(then, now, _Rules.of(lesson, cell)))


def idle_masks(cell: Cell, record: CellRecord) -> list[str]:
    """The cell's own masks that match nothing in its output."""
    text = "\n".join([*_texts(record).values(), *_displayed(record).values()])
    masks = cell.comparison.masks
    return [one for one in masks if not re.search(NAMED_MASKS.get(one, one), text, re.MULTILINE)]


def is_from_0_1(reference: CellRecord) -> bool:
    return "markdown" not in reference.model_fields_set


def _differences(then: dict[str, str], now: dict[str, str], rules: _Rules) -> list[str]:
    masked = ((name, rules.masked(then[name]), rules.masked(now[name])) for name in then)
    return [line for name, old, new in masked for line in _diff(name, old, new, rules)]


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"... and {more} more lines"] if more > 0 else lines


def _displayed(record: CellRecord) -> dict[str, str]:
    return {"html": "\n".join(map(as_read, record.html)), "markdown": "\n".join(record.markdown)}


def _texts(record: CellRecord) -> dict[str, str]:
    return {
        "stdout": record.stdout,
        "stderr": record.stderr,
        "error": record.error or "",
        "result": record.result or "",
        "displays": "\n".join(record.displays),
    }


def _diff(name: str, expected: list[str], actual: list[str], rules: _Rules) -> Iterator[str]:
    if len(expected) == len(actual):
        pairs = enumerate(zip(expected, actual, strict=True))
        changes = [(at, [old], [new]) for at, (old, new) in pairs if not rules.same(old, new)]
    else:
        steps = SequenceMatcher(None, expected, actual).get_opcodes()
        changes = [(c, expected[a:b], actual[c:d]) for op, a, b, c, d in steps if op != "equal"]
    for at, removed, added in changes:
        start = _first_difference(removed, added)
        yield f"{name}, line {at + 1}:"
        yield from (f"- {_shorten_around(line, start)}" for line in removed)
        yield from (f"+ {_shorten_around(line, start)}" for line in added)


def _first_difference(removed: list[str], added: list[str]) -> int:
    pairs = zip(removed[0], added[0], strict=False) if len(removed) == len(added) == 1 else ()
    return next((at for at, (old, new) in enumerate(pairs) if old != new), 0)


def _shorten_around(line: str, focus: int) -> str:
    """Cut a long line to the stretch around `focus`."""
    if len(line) <= _MOST_WIDTH:
        return line
    start = max(0, focus - _MOST_WIDTH // 2)
    end = start + _MOST_WIDTH
    return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")
