"""The learner's journal: an append-only file of JSON lines, which is the truth about their work."""

import json
import math
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import JOURNAL_VERSION, Document, require_version

BACKUPS = "backups"
ANSWER_PREFIX = "Answer: "
"""In a hand-in, this heads the answer that is shown under each question."""

JOURNAL = "journal.jsonl"

_LOCK_SECONDS = 10
_DAMAGED = "damaged"
_MOST_KEPT = 25_000


class Entry(Document):
    format_version: int = JOURNAL_VERSION
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    at: str = Field(default_factory=timestamp)
    type: Literal["draft", "attempt", "hint", "ran", "hand-in", "file"]
    checkpoint_id: str | None = None
    answer: dict[str, Any] | None = None
    """For a draft or an attempt; for `ran`, the cell's `code`; for `file`, its content."""
    result: dict[str, Any] | None = None
    """What the learner was told. Grading does not believe it."""
    version: str | None = None
    """For an attempt, a digest of the question that it was judged by."""
    voids: tuple[str, ...] | None = None
    """The ids of earlier attempts that no longer count, as after a corrected key."""
    number: int | None = None
    """Its place in the class server's journal. The server's version replaces the learner's own."""

    def to_json(self) -> dict[str, Any]:
        found = self.model_dump(by_alias=True) | {"voids": list(self.voids or ()) or None}
        return {key: value for key, value in found.items() if value is not None}


@dataclass(frozen=True)
class Damaged:
    """What stands in a journal where an entry should be."""

    text: str

    def to_json(self) -> dict[str, Any]:
        return {_DAMAGED: self.text}


def work_folder(notebook_folder: Path, lesson_id: str) -> Path:
    """Named after the lesson, not the notebook, so that renaming the notebook loses nothing."""
    return notebook_folder / ".lessonrun" / lesson_id


class Journal:
    """The server and several kernels may share one. Each sees the others' entries on `read`."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL
        self._lock = FileLock(folder / "journal.lock", timeout=_LOCK_SECONDS)
        self._entries: dict[str, Entry] = {}
        self._on_disk: set[str] = set()
        self.damaged: dict[Damaged, None] = {}
        """The lines that `read` could not take for entries."""
        self._offset = 0

    def read(self) -> list[Entry]:
        """Every entry, oldest first, with any that a class server has numbered ahead of the rest.

        Other lines are noted in `damaged`.
        """
        try:
            with self.path.open("rb") as file:
                if file.seek(0, os.SEEK_END) < self._offset:
                    self._offset, self._on_disk = 0, set()
                file.seek(self._offset)
                data = file.read()
        except FileNotFoundError:
            self._offset, self._on_disk, data = 0, set(), b""
        except OSError as error:
            raise LessonrunError(f"{self.path}: cannot be read: {error.strerror}.") from error
        whole, _, last = data.rpartition(b"\n")
        for entry in parse_entries(json_lines(whole), self.path):
            self._take(entry)
        # Another kernel may be halfway through writing the last line.
        for entry in parse_entries(json_lines(last), self.path):
            if isinstance(entry, Entry):
                self._take(entry)
        self._offset += data.rfind(b"\n") + 1
        return sorted(self._entries.values(), key=lambda entry: entry.number or math.inf)

    def adopt(self, carried: Iterable[Entry | Damaged]) -> None:
        """Take in entries that a notebook carried here. The next append writes them."""
        found = list(carried)
        self.damaged |= dict.fromkeys(one for one in found if isinstance(one, Damaged))
        entries = (one for one in found if isinstance(one, Entry))
        known = {entry.id: entry for entry in (*entries, *self.read())}
        if len(known) > len(self._entries):
            self._entries = dict(sorted(known.items(), key=lambda item: item[1].at))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other kernels out, so that two tabs cannot both spend the last attempt."""
        try:
            if not (self.path.parent / ".gitignore").exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                (self.path.parent / ".gitignore").write_text("*\n")
            with self._lock:
                yield
        except OSError as error:
            cause = error.strerror or "another program keeps it locked"
            raise LessonrunError(f"Not saved: {cause} ({self.path}).") from error

    def append(self, *entries: Entry) -> None:
        """Returns once they are on disk, with any that the file has lost since we saw them."""
        with self.locked():
            missing = [one for one in self.read() if one.id not in self._on_disk]
            lines = "".join(json.dumps(one.to_json()) + "\n" for one in (*missing, *entries))
            with self.path.open("ab") as file:
                is_torn = file.tell() > self._offset
                file.write(b"\n" * is_torn + lines.encode())
                file.flush()
                os.fsync(file.fileno())

    def _take(self, entry: Entry | Damaged) -> None:
        if isinstance(entry, Damaged):
            self.damaged[entry] = None
        else:
            if (known := self._entries.get(entry.id)) and (known.number or entry.number):
                del self._entries[entry.id]
            self._entries.setdefault(entry.id, entry)
            self._on_disk.add(entry.id)


def new_backup(folder: Path, lesson_id: str) -> Path:
    """A folder for the files that are about to be replaced, named after the time."""
    name = datetime.now().strftime("%Y-%m-%d-%H%M%S-%f")
    return work_folder(folder, lesson_id) / BACKUPS / name


def journal_for(notebook: Path, lesson_id: str, carried: Iterable[Any]) -> Journal:
    """The journal of a notebook, with the entries that the notebook carries.

    One that was answered somewhere else gets a journal of its own. Otherwise two learners'
    hand-ins, opened in one folder, would take each other's answers.
    """
    found = list(parse_entries(carried, notebook))
    ids = [one.id for one in found if isinstance(one, Entry)]
    journal = Journal(folder := work_folder(notebook.parent, lesson_id))
    if ids and {one.id for one in journal.read()}.isdisjoint(ids):
        journal = Journal(folder / f"from-{digest(ids[0])[:12]}")
    journal.adopt(found)
    return journal


def parse_entries(found: Iterable[Any], where: object) -> Iterator[Entry | Damaged]:
    """Raises `LessonrunError` for an entry in a newer format."""
    for data in found:
        if isinstance(data, dict) and type(version := data.get("formatVersion")) is int:
            require_version(max(version, 1), JOURNAL_VERSION, where)
            with suppress(ValidationError):
                entry = Entry.model_validate(data)
                if entry.checkpoint_id or entry.type not in ("attempt", "hint"):
                    yield entry
                    continue
        text = data.get(_DAMAGED, data) if isinstance(data, dict) else data
        yield Damaged((text if isinstance(text, str) else json.dumps(text))[:_MOST_KEPT])


def json_lines(data: bytes) -> Iterator[Any]:
    """The value on each line, or the line's text if it is not JSON."""
    for line in filter(bytes.strip, data.split(b"\n")):
        try:
            yield json.loads(line)
        except (ValueError, RecursionError):
            yield line.decode(errors="replace")
