"""Read a cell's checkpoint id, and check that ids are safe to use as file names."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from lessonrun.errors import brief
from lessonrun.files import WINDOWS_DEVICE

TAG_PREFIX = "checkpoint:"
SET_UP = "%load_ext lessonrun"
HAND_IN = "%hand_in"

_COMMENT = re.compile(r"^[ \t]*#[ \t]*checkpoint:(.*)$", re.MULTILINE)
_LONG_STRING = re.compile(r"(\"\"\"|''').*?\1", re.DOTALL)
_QUESTION = re.compile(r"\A\s*%%question(?![^\s])(.*)")
_MISPLACED = re.compile(r"^\s*%+ ?questions?\b", re.MULTILINE | re.IGNORECASE)
_SAFE = re.compile(r"\w(?:[\w.-]{0,78}[\w-])?")


def require_safe(name: str) -> str:
    if not _SAFE.fullmatch(name) or len(name.encode()) > 200:
        raise ValueError(
            f"the id {brief(name)} is unsafe as a file name. Use up to 80 letters, digits, "
            "'_', '-' and '.', starting with a letter or a digit."
        )
    if WINDOWS_DEVICE.fullmatch(name):
        raise ValueError(f"the id {name!r} is unsafe: Windows reserves that file name.")
    return name


def split_question(source: str) -> tuple[str, str] | None:
    """The id and the YAML of a `%%question` cell. The YAML keeps the cell's line numbers."""
    match = _QUESTION.match(source)
    if match is None:
        return None
    return match[1].strip(), "\n" * match[0].count("\n") + source[match.end() :]


def without_marker(source: str) -> str:
    """Remove the `# checkpoint:` comments from a cell's source."""
    return _COMMENT.sub("", source).strip("\n")


def without_plumbing(source: str) -> str:
    """Remove the lines that only lessonrun needs: the marker, the set-up and the hand-in."""
    lines = without_marker(source).split("\n")
    return "\n".join(line for line in lines if line.strip() not in (SET_UP, HAND_IN)).strip("\n")


def split_at_markers(source: str) -> list[tuple[str | None, str]]:
    """Split a cell into (checkpoint id, source) pairs at its `# checkpoint:` comments.

    A cell has several such comments if cells have been merged.
    """
    strings = [found.span() for found in _LONG_STRING.finditer(source)]
    markers = [
        m for m in _COMMENT.finditer(source) if not any(a < m.start() < b for a, b in strings)
    ]
    if not markers:
        return [(None, source)]
    starts = [0, *(marker.start() for marker in markers[1:]), len(source)]
    return [
        (marker[1].strip(), source[start:end].rstrip("\n") if end < len(source) else source[start:])
        for marker, (start, end) in zip(markers, pairwise(starts), strict=True)
    ]


def as_id(name: str) -> str:
    """Turn another tool's name for something into the nearest safe id."""
    safe = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:60].rstrip(".") or "unnamed"
    return f"{safe}-1".replace(".", "-") if WINDOWS_DEVICE.fullmatch(safe) else safe


def name_of(cell: Mapping[str, Any]) -> str | None:
    """A cell's checkpoint or question id. None if it has none, or a faulty one."""
    try:
        is_code = cell["cell_type"] == "code"
        return checkpoint_id(cell["source"], cell["metadata"].get("tags", [])) if is_code else None
    except ValueError:
        return None


def checkpoint_id(source: str, tags: Iterable[str]) -> str | None:
    """The id that a code cell's tag, comment or `%%question` line gives it."""
    names = [tag.removeprefix(TAG_PREFIX) for tag in tags if tag.startswith(TAG_PREFIX)]
    if question := split_question(source):
        if not question[0]:
            raise ValueError("%%question needs an id, as in `%%question unit_price`.")
        names.append(question[0])
    elif _MISPLACED.search(_LONG_STRING.sub("", source)):
        raise ValueError("a question must begin with `%%question <id>`, with nothing above it.")
    else:
        names += _COMMENT.findall(_LONG_STRING.sub("", source))
    if not names:
        return None
    first, *others = sorted({name.strip() for name in names})
    if others:
        raise ValueError(f"it is marked as both {first!r} and {others[0]!r}. Keep one id.")
    return require_safe(first)
