"""Pack a question for a learner's copy: out of sight, though anyone who tries can unpack it."""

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
    """Remembers its spelling, so that the option `0.50` is not shown as `0.5`."""

    written: str

    def __str__(self) -> str:
        return self.written

    @classmethod
    def of(cls, value: float, written: str) -> "WrittenFloat":
        number = cls(value)
        number.written = written
        return number


def seal(data: Any) -> str:
    """The YAML of a sealed question."""
    return f"{SEALED}: >-\n" + textwrap.indent(textwrap.fill(pack(data), 96), "  ")


def pack(data: Any) -> str:
    """Data as one word of base64, which `unseal` reads."""
    payload = json.dumps({"formatVersion": LESSON_VERSION, "question": _spelt(data)}, default=str)
    return base64.b64encode(zlib.compress(payload.encode(), 9)).decode()


def unseal(packed: Any) -> Any:
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
        payload = json.loads(text, object_hook=_unspelt)
        require_version(payload["formatVersion"], LESSON_VERSION, "this question")
        return payload["question"]
    except LessonrunError as error:
        raise ValueError(str(error)) from error
    except (ValueError, TypeError, KeyError, zlib.error) as error:
        raise ValueError(
            "it has been edited. Undo that, or copy the cell from a fresh copy."
        ) from error


def _spelt(value: Any) -> Any:
    if isinstance(value, WrittenFloat):
        return {"$float": [float(value), value.written]}
    if isinstance(value, dict):
        return {"$items": [[_spelt(key), _spelt(item)] for key, item in value.items()]}
    return [_spelt(item) for item in value] if isinstance(value, list | tuple) else value


def _unspelt(value: dict[str, Any]) -> Any:
    if "$float" in value:
        return WrittenFloat.of(*value["$float"])
    return dict(value["$items"]) if "$items" in value else value
