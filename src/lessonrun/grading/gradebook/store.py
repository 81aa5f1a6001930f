"""The SQLite file that holds a class's submissions, outcomes, grades and overrides."""

import json
import sqlite3
import stat
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python

from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.records.formats import GRADEBOOK_VERSION, Document, require_version
from lessonrun.records.grade import Grade, Override
from lessonrun.runner.plan import CaseOutcomes, CellOutcome, StepOutcome
from lessonrun.submission.model import Submission

FILE = "gradebook.sqlite"

_APPLICATION = 0x4C52554E  # "LRUN"
_BUSY_SECONDS = 60
_SCHEMA = f"""
BEGIN;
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
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {GRADEBOOK_VERSION};
COMMIT;
"""
_BY_LEARNER = ("submissions", "work", "grades")


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator["Gradebook"]:
    path = folder / FILE
    if not (create or path.is_file()):
        raise LessonrunError(f"{folder}: has no {FILE}. Give the folder that `grade --out` wrote.")
    try:
        _keep_private(path)
        connection = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        with closing(connection):
            _prepare(connection, path)
            yield Gradebook(folder, connection)
    except sqlite3.Error as error:
        raise LessonrunError(f"{path}: cannot be used: {error}.") from error


def _keep_private(path: Path) -> None:
    """Close the file, which holds keys, to other users. A group that shares it keeps its rights."""
    with suppress(OSError):  # If it cannot be made, SQLite says why. Another's is theirs to close.
        if not path.exists():
            path.touch(PRIVATE)
        elif path.stat().st_mode & stat.S_IRWXO:
            path.chmod(PRIVATE)


@contextmanager
def sole_writer(folder: Path, patience: float = 20) -> Iterator[None]:
    """Held while grades are worked out. Overrides can be added meanwhile."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / ".lock").acquire(timeout=patience)
    except Timeout as error:
        raise LessonrunError(f"{folder}: another lessonrun is grading into it.") from error
    except OSError as error:
        raise LessonrunError(f"{folder}: cannot be written: {error.strerror}.") from error
    with held:
        yield


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    # The rollback journal, unlike the write-ahead log, is safe on a network drive.
    (application,), (found,), (tables,) = (
        connection.execute(query).fetchone()
        for query in (
            "PRAGMA application_id",
            "PRAGMA user_version",
            "SELECT count(*) FROM sqlite_master",
        )
    )
    if not tables:
        connection.executescript(_SCHEMA)
    elif application != _APPLICATION:
        raise LessonrunError(f"{path}: is a database, but not a gradebook of lessonrun's.")
    else:
        require_version(found, GRADEBOOK_VERSION, path)


class Gradebook:
    """Threads may share one. Each row's content is a JSON document."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._connection = connection
        self._lock = threading.RLock()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def setting(self, name: str) -> Any:
        rows = self._sql("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self._sql("REPLACE INTO settings VALUES (?, ?)", name, _json(value))

    def learners(self) -> list[str]:
        return [learner for (learner,) in self._sql("SELECT learner FROM submissions")]

    def receipt(self, learner: str) -> Receipt | None:
        rows = self._sql("SELECT submission FROM submissions WHERE learner = ?", learner)
        if not rows:
            return None
        stored = json.loads(rows[0][0])
        stored["learner"]["key"] = learner  # It differs between a renaming and the next save.
        return Receipt.model_validate(stored)

    def submission(self, learner: str) -> Submission | None:
        rows = self._sql("SELECT work FROM work WHERE learner = ?", learner)
        return Submission.model_validate(json.loads(rows[0][0])) if rows else None

    def grades(self, learner: str) -> dict[str, Grade]:
        rows = self._sql("SELECT question, grade FROM grades WHERE learner = ?", learner)
        return {question: Grade.model_validate(json.loads(grade)) for question, grade in rows}

    def save(
        self, receipt: Receipt, submission: Submission | None, grades: Mapping[str, Grade]
    ) -> None:
        learner = receipt.learner.key
        self.remove(learner)
        self._sql("INSERT INTO submissions VALUES (?, ?)", learner, _json(receipt))
        if submission:
            self._sql("INSERT INTO work VALUES (?, ?)", learner, _json(submission))
        self.save_grades(learner, grades)

    def save_grades(self, learner: str, grades: Mapping[str, Grade]) -> None:
        for question, grade in grades.items():
            self._sql("REPLACE INTO grades VALUES (?, ?, ?)", learner, question, _json(grade))

    def remove(self, learner: str) -> None:
        """Their overrides stay, for when they come back."""
        for table in _BY_LEARNER:
            self._sql(f"DELETE FROM {table} WHERE learner = ?", learner)

    def rename(self, learner: str, new: str) -> None:
        """Give `new` all that is `learner`'s, who has turned out to be the same person."""
        for table in (*_BY_LEARNER, "overrides", "previous"):
            self._sql(f"UPDATE OR IGNORE {table} SET learner = ? WHERE learner = ?", new, learner)
        self.remove(learner)

    def outcomes(self, keys: Sequence[str]) -> dict[str, StepOutcome]:
        query = "SELECT key, output FROM outputs WHERE key IN (SELECT value FROM json_each(?))"
        stored = ((key, json.loads(text)) for key, text in self._sql(query, json.dumps(keys)))
        return {
            key: (CaseOutcomes if "cases" in data else CellOutcome).model_validate(data)
            for key, data in stored
        }

    def save_outcomes(self, outcomes: Mapping[str, StepOutcome]) -> None:
        for key, outcome in outcomes.items():
            self._sql("REPLACE INTO outputs VALUES (?, ?)", key, _json(outcome))

    def forget_outcomes(self) -> None:
        self._sql("DELETE FROM outputs")

    def overrides(self, learner: str | None = None) -> list[Override]:
        """The whole history, oldest first."""
        query = "SELECT id, learner, override FROM overrides"
        rows = self._sql(f"{query} WHERE learner = ?", learner) if learner else self._sql(query)
        return [
            Override.model_validate(json.loads(text) | {"id": number, "learner": whose})
            for number, whose, text in sorted(rows)
        ]

    def add_override(self, override: Override) -> None:
        content = override.model_dump(mode="json", by_alias=True, exclude={"id", "learner"})
        query = "INSERT INTO overrides (learner, question, override) VALUES (?, ?, ?)"
        self._sql(query, override.learner, override.question, _json(content))

    def previous(self, learner: str) -> dict[str, float | None] | None:
        """Their points as they stood before the latest run."""
        rows = self._sql("SELECT points FROM previous WHERE learner = ?", learner)
        return json.loads(rows[0][0]) if rows else None

    def save_previous(self, learner: str, points: Mapping[str, float | None]) -> None:
        self._sql("REPLACE INTO previous VALUES (?, ?)", learner, _json(points))

    def _sql(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()


def _json(value: Any) -> str:
    """As ASCII, since a learner's text may hold what UTF-8 cannot."""
    plain = value.model_dump(by_alias=True) if isinstance(value, Document) else value
    return json.dumps(plain, separators=(",", ":"), default=to_jsonable_python)
