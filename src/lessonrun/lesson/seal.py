"""Encode a question for a learner's copy. This hides it from view, but is not encryption."""

import base64
import json
import textwrap
import zlib
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.records.formats import LESSON_VERSION, require_version

SEALED = "sealed"

_MOST_BYTES = 50_000_000


class WrittenFloat(float):
    """A float that remembers its spelling, so that the option `0.50` is not shown as `0.5`."""

    written: str

    def __str__(self) -> str:
        return self.written

    @classmethod
    def of(cls, value: float, written: str) -> "WrittenFloat":
        number = cls(value)
        number.written = written
        return number


def seal(data: Any) -> str:
    """Encode a question's data as YAML with the single key `sealed`."""
    return f"{SEALED}: >-\n" + textwrap.indent(textwrap.fill(pack(data), 96), "  ")


def pack(data: Any) -> str:
    """Compress data into one base64 string, which `unseal` reads."""
    payload = json.dumps({"formatVersion": LESSON_VERSION, "question": _to_json(data)}, default=str)
    return base64.b64encode(zlib.compress(payload.encode(), 9)).decode()


def unseal(packed: Any) -> Any:
    """Decode what `pack` made, or raise `ValueError`."""
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
        payload = json.loads(text, object_hook=_from_json)
        require_version(payload["formatVersion"], LESSON_VERSION, "this question")
        return payload["question"]
    except LessonrunError as error:
        raise ValueError(str(error)) from error
    except (ValueError, TypeError, KeyError, zlib.error) as error:
        raise ValueError(
            "it has been edited. Undo that, or copy the cell from a fresh copy."
        ) from error


def _to_json(value: Any) -> Any:
    if isinstance(value, WrittenFloat):
        return {"$float": [float(value), value.written]}
    if isinstance(value, dict):
        return {"$items": [[_to_json(key), _to_json(item)] for key, item in value.items()]}
    return [_to_json(item) for item in value] if isinstance(value, list | tuple) else value


def _from_json(value: dict[str, Any]) -> Any:
    if "$float" in value:
        return WrittenFloat.of(*value["$float"])
    return dict(value["$items"]) if "$items" in value else value
