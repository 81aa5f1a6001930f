"""Take the saved outputs and the pasted pictures from a cell of a learner's notebook."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lessonrun.digests import digest
from lessonrun.lesson.notebook import as_mapping
from lessonrun.records.capture import Capture, error_text
from lessonrun.records.shown import Shown, shown_by
from lessonrun.render.pictures import attached_to, pictures_named

_INLINE = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
_PICTURE = re.compile(r"!\[[^\]\n]*\]\((?!https?:)[^)\n]*\)|<img\b[^<>]*>")


def saved_outputs(cell: Mapping[str, Any]) -> tuple[Shown, ...]:
    """Return a code cell's outputs, within the limits of a run. A damaged one is passed over."""
    if not (isinstance(outputs := cell.get("outputs"), list) and outputs):
        return ()
    capture, error = Capture("cell", ""), None
    for output in map(as_mapping, outputs):
        with suppress(KeyError, TypeError, AttributeError, ValueError):
            if output["output_type"] == "error":
                error = error_text(str(output["ename"]), str(output["evalue"]))
                continue
            data = {mime: _joined(one) for mime, one in as_mapping(output.get("data")).items()}
            content = {"name": output.get("name"), "text": _joined(output.get("text"))}
            capture.feed(output["output_type"], content | {"data": data})
    return shown_by(capture.finish("error" if error else "ok", error))


def pictures_in(cell: Mapping[str, Any]) -> tuple[Shown, ...]:
    """Return the pictures that a text cell shows: attached, as Jupyter does, or written out."""
    attached = {}
    with suppress(TypeError):
        attached = attached_to([cell])
    named = (attached.get(name) for name in pictures_named(cell["source"]))
    found = (*filter(None, named), *_INLINE.findall(cell["source"]))
    return tuple(Shown(kind="picture", data=uri) for uri in found)


def without_inline_pictures(text: str) -> str:
    """Replace each picture that is written out in a text by a short name."""
    return _INLINE.sub(lambda found: f"picture-{digest(found[0])[:8]}", text)


def without_pictures(text: str) -> str:
    """Remove from Markdown the pictures that `pictures_in` gives, or that came beside it."""
    return _PICTURE.sub("", without_inline_pictures(text))


def _joined(value: Any) -> Any:
    is_lines = isinstance(value, list) and all(isinstance(line, str) for line in value)
    return "".join(value) if is_lines else value
