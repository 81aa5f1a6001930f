"""Read a file of answers: one JSON object, a JSON list, JSON Lines, or a hand-in."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import read_text
from lessonrun.records.capture import Capture
from lessonrun.records.journal import Entry, parse_entries

_VALUE_START = re.compile(r"[^\s,\ufeff\x1a]")
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?:#|//|```).*", re.MULTILINE)
_OBJECT_LINE = re.compile(r"^\ufeff?\{", re.MULTILINE)


@dataclass(frozen=True)
class Garbled:
    """A stretch of an answers file that is not JSON."""

    reason: str
    text: str


def read_answers(path: Path) -> list[Any]:
    """The file's entries in order. A bad line among good ones becomes a `Garbled` entry."""
    return parse_answers(read_text(path), path)


def parse_answers(text: str, path: PurePath) -> list[Any]:
    entries = _entries(_COMMENT_OR_FENCE.sub("", text))
    match entries:
        case [{"nbformat": _, "metadata": {"lessonrun": {"journal": list(journal)}}}]:
            entries = list(_handed_in(parse_entries(journal, path)))
    if not any(isinstance(entry, dict) and "checkpointId" in entry for entry in entries):
        if entries and isinstance(entries[0], Garbled):
            cause = entries[0].reason
        elif any(isinstance(entry, dict) and "nbformat" in entry for entry in entries):
            cause = "It is a notebook, but not one made by the hand-in cell."
        else:
            cause = "It has no object with a checkpointId." if entries else "It is empty."
        raise LessonrunError(
            f"{path}: holds no answers. {cause} "
            'Write one JSON object a line, like {"checkpointId": "unit_price", "value": 12.5}.'
        )
    return entries


def released_to(path: Path) -> str | None:
    """Whose variant a hand-in says that it is."""
    match _entries(read_text(path)):
        case [{"nbformat": _, "metadata": {"lessonrun": {"learner": str(learner)}}}]:
            return learner
    return None


def _handed_in(journal: Iterable[Entry]) -> Iterator[dict[str, Any]]:
    """A hand-in's attempts, and a record for each cell that it says has run."""
    for entry in journal:
        if entry.type == "attempt":
            yield {**(entry.answer or {}), "checkpointId": entry.checkpoint_id}
        elif entry.type == "ran" and (entry.result or {}).get("ran"):
            yield Capture(str(entry.checkpoint_id), "").finish("ok").record.to_json()


def _entries(text: str) -> list[Any]:
    # NaN and overflowing numbers stay text, so that the results that repeat them are valid JSON.
    decoder = json.JSONDecoder(parse_constant=str, parse_float=_finite)
    entries: list[Any] = []
    at = 0
    while start := _VALUE_START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, start.start()) + 1
            # In a broken list, nothing says where the answers end, so none of it is trusted.
            is_list = not entries and re.match(r"\[\s*\{", text[start.start() : start.start() + 99])
            resume = None if is_list else _OBJECT_LINE.search(text, start.end())
            at = resume.start() if resume else len(text)
            if is_list and isinstance(error, json.JSONDecodeError):
                line = error.lineno
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large to read"
            reason = f"Line {line} is not valid JSON ({cause})."
            entries.append(Garbled(reason, text[start.start() : at].strip()))
        else:
            is_whole_file = not entries and not _VALUE_START.search(text, at)
            entries += value if isinstance(value, list) and is_whole_file else [value]
    return entries


def _finite(text: str) -> float | str:
    number = float(text)
    return number if math.isfinite(number) else text
