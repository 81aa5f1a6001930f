"""What a learner's cell shows: text, a table or a picture."""

import base64
import re
from typing import Literal

from pydantic import SerializationInfo, field_serializer

from lessonrun.digests import digest
from lessonrun.records.capture import IMAGE_TYPES, Captured, Output
from lessonrun.records.formats import Document

_LONGEST_TEXT = 20_000
_MIME_TYPES = {suffix: mime for mime, suffix in IMAGE_TYPES.items()}
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ADDRESS = re.compile(r" at 0x[\da-f]+>")
"""Where an object was in memory, which would set like answers apart."""


class Shown(Document):
    """One output. A learner's code made it, so its HTML must be sanitised before it is shown."""

    kind: Literal["text", "code", "error", "markdown", "html", "picture"]
    data: str
    """A picture is a data URI, or the digest under which a gradebook keeps that."""

    @property
    def is_inline_picture(self) -> bool:
        return self.kind == "picture" and self.data.startswith("data:")

    @property
    def digest(self) -> str:
        """The same for a picture before and after it is stored."""
        is_digest = self.kind == "picture" and not self.is_inline_picture
        return self.data if is_digest else digest(self.data)

    @field_serializer("data")
    def _set_pictures_aside(self, data: str, info: SerializationInfo) -> str:
        """Move a picture into the dictionary that is the context of the dump, if there is one."""
        if info.context is None or not self.is_inline_picture:
            return data
        info.context[self.digest] = data
        return self.digest


def shown_by(captured: Captured) -> tuple[Shown, ...]:
    """Return a cell's outputs in order, and then the error that ended it."""
    error = captured.record.error
    outputs = (one for one in captured.outputs if one.data != "Ellipsis")  # Starter code's `...`
    return (*map(_shown, outputs), *([Shown(kind="error", data=error)] if error else ()))


def _shown(output: Output) -> Shown:
    if isinstance(output.data, bytes):
        content = base64.b64encode(output.data).decode()
        return Shown(kind="picture", data=f"data:{_MIME_TYPES[output.kind]};base64,{content}")
    if output.kind == "html":
        return Shown(kind="html", data=output.data)
    text = _ADDRESS.sub(">", _COLOUR.sub("", output.data))
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}\n[cut short]"
    return Shown(kind="markdown" if output.kind == "markdown" else "text", data=text)
