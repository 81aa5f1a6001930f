"""The class server's journal of one sitting, which is the truth about a learner's attempts."""

import json
import threading
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from lessonrun.questions.judging import Question
from lessonrun.records.journal import Entry
from lessonrun.server.answers.sitting import Sitting, update_sitting
from lessonrun.server.answers.standings import standing_row
from lessonrun.server.edition import OwnLesson
from lessonrun.server.store import Store
from lessonrun.submission.progress import Progress

_MOST_IN_MEMORY = 1000


class _Unsaved(NamedTuple):
    entry: Entry
    is_work: bool
    cells: Sequence[Any] | None = None
    """For an attempt that joins the queue, those that it is to be run in."""
    settles: bool = False
    """It takes the place of a queued attempt."""


class ServerJournal:
    """Entries are added within `editing`, and are on disk, all or none, when that ends."""

    def __init__(self, store: Store, sitting: int) -> None:
        self.lock = threading.RLock()
        self._store, self._sitting = store, sitting
        self._entries: list[Entry] | None = None
        self._progress: Progress | None = None
        self._unsaved: list[_Unsaved] = []

    @property
    def entries(self) -> list[Entry]:
        """Without the drafts and files that later ones have replaced."""
        if self._entries is None:
            self._entries = self.stored()
        return self._entries

    @property
    def has_new_work(self) -> bool:
        return any(one.is_work for one in self._unsaved)

    def stored(self, after: int = 0, also: Collection[str] = ()) -> list[Entry]:
        """Read the entries that follow a number and still stand, and those with these ids."""
        query = """SELECT number, entry FROM entries WHERE sitting = ?1 AND number > ?2
            AND NOT is_replaced UNION SELECT number, entry FROM entries WHERE sitting = ?1
            AND id IN (SELECT value FROM json_each(?3)) ORDER BY number"""
        rows = self._store.sql(query, self._sitting, after, json.dumps(list(also)))
        return [Entry.model_validate(json.loads(text)) for _, text in rows]

    def number_of(self, entry_id: str) -> int:
        """Return the number of a stored entry, or 0 if there is none."""
        query = "SELECT number FROM entries WHERE sitting = ? AND id = ?"
        return next((number for (number,) in self._store.sql(query, self._sitting, entry_id)), 0)

    def latest_like(self, entry: Entry) -> Entry | None:
        """Return the last word on the same answer or file."""
        topic = _topic(entry)
        return next((one for one in reversed(self.entries) if topic and _topic(one) == topic), None)

    def progress(self, own: OwnLesson) -> Progress:
        if self._progress is None or self._progress.questions is not own.questions:
            self._progress = Progress((), own.questions, own.lesson.settings.counts)
        self._progress.catch_up(self.entries)
        return self._progress

    @contextmanager
    def editing(
        self, sitting: Sitting, own: OwnLesson, now: float, **columns: object
    ) -> Iterator[None]:
        """Store what is added within the block, together with these columns of the sitting."""
        with self.lock:
            try:
                yield
                if self._unsaved or columns:
                    self._save(sitting, own, now, columns)
            except BaseException:
                self._entries = None
                raise
            finally:
                self._unsaved = []

    def add(self, entry: Entry, *, is_work: bool = False) -> None:
        """Number an entry. It `is_work` if the learner has changed something by it."""
        entry = entry.model_copy(
            update={"number": ((self.entries and self.entries[-1].number) or 0) + 1}
        )
        topic = _topic(entry)
        kept = (one for one in self.entries if not (_gives_way(one) and _topic(one) == topic))
        self._entries = [*kept, entry]
        self._unsaved.append(_Unsaved(entry, is_work))

    def queue(self, entry: Entry, cells: Sequence[Any]) -> None:
        """Add an attempt that is to be judged later, with the cells that it is to be run in."""
        self.add(entry, is_work=True)
        self._unsaved[-1] = self._unsaved[-1]._replace(cells=cells)

    def settle(self, entry: Entry) -> None:
        """Replace a queued attempt by what came of it."""
        self._entries = [entry if one.id == entry.id else one for one in self.entries]
        self._unsaved.append(_Unsaved(entry, entry.type == "attempt", settles=True))

    def cells_for(self, entry_id: str) -> list[dict[str, Any]]:
        query = "SELECT cells FROM queued WHERE sitting = ? AND entry = ?"
        return [
            c
            for (text,) in self._store.sql(query, self._sitting, entry_id)
            for c in json.loads(text)
        ]

    def _save(
        self, sitting: Sitting, own: OwnLesson, now: float, columns: Mapping[str, object]
    ) -> None:
        added = [one for one in self._unsaved if not one.settles]
        changes = dict(columns) | ({"touched": now} if self._unsaved else {})
        changes |= {"changed": now} if any(one.is_work for one in added) else {}
        changes |= {"handed_in": now} if any(one.entry.type == "hand-in" for one in added) else {}
        standings = [
            standing_row(self.progress(own), question)
            for question in self._asked_about(own.questions)
        ]
        store = self._store
        with store.transaction():
            size = sum(self._write(one, now) for one in self._unsaved)
            update_sitting(store, sitting.id, **changes)
            store.sql("UPDATE sittings SET size = size + ? WHERE id = ?", size, sitting.id)
            if "handed_in" in changes:
                query = "UPDATE notebooks SET is_handed_in = 1 WHERE sitting = ? AND revision = ?"
                store.sql(query, sitting.id, sitting.revision)
            for name, *row in standings:
                query = "REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                store.sql(query, sitting.lesson, name, sitting.person, *row, now)

    def _asked_about(self, questions: Mapping[str, Question]) -> list[Question]:
        """List the questions whose standing the unsaved entries may have changed."""
        telling = (one.entry for one in self._unsaved if one.settles or not _gives_way(one.entry))
        return [questions[n] for n in {str(one.checkpoint_id) for one in telling} if n in questions]

    def _write(self, unsaved: _Unsaved, now: float) -> int:
        entry, is_work, cells, settles = unsaved
        sql, sitting, text = self._store.sql, self._sitting, json.dumps(entry.to_json())
        if settles:
            sql("DELETE FROM queued WHERE sitting = ? AND entry = ?", sitting, entry.id)
            query = (
                "UPDATE entries SET entry = ?, type = ?, is_work = ? WHERE sitting = ? AND id = ?"
            )
            sql(query, text, entry.type, is_work, sitting, entry.id)
            return len(text)
        if cells is not None:
            sql("INSERT INTO queued VALUES (?, ?, ?)", sitting, entry.id, json.dumps(cells))
        topic = json.dumps(_topic(entry))
        query = (
            "UPDATE entries SET is_replaced = 1 WHERE sitting = ? AND topic = ? AND NOT is_replaced"
        )
        sql(query, sitting, topic)
        row = (
            entry.number,
            entry.id,
            entry.type,
            now,
            entry.at,
            is_work,
            topic if _gives_way(entry) else None,
        )
        sql("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)", sitting, *row, text)
        return len(text)


class Journals:
    """Gives the one journal of each sitting, and keeps the most recent in memory."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._in_use: weakref.WeakValueDictionary[int, ServerJournal] = (
            weakref.WeakValueDictionary()
        )
        self.of = lru_cache(_MOST_IN_MEMORY)(self._find)

    def _find(self, sitting: int) -> ServerJournal:
        with self._lock:
            return self._in_use.setdefault(sitting, ServerJournal(self._store, sitting))


def _topic(entry: Entry) -> object:
    """Return what an entry is the latest word on: a question's answer, a file, or nothing."""
    if entry.type == "file":
        return ["file", (entry.answer or {}).get("path")]
    return ["answer", entry.checkpoint_id] if entry.type in ("draft", "attempt") else None


def _gives_way(entry: Entry) -> bool:
    """Whether nothing needs it once there is a later word on its topic."""
    return entry.type in ("draft", "file") and not entry.result
