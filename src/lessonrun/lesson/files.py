"""The globs that list a lesson's files, and the files that learners write."""

import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import decode, read_bytes
from lessonrun.questions.solutions import strip_solutions, without_markers

_LEFTOVERS = {"__pycache__", ".ipynb_checkpoints", ".lessonrun"}
"""What Python, Jupyter and a trial leave behind, which holds copies of solutions."""
_CODE_STUBS = (".py", ".pyx", ".ipy")


def expand(folder: Path, pattern: str) -> list[Path]:
    """List the files that a glob names, with those in any folder that it names."""
    pattern = pattern.replace("\\", "/")
    if Path(pattern).is_absolute():
        return []
    found = [folder] if pattern.strip("./") == "" else sorted(folder.glob(pattern))
    within = (inner for path in found for inner in (path, *sorted(path.rglob("*"))))
    wanted = (path for path in within if _LEFTOVERS.isdisjoint(path.relative_to(folder).parts))
    return list(dict.fromkeys(path.resolve() for path in wanted if path.is_file()))


def relative(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()


def is_listed(name: str, patterns: Iterable[str]) -> bool:
    """Whether `expand` would find a file of this name. No wildcard leads out of its folder."""
    parts = name.split("/")
    if "\\" in name or "\0" in name or {"", ".", *_LEFTOVERS} & {*parts}:
        return False
    globs = (pattern.replace("\\", "/").split("/") for pattern in patterns)
    return any(_fits(parts, [one for one in glob if one not in ("", ".")]) for glob in globs)


def _fits(parts: Sequence[str], glob: Sequence[str]) -> bool:
    if not glob:
        return ".." not in parts
    if not parts or (parts[0] == "..") != (glob[0] == ".."):
        return False
    if glob[0] == "**":
        return _fits(parts, glob[1:]) or _fits(parts[1:], glob)
    return fnmatchcase(parts[0], glob[0]) and _fits(parts[1:], glob[1:])


def starter_of(file: Path) -> bytes:
    """A `submit` file as learners get it."""
    data, text = _marked_text(file)
    if text is None:
        return data
    stub = () if file.suffix in _CODE_STUBS else ("Your answer here",)
    try:
        return strip_solutions(text, *stub).source.encode()
    except ValueError as error:
        raise LessonrunError(f"{file}: {error}") from error


def worked(file: Path) -> bytes:
    """A `submit` file with its solutions, and without their markers."""
    data, text = _marked_text(file)
    return data if text is None else without_markers(text).encode()


def text_of(file: Path) -> str:
    """A file's text, to search. Of one that is not text, whatever in it is."""
    data = file.read_bytes()
    try:
        return decode(data, file).text
    except LessonrunError:
        return data.decode(errors="replace")


def _marked_text(file: Path) -> tuple[bytes, str | None]:
    data = read_bytes(file)
    try:
        text = decode(data, file).text
    except LessonrunError:
        return data, None
    return data, text if without_markers(text) != text else None
