"""The class server's SQLite file. Each table's own module has the queries about it."""

import hmac
import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.records.database import Database, connect

FILE = "class.sqlite"
_LATER_IDS = range(10**6, 10**9 - 10**6)

# Times are the server's own, in seconds since 1970.
_VERSION_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, is_staff INTEGER NOT NULL, seed TEXT NOT NULL,
    learner TEXT NOT NULL, revoked INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT NOT NULL, lesson TEXT NOT NULL,
    folder TEXT, collected REAL NOT NULL DEFAULT 0, UNIQUE (assignment, lesson)
);
CREATE TABLE editions (
    digest TEXT PRIMARY KEY, form TEXT NOT NULL, files TEXT NOT NULL, lesson TEXT NOT NULL
);
CREATE TABLE sittings (
    id INTEGER PRIMARY KEY, lesson INTEGER NOT NULL REFERENCES lessons,
    person INTEGER NOT NULL REFERENCES people, edition TEXT NOT NULL REFERENCES editions,
    stamp TEXT, begun REAL NOT NULL, changed REAL, touched REAL, handed_in REAL, released REAL,
    is_shown INTEGER NOT NULL DEFAULT 0, resent REAL,
    revision INTEGER NOT NULL DEFAULT 0, size INTEGER NOT NULL DEFAULT 0,
    decisions TEXT NOT NULL DEFAULT '[]', UNIQUE (lesson, person)
);
CREATE TABLE entries (
    sitting INTEGER NOT NULL REFERENCES sittings, number INTEGER NOT NULL, id TEXT NOT NULL,
    type TEXT NOT NULL, received REAL NOT NULL, written TEXT NOT NULL, is_work INTEGER NOT NULL,
    topic TEXT, is_replaced INTEGER NOT NULL DEFAULT 0, entry TEXT NOT NULL,
    UNIQUE (sitting, number), UNIQUE (sitting, id)
);
CREATE INDEX entries_by_topic ON entries (sitting, topic) WHERE NOT is_replaced;
CREATE TABLE queued (
    sitting INTEGER NOT NULL REFERENCES sittings, entry TEXT NOT NULL, cells TEXT NOT NULL,
    UNIQUE (sitting, entry)
);
CREATE TABLE notebooks (
    sitting INTEGER NOT NULL REFERENCES sittings, revision INTEGER NOT NULL,
    received REAL NOT NULL, changed REAL, own TEXT NOT NULL, writer TEXT NOT NULL,
    saved_at TEXT NOT NULL, is_handed_in INTEGER NOT NULL DEFAULT 0, notebook BLOB NOT NULL,
    UNIQUE (sitting, revision)
);
CREATE TABLE standings (
    lesson INTEGER NOT NULL, question TEXT NOT NULL, person INTEGER NOT NULL, status TEXT NOT NULL,
    misses INTEGER NOT NULL, hints INTEGER NOT NULL, is_stuck INTEGER NOT NULL,
    likeness TEXT NOT NULL, answer TEXT NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (lesson, question, person)
) WITHOUT ROWID
"""
STORE = Database("a class server's", "answers", int.from_bytes(b"LRCS"), (_VERSION_1,))


class Store:
    """An open store, which threads may share. A transaction is on disk when it ends."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / FILE
        self._own, self._writing = threading.local(), threading.Lock()
        try:
            with STORE.connected(self._path) as connection:
                connection.execute("PRAGMA journal_mode = WAL")  # Readers then never wait.
            with self.transaction():
                if not self.setting("id"):
                    self.set(id=secrets.token_hex(8), secret=secrets.token_hex(32))
        except sqlite3.Error as error:
            raise LessonrunError(f"{self._path}: cannot be used: {error}.") from error
        self.class_id: str = self.setting("id")

    def sql(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def insert(self, query: str, *values: Any) -> int:
        """Add a row, and return its id."""
        return self._connection.execute(query, values).lastrowid or 0

    def signature(self, text: str) -> str:
        """Return what only this class's server could have made of a text."""
        secret = self.setting("secret").encode()
        return hmac.digest(secret, text.encode(errors="replace"), "sha256").hex()[:32]

    def id_for(self, table: str, *names: object) -> int:
        """Return a free id for a latecomer. A store restored from before they came gives the same.

        Numbering them in order would then give one's link, or work, to another.
        """
        first = _LATER_IDS[int(digest(self.class_id, *names), 16) % len(_LATER_IDS)]
        return next(
            n for n in count(first) if not self.sql(f"SELECT 1 FROM {table} WHERE id = ?", n)
        )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._writing, self._connection:
            self.sql("BEGIN IMMEDIATE")
            yield

    def setting(self, name: str) -> Any:
        rows = self.sql("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self.sql("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def settle(self) -> None:
        """Move the write-ahead log into the file itself, which can then be copied by itself."""
        self.sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._own, "connection"):
            self._own.connection = connect(self._path)
            self._own.connection.execute("PRAGMA synchronous = FULL")
        connection: sqlite3.Connection = self._own.connection
        return connection


def existing_store(folder: Path) -> Store | None:
    return Store(folder) if (folder / FILE).exists() else None
