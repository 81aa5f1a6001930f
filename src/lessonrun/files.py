"""Read text files as people save them, and write files whole or not at all."""

import codecs
import os
import secrets
from pathlib import Path

from platformdirs import user_cache_path

from lessonrun import limits
from lessonrun.errors import LessonrunError

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """The file's text, with `\\n` line ends, whether it is UTF-8, UTF-16 or Windows-1252."""
    most = int(limits.file_mb() * limits.MB)
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be read: {error.strerror}.") from error
    if len(data) > most:
        raise LessonrunError(
            f"{path}: is larger than the limit of {limits.file_mb():g} MB. "
            f"Make it smaller (clear a notebook's outputs), or raise {limits.file_mb.variable}."
        )
    text = _decode(data)
    if text is None or "\0" in text:
        raise LessonrunError(f"{path}: is not a text file. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    marked = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8-sig", "cp1252"]:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


def cache_folder() -> Path:
    """Where things go that are slow to make and safe to delete."""
    return Path(os.environ.get("LESSONRUN_CACHE") or user_cache_path("lessonrun"))


def write_atomic(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a reader or a crash never meets half a file."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be written: {error.strerror}.") from error
