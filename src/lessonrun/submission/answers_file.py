"""Parse a file of answers: one JSON object, a JSON list, or JSON Lines."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from lessonrun.errors import LessonrunError

_VALUE_START = re.compile(r"[^\s,\ufeff\x1a]")
_COMMENT_OR_FENCE = re.compile(r"^[ \t]*(?:#|//|```).*", re.MULTILINE)
_OBJECT_LINE = re.compile(r"^\ufeff?\{", re.MULTILINE)


@dataclass(frozen=True)
class Garbled:
    """A stretch of an answers file that is not JSON."""

    reason: str
    text: str


def parse_answers(text: str, path: PurePath) -> list[Any]:
    """The file's entries in order. A bad line among good ones becomes a `Garbled` entry."""
    entries = _entries(_COMMENT_OR_FENCE.sub("", text))
    if not any(isinstance(entry, dict) and "checkpointId" in entry for entry in entries):
        if entries and isinstance(entries[0], Garbled):
            cause = entries[0].reason
        else:
            cause = "It has no object with a checkpointId." if entries else "It is empty."
        raise LessonrunError(
            f"{path}: holds no answers. {cause} "
            'Write one JSON object a line, like {"checkpointId": "unit_price", "value": 12.5}.'
        )
    return entries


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
