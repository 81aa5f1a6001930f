"""Make a gradebook's file, or bring one of an earlier format up to date."""

import logging
import secrets
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE
from lessonrun.records.formats import GRADEBOOK_VERSION, require_version

_APPLICATION = 0x4C52554E  # "LRUN"
_BUSY_SECONDS = 60

_VERSION_1 = f"""
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE submissions (learner TEXT PRIMARY KEY, submission TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE work (learner TEXT PRIMARY KEY, work TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE outputs (key TEXT PRIMARY KEY, output TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE grades (
    learner TEXT, question TEXT, grade TEXT NOT NULL, PRIMARY KEY (learner, question)
) WITHOUT ROWID;
CREATE TABLE overrides (
    id INTEGER PRIMARY KEY, learner TEXT NOT NULL, question TEXT NOT NULL, override TEXT NOT NULL
);
CREATE INDEX overrides_by_learner ON overrides (learner);
CREATE TABLE previous (learner TEXT PRIMARY KEY, points TEXT NOT NULL) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION}
"""


def _by_person(table: str, leading: str, *texts: str) -> str:
    """Write the SQL that rebuilds a table with a permanent id where it had a learner's key."""
    ids = "old.id, people.id" if leading.startswith("id") else "people.id"
    return f"""
    ALTER TABLE {table} RENAME TO old;
    CREATE TABLE {table} ({leading}, {", ".join(f"{one} TEXT NOT NULL" for one in texts)});
    INSERT INTO {table} SELECT {ids}, {", ".join(texts)} FROM old JOIN people ON key = old.learner;
    DROP TABLE old;
    """


_PERSON = "person INTEGER NOT NULL REFERENCES people"
_VERSION_2 = f"""
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, learner TEXT NOT NULL
);
INSERT INTO people (key, learner)
    SELECT learner, json_extract(submission, '$.learner') FROM submissions ORDER BY learner;
INSERT OR IGNORE INTO people (key, learner)
    SELECT DISTINCT learner, '{{}}' FROM overrides ORDER BY learner;
UPDATE overrides SET override = json_set(override, '$.automatic', (
    SELECT json_extract(grade, '$.result.points') FROM grades
    WHERE grades.learner = overrides.learner AND grades.question = overrides.question
));
UPDATE submissions SET submission = json_remove(submission, '$.learner');
{_by_person("submissions", f"{_PERSON} PRIMARY KEY", "submission")}
{_by_person("work", f"{_PERSON} PRIMARY KEY", "work")}
{_by_person("previous", f"{_PERSON} PRIMARY KEY", "points")}
{_by_person("grades", _PERSON, "question", "grade")}
{_by_person("overrides", f"id INTEGER PRIMARY KEY, {_PERSON}", "question", "override")}
CREATE UNIQUE INDEX grades_by_person ON grades (person, question);
CREATE INDEX overrides_by_person ON overrides (person);
CREATE TABLE confirmations (
    name TEXT PRIMARY KEY, person INTEGER REFERENCES people, confirmation TEXT NOT NULL
);
CREATE TABLE rulings (id INTEGER PRIMARY KEY, {_PERSON}, ruling TEXT NOT NULL);
CREATE INDEX rulings_by_person ON rulings (person);
CREATE TABLE charges ({_PERSON} PRIMARY KEY, charge TEXT NOT NULL);
CREATE TABLE displaced ({_PERSON} PRIMARY KEY, displaced TEXT NOT NULL);
CREATE TABLE rubric (id INTEGER PRIMARY KEY, item TEXT NOT NULL);
CREATE TABLE pictures (digest TEXT PRIMARY KEY, uri TEXT NOT NULL);
CREATE TABLE markers (tab TEXT PRIMARY KEY, place TEXT NOT NULL, seen REAL NOT NULL)
"""
_MIGRATIONS = (_VERSION_1, _VERSION_2)
"""Each takes a gradebook from one format to the next. A new one goes through them all."""

_log = logging.getLogger(__name__)


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a gradebook's file in today's format, making it first if there is none."""
    if not path.exists():
        _create(path)
    with suppress(OSError):  # It holds keys. A group that shares it keeps its rights.
        if path.stat().st_mode & stat.S_IRWXO:
            path.chmod(PRIVATE)
    with closing(_connect(path)) as connection:
        if _version(connection, path) < GRADEBOOK_VERSION:
            _upgrade(connection, path)
        yield connection


def _connect(path: Path) -> sqlite3.Connection:
    # The rollback journal, unlike the write-ahead log, is safe on a network drive.
    return sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _create(path: Path) -> None:
    with _whole(path) as connection, connection:
        connection.execute("BEGIN")
        _migrate(connection, 0)


@contextmanager
def _whole(path: Path) -> Iterator[sqlite3.Connection]:
    """Write a database under another name first, so that an empty one is always a damaged one."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        draft.touch(PRIVATE)
        with closing(_connect(draft)) as connection:
            yield connection
        draft.replace(path)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _version(connection: sqlite3.Connection, path: Path) -> int:
    application, version, pages, page_size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "page_count", "page_size")
    )
    if (pages <= 1 and not application) or path.stat().st_size % page_size:
        raise LessonrunError(
            f"{path}: has been emptied or cut short, and any marks in it are gone. Put back a "
            "copy, or delete it to start again. Nothing was changed."
        )
    if application != _APPLICATION:
        raise LessonrunError(f"{path}: is a database, but not a gradebook of lessonrun's.")
    require_version(version, GRADEBOOK_VERSION, path)
    return int(version)


def _upgrade(connection: sqlite3.Connection, path: Path) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if (version := _version(connection, path)) == GRADEBOOK_VERSION:  # Another got here first.
            return
        names = (f"{path.stem}.v{version}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
        backup = next(one for one in map(path.with_name, names) if not one.exists())
        with _whole(backup) as copy, closing(_connect(path)) as original:
            original.backup(copy)
        _migrate(connection, version)
    _log.warning("%s: is now in a newer format. The old file is kept as %s.", path, backup.name)


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    for statement in ";".join(_MIGRATIONS[version:]).split(";"):  # executescript would commit.
        connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {GRADEBOOK_VERSION}")
