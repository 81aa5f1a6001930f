"""Read text files as people save them, and write files whole or not at all."""

import hashlib
import logging
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, NamedTuple

from platformdirs import user_cache_path

from lessonrun import limits
from lessonrun.errors import LessonrunError

PRIVATE = 0o600
"""The mode of a file that holds keys."""

WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)

# Each further encoding costs accuracy on short files, and Windows-1250 costs a quarter of those in
# Windows-1252. Windows-1254 is the exception: without it, chardet takes one in seven for Cyrillic.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_ENCODINGS = (*_UNICODE, "cp1252", "cp1254", "cp1251", "gb18030", "cp932")

_log = logging.getLogger(__name__)


class Decoded(NamedTuple):
    text: str
    """With `\\n` line ends."""
    guessed: str | None
    """The encoding that was detected, unless it is UTF-8."""


def read_text(path: Path, encoding: str | None = None, *, advice: str = "save it as UTF-8") -> str:
    """Read a text file. If it is not UTF-8, a warning says which encoding was taken."""
    text, guessed = decode(read_bytes(path), path, encoding)
    if guessed:
        _warn_once(f"{path}: was read as {guessed}. If that garbles it, {advice}.")
    return text


@cache
def _warn_once(message: str) -> None:
    _log.warning("%s", message)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_bounded(file, path)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be read: {error.strerror}.") from error


def read_bounded(file: IO[bytes], where: object) -> bytes:
    """Read a whole file, or raise `LessonrunError` if it is past the size limit."""
    most = int(limits.file_mb() * limits.MB)
    data = bytearray()
    while chunk := file.read(2**20):  # Asking for `most` at once would reserve as much.
        data += chunk
        if len(data) > most:
            raise LessonrunError(
                f"{where}: is larger than the limit of {limits.file_mb():g} MB. "
                f"Make it smaller (clear a notebook's outputs), or raise {limits.file_mb.variable}."
            )
    return bytes(data)


def decode(data: bytes, where: object, encoding: str | None = None) -> Decoded:
    """Turn bytes into text, in the given encoding or else in the one that chardet detects."""
    import chardet

    name = encoding or (
        chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
        or "utf-8"
    )
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except LookupError as error:
        raise LessonrunError(f"{name!r} is no encoding. Name one such as cp1250 or gbk.") from error
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        what = f"text in {encoding}" if encoding else "a text file"
        raise LessonrunError(f"{where}: is not {what}. Save it as UTF-8.")
    is_plain = encoding or name.lower().startswith(("ascii", "utf-8"))
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), None if is_plain else name)


def storable(text: str) -> str:
    """Replace the lone surrogates that JSON and file names can hold, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def as_text_cell(text: str) -> str:
    """Write text for a CSV, so that no spreadsheet runs it as a formula."""
    is_live = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_live and text != "-" else text


def file_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, a file name that is safe on every system, and that no other name gets."""
    plain = {name: re.sub(r"[^\w@+.-]+", "_", name).strip("._-")[:60] for name in names}
    uses = Counter(stem.casefold() for stem in plain.values())
    return {
        name: stem
        if stem and uses[stem.casefold()] == 1 and not WINDOWS_DEVICE.fullmatch(stem)
        else f"{hashlib.sha256(name.encode()).hexdigest()[:8]}-{stem}"
        for name, stem in plain.items()
    }


def files_named_in(text: str, folder: Path) -> list[str]:
    """List the paths in quotes or brackets in `text` that exist relative to `folder`."""
    names = {name.strip() for name in re.findall(r"""["'(]([^"'()\n]{1,200})(?=["')])""", text)}
    return sorted(name for name in names if name and os.path.exists(folder / name))  # noqa: PTH110


def files_under(folder: Path) -> list[Path]:
    """List the files under a folder, except hidden files and Python's caches."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(p[0] == "." or p == "__pycache__" for p in path.relative_to(folder).parts)
    ]


def stamps_of(paths: Iterable[Path]) -> list[object]:
    """Return something that changes when any of the files does."""
    stamps: list[object] = []
    for path in paths:
        with suppress(OSError):
            found = path.stat()
            stamps.append((path, found.st_mtime_ns, found.st_ctime_ns, found.st_size))
    return stamps


def cache_folder() -> Path:
    """Return the folder for things that are slow to make and safe to delete."""
    return Path(os.environ.get("LESSONRUN_CACHE") or user_cache_path("lessonrun"))


def require_no_input(out: Path, inputs: Iterable[Path], *, notebooks_too: bool = False) -> None:
    """Raise `LessonrunError` if writing `out` would replace what a command reads."""
    if not out.is_file():
        return
    if any(one.is_file() and out.samefile(one) for one in inputs):
        raise LessonrunError(f"{out}: is an input of this command. Choose another place to write.")
    if notebooks_too and out.suffix.lower() in (".ipynb", ".md", ".py"):
        raise LessonrunError(f"{out}: may be a lesson, and is not replaced. Choose another name.")


def write_atomic(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace `path` in one step, so that a reader or a crash never meets half a file."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
                file.write(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be written: {error.strerror}.") from error


def copy_files(files: Mapping[str, Path], root: Path) -> dict[str, Path]:
    """Copy each file to its place under `root`, and return the copies."""
    try:
        for place, file in files.items():
            (root / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, root / place)
    except OSError as error:
        raise LessonrunError(f"{error.filename}: cannot be copied: {error.strerror}.") from error
    return {place: root / place for place in files}
