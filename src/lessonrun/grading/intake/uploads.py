"""List the files in a folder or a zip of submissions. Nothing is ever unpacked to disk."""

import hashlib
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.files import read_bounded, storable
from lessonrun.records.journal import JOURNAL

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "site-packages"}
_UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_MAY_BE_ANYONES = 200
"""The bytes of a file so short that two learners could write the same, in the same second."""


@dataclass(frozen=True, slots=True)
class Upload:
    """An uploaded file.

    An inner zip counts as a folder. An empty folder is an upload whose `read` is None.
    """

    parts: tuple[str, ...]
    modified: datetime | None
    read: Callable[[], bytes] | None
    is_packed: bool = False
    """It is in a learner's own zip."""
    stamp: object = None
    """Something that changes whenever the content does."""
    exact_time: int | None = None
    """When it was written, in nanoseconds, if that and its content tell it from any other file."""
    is_zipped: bool = False
    author: str = ""
    """If it was done on the class server, the key of the learner whose copy it is."""
    last_worked: Mapping[int, float] | None = None
    """When that server last got work from the learner and each teammate, by its number for them."""
    copies: tuple["MembersCopy", ...] = ()
    """If several members of a group have worked there, their copies. One of them is graded."""
    notes: tuple[str, ...] = ()
    doubt: str | None = None
    """Why a person must decide whether it is all that should be graded."""

    @property
    def is_served(self) -> bool:
        """Whether it is the class server's, whose word on whose it is and when it came is sure."""
        return bool(self.author)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(*self.parts)

    def fingerprint(self) -> object:
        """Return something that is equal for equal content. A zip has it at hand."""
        return self.stamp if self.is_zipped else self.digest()

    def digest(self) -> str:
        """Return a digest of the content, or "" if it cannot be read."""
        with suppress(LessonrunError):
            return hashlib.sha256((self.read or bytes)()).hexdigest()[:32]
        return ""


@dataclass(frozen=True, slots=True)
class MembersCopy:
    """One learner's own work on the class server."""

    upload: Upload
    handed_in: float
    """When, or 0 if they have not."""
    days_late: tuple[int, ...] = ()
    """For each member of their group, if that costs anything."""

    @property
    def key(self) -> str:
        return self.upload.author


@contextmanager
def open_uploads(source: Path, skipped: Collection[Path] = ()) -> Iterator[list[Upload]]:
    """List the files in a folder or zip, or a single file. They are readable within the block."""
    with ExitStack() as stack:
        if source.is_dir():
            found = list(_in_folder(source, (), {path.resolve() for path in skipped}))
        elif not source.is_file():
            raise LessonrunError(f"{source}: no such file or folder.")
        elif source.suffix.lower() == ".zip":
            with _explain_read_errors(source):
                found = _in_zip(stack.enter_context(zipfile.ZipFile(source)), source)
        else:
            found = [_file(source, (_name(source.name),))]
        yield [inner for upload in found for inner in _expand_inner_zip(upload)]


def _in_folder(folder: Path, parts: tuple[str, ...], skipped: set[Path]) -> Iterator[Upload]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        if not parts:
            raise LessonrunError(f"{folder}: cannot be read: {error.strerror}.") from error
        yield _unreadable_upload(
            (*parts, "files"), f"{'/'.join(parts)}: cannot be read: {error.strerror}."
        )
        return
    for path in paths:
        own = (*parts, _name(path.name))
        try:
            if not (_is_clutter(own) or path.resolve() in skipped):
                yield from _list_path(path, own, skipped)
        except OSError as error:  # A folder can allow its files to be listed, and not opened.
            if not parts:
                raise LessonrunError(f"{path}: cannot be read: {error.strerror}.") from error
            yield _unreadable_upload(own, f"{'/'.join(own)}: cannot be read: {error.strerror}.")


def _list_path(path: Path, parts: tuple[str, ...], skipped: set[Path]) -> list[Upload]:
    if parts[1:] and path.is_symlink():  # It could point at the lesson, or at a classmate's work.
        return [_unreadable_upload(parts, f"{'/'.join(parts)}: is a link, which is not followed.")]
    if path.is_dir():
        return list(_in_folder(path, parts, skipped)) or [Upload((*parts, ""), None, None)]
    return [_file(path, parts)] if path.is_file() else []


def _file(path: Path, parts: tuple[str, ...]) -> Upload:
    found = path.stat()
    stamp = found.st_size, found.st_mtime_ns, found.st_ctime_ns
    is_telling = found.st_mtime_ns % 10**9 or found.st_size > _MAY_BE_ANYONES
    return Upload(
        parts,
        datetime.fromtimestamp(found.st_mtime, UTC),
        partial(_read, path),
        stamp=stamp,
        exact_time=found.st_mtime_ns if is_telling else None,
    )


def _read(path: Path) -> bytes:
    with _explain_read_errors(path.name), path.open("rb") as file:
        return read_bounded(file, path.name)


def _in_zip(archive: zipfile.ZipFile, where: object) -> list[Upload]:
    entries = archive.infolist()
    for amount, limit, unit in (
        (len(entries), limits.zip_entries, "entries"),
        (sum(entry.file_size for entry in entries) / limits.MB, limits.zip_mb, "MB unpacked"),
    ):
        if amount > limit():
            raise LessonrunError(
                f"{where}: has {amount:,.0f} {unit}, and the limit is {limit():,.0f} "
                f"({limit.variable})."
            )
    found = []
    for entry in entries:
        name = _zipped_name(entry)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            raise LessonrunError(f"{where}: has a path that leads outside it, {name!r}.")
        if not parts or any(_is_clutter(parts[:n]) for n in range(1, len(parts) + 1)):
            continue
        if name.endswith("/"):
            found.append(Upload((*parts, ""), None, None))
        else:
            read, stamp = partial(_unzip, archive, entry), (entry.file_size, entry.CRC)
            found.append(Upload(parts, _zipped_time(entry), read, stamp=stamp, is_zipped=True))
    return sorted(found, key=lambda upload: upload.parts)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    name = PurePosixPath(_zipped_name(entry)).name
    with _explain_read_errors(name), archive.open(entry) as file:
        return read_bounded(file, name)


def _expand_inner_zip(upload: Upload) -> list[Upload]:
    """Replace a learner's own zip by its files. Each is read afresh, to keep just one in memory."""
    if not (upload.read and upload.path.suffix.lower() == ".zip"):
        return [upload]
    read, folder = upload.read, (*upload.parts[:-1], upload.path.stem)

    def listed() -> list[Upload]:
        with _explain_read_errors(upload.path.name):
            return _in_zip(zipfile.ZipFile(io.BytesIO(read())), upload.path.name)

    def read_inner(at: int) -> bytes:
        return (listed()[at].read or bytes)()

    try:
        return [
            replace(
                one,
                parts=(*folder, *one.parts),
                modified=upload.modified,
                read=one.read and partial(read_inner, at),
                is_packed=True,
            )
            for at, one in enumerate(listed())
        ] or [Upload((*folder, ""), None, None)]
    except LessonrunError as error:
        refused = _unreadable_upload((*folder, upload.path.name), str(error))
        return [replace(refused, modified=upload.modified)]


def _unreadable_upload(parts: tuple[str, ...], cause: str) -> Upload:
    def refuse() -> bytes:
        raise LessonrunError(cause)

    return Upload(parts, None, refuse)


def _is_clutter(parts: tuple[str, ...]) -> bool:
    if ".lessonrun" in parts[1:]:  # Of a learner's work folder, only <lesson>/journal.jsonl.
        return parts[parts.index(".lessonrun") + 2 :] not in ((), (JOURNAL,))
    return parts[-1].startswith((".", "~$")) or parts[-1] in _CLUTTER


def _zipped_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _name(name.replace("\\", "/"))


def _zipped_time(entry: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime(*entry.date_time).astimezone(UTC)
    return None


def _name(text: str) -> str:
    return unicodedata.normalize("NFC", storable(text))


@contextmanager
def _explain_read_errors(where: object) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or str(error)
        cause = "it is locked with a password" if "password" in cause else cause
        raise LessonrunError(f"{where}: cannot be read: {cause.rstrip('.')}.") from error
