"""Which checkpoint a cell is, and which ids are safe to use as file names."""

import re
from collections.abc import Iterable

from lessonrun.errors import brief

TAG_PREFIX = "checkpoint:"

_COMMENT = re.compile(r"^[ \t]*#[ \t]*checkpoint:(.*)$", re.MULTILINE)
_LONG_STRING = re.compile(r"(\"\"\"|''').*?\1", re.DOTALL)
_QUESTION = re.compile(r"\A\s*%%question(?![^\s])(.*)")
_MISPLACED = re.compile(r"^\s*%+ ?questions?\b", re.MULTILINE | re.IGNORECASE)
_SAFE = re.compile(r"\w(?:[\w.-]{0,78}[\w-])?")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)


def require_safe(name: str) -> str:
    if not _SAFE.fullmatch(name) or len(name.encode()) > 200:
        raise ValueError(
            f"the id {brief(name)} is unsafe as a file name. Use up to 80 letters, digits, "
            "'_', '-' and '.', starting with a letter or a digit."
        )
    if _WINDOWS_DEVICE.fullmatch(name):
        raise ValueError(f"the id {name!r} is unsafe: Windows reserves that file name.")
    return name


def split_question(source: str) -> tuple[str, str] | None:
    """The id and the YAML of a `%%question` cell. The YAML keeps the cell's line numbers."""
    match = _QUESTION.match(source)
    if match is None:
        return None
    return match[1].strip(), "\n" * match[0].count("\n") + source[match.end() :]


def without_marker(source: str) -> str:
    return _COMMENT.sub("", source).strip("\n")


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
