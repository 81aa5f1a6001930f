"""Read and write the SQLite file that holds a class's people, submissions, grades and marks."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python

from lessonrun.course.people.learner import Learner
from lessonrun.errors import LessonrunError
from lessonrun.files import storable
from lessonrun.grading.gradebook.rows import (
    Confirmation,
    Displaced,
    LateCharge,
    LateRuling,
    Receipt,
    RegradeRequest,
)
from lessonrun.grading.gradebook.schema import GRADEBOOK
from lessonrun.records.formats import Document
from lessonrun.records.grade import Grade, Override, RubricItem
from lessonrun.runner.plan import CaseOutcomes, CellOutcome, StepOutcome
from lessonrun.submission.model import Submission

FILE = "gradebook.sqlite"

_WHO = "(SELECT id FROM people WHERE key = ?)"
_WITH_KEY = "JOIN people ON people.id = person"


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator["Gradebook"]:
    path = folder / FILE
    if not (create or path.is_file()):
        raise LessonrunError(f"{folder}: has no {FILE}. Give the folder that `grade --out` wrote.")
    try:
        with GRADEBOOK.connected(path) as connection:
            yield Gradebook(folder, connection)
    except sqlite3.Error as error:
        raise LessonrunError(f"{path}: cannot be used: {error}.") from error


@contextmanager
def sole_writer(folder: Path, patience: float = 20) -> Iterator[None]:
    """Hold the folder while grades are worked out. Marks can be added meanwhile."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / ".lock").acquire(timeout=patience)
    except Timeout as error:
        raise LessonrunError(f"{folder}: another lessonrun is grading into it.") from error
    except OSError as error:
        raise LessonrunError(f"{folder}: cannot be written: {error.strerror}.") from error
    with held:
        yield


class Gradebook:
    """An open gradebook, which threads may share. Each row's content is a JSON document.

    Rows belong to a person's permanent id. Callers name a person by the key that they have now.
    """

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
            self._sql("REPLACE INTO settings VALUES (?, ?)", name, self._json(value))

    def note_a_change(self) -> None:
        """Let open marking desks know that grades have changed, other than by a mark."""
        self.set(revision=(self.setting("revision") or 0) + 1)

    # People

    def people(self, *, in_groups: bool = False) -> dict[int, Learner]:
        """Return everyone whom it has a record of, by permanent id."""
        which = "WHERE json_extract(learner, '$.group') != ''" if in_groups else ""
        rows = self._sql(f"SELECT id, key, learner FROM people {which}")
        return {person: _learner(key, text) for person, key, text in rows}

    def update_people(self, people: Mapping[int, Learner]) -> None:
        """Give these people their new details, all at once, since they may be swapping keys."""
        for person in people:
            self._sql("UPDATE people SET key = CAST(id AS BLOB) WHERE id = ?", person)
        for person, learner in people.items():
            query = "UPDATE people SET key = ?, learner = ? WHERE id = ?"
            self._sql(query, learner.key, self._json(learner, "key"), person)

    def save_person(self, learner: Learner) -> None:
        """Update the person who has this learner's key, or add one."""
        values = self._json(learner, "key"), learner.key
        self._sql("UPDATE people SET learner = ? WHERE key = ?", *values)
        query = f"INSERT INTO people (learner, key) SELECT ?, ? WHERE {_WHO} IS NULL"
        self._sql(query, *values, learner.key)

    def learners(self) -> list[str]:
        """List the keys of those who are in the class."""
        return [key for (key,) in self._sql(f"SELECT key FROM submissions {_WITH_KEY}")]

    def confirmations(self) -> dict[str, Confirmation]:
        query = f"SELECT name, key, confirmation FROM confirmations LEFT {_WITH_KEY}"
        return {
            name: Confirmation(name=name, learner=key, **json.loads(text))
            for name, key, text in self._sql(query)
        }

    def confirm(self, one: Confirmation) -> None:
        content = self._json(one, "name", "learner")
        self._sql(
            f"REPLACE INTO confirmations VALUES (?, {_WHO}, ?)", one.name, one.learner, content
        )

    # Their work

    def receipt(self, learner: str) -> Receipt | None:
        query = f"SELECT learner, submission FROM submissions {_WITH_KEY} WHERE key = ?"
        for person, text in self._sql(query, learner):
            return Receipt(learner=_learner(learner, person), **json.loads(text))
        return None

    def submission(self, learner: str) -> Submission | None:
        stored = self._own("work", "work", learner)
        return Submission.model_validate(stored) if stored else None

    def grades(self, learner: str, only: str | None = None) -> dict[str, Grade]:
        """Return a learner's grades by question, or `only` that of one."""
        query = f"SELECT question, grade FROM grades WHERE person = {_WHO}"
        rows = self._sql(f"{query} AND question = coalesce(?, question)", learner, only)
        return {question: Grade.model_validate(json.loads(grade)) for question, grade in rows}

    def behind_on(self, latest: Mapping[str, int]) -> list[str]:
        """List the learners with a grade that has not learned from its question's `latest` mark."""
        query = f"""SELECT DISTINCT people.key FROM grades {_WITH_KEY}
            JOIN json_each(?) AS latest ON latest.key = question
            WHERE json_extract(grade, '$.learnedFrom') != latest.value"""
        return [key for (key,) in self._sql(query, json.dumps(latest))]

    def save(
        self, receipt: Receipt, submission: Submission | None, grades: Mapping[str, Grade]
    ) -> None:
        learner = receipt.learner.key
        self.remove(learner)
        self._sql(
            f"INSERT INTO submissions VALUES ({_WHO}, ?)", learner, self._json(receipt, "learner")
        )
        if submission:
            self._sql(f"INSERT INTO work VALUES ({_WHO}, ?)", learner, self._json(submission))
        self.save_grades(learner, grades)

    def save_grades(self, learner: str, grades: Mapping[str, Grade]) -> None:
        for question, grade in grades.items():
            self._sql(
                f"REPLACE INTO grades VALUES ({_WHO}, ?, ?)", learner, question, self._json(grade)
            )

    def remove(self, learner: str) -> None:
        """Take a learner and their work out of the class. Their marks stay, in case they return."""
        for table in ("submissions", "work", "grades"):
            self._sql(f"DELETE FROM {table} WHERE person = {_WHO}", learner)

    def displaced(self, learner: str) -> Displaced | None:
        stored = self._own("displaced", "displaced", learner)
        return Displaced.model_validate(stored) if stored else None

    def save_displaced(self, learner: str, one: Displaced | None) -> None:
        self._sql(f"DELETE FROM displaced WHERE person = {_WHO}", learner)
        if one:
            self._sql(f"INSERT INTO displaced VALUES ({_WHO}, ?)", learner, self._json(one))

    def picture(self, digest: str) -> str:
        """Return a stored picture as a data URI."""
        rows = self._sql("SELECT uri FROM pictures WHERE digest = ?", digest)
        return str(rows[0][0]) if rows else ""

    def outcomes(self, keys: Sequence[str]) -> dict[str, StepOutcome]:
        query = "SELECT key, output FROM outputs WHERE key IN (SELECT value FROM json_each(?))"
        stored = ((key, json.loads(text)) for key, text in self._sql(query, json.dumps(keys)))
        return {
            key: (CaseOutcomes if "cases" in data else CellOutcome).model_validate(data)
            for key, data in stored
        }

    def save_outcomes(self, outcomes: Mapping[str, StepOutcome]) -> None:
        for key, outcome in outcomes.items():
            self._sql("REPLACE INTO outputs VALUES (?, ?)", key, self._json(outcome))

    def forget_outcomes(self) -> None:
        self._sql("DELETE FROM outputs")

    def previous(self, learner: str) -> dict[str, float | None] | None:
        """Return their points as they stood before the latest run."""
        return self._own("points", "previous", learner)

    def save_previous(self, learner: str, points: Mapping[str, float | None]) -> None:
        self._sql(f"REPLACE INTO previous VALUES ({_WHO}, ?)", learner, self._json(points))

    # What people have decided

    def overrides(self, learner: str | None = None, *, after: int = 0) -> list[Override]:
        """Return the history of marks, oldest first: one learner's, or all `after` some id."""
        query = f"SELECT overrides.id, key, override FROM overrides {_WITH_KEY} WHERE"
        condition = "key = ?" if learner else "overrides.id > ?"
        return [
            Override(id=number, learner=key, **json.loads(text))
            for number, key, text in sorted(self._sql(f"{query} {condition}", learner or after))
        ]

    def last_override(self) -> int:
        """Return the id of the newest mark, or 0."""
        return int(self._sql("SELECT coalesce(max(id), 0) FROM overrides")[0][0])

    def add_override(self, one: Override) -> None:
        query = f"INSERT INTO overrides (person, question, override) VALUES ({_WHO}, ?, ?)"
        self._sql(query, one.learner, one.question, self._json(one, "id", "learner"))

    def hand_over(self, heirs: Mapping[str, str], staying: Sequence[int]) -> None:
        """Give each learner's marks, rulings and earlier points to their heir, all at once.

        The marks whose ids are `staying` do not move.
        """
        ids = {learner.key: person for person, learner in self.people().items()}
        moves = json.dumps({ids[old]: ids[new] for old, new in heirs.items()})
        heir = """json_extract(?, '$."' || person || '"')"""
        others = "id NOT IN (SELECT value FROM json_each(?))"
        move = f"SET person = coalesce({heir}, person) WHERE {others}"
        self._sql(f"UPDATE overrides {move}", moves, json.dumps(staying))
        for table in ("rulings", "regrades"):
            self._sql(f"UPDATE {table} {move}", moves, "[]")
        for new, points in [(new, self.previous(old)) for old, new in heirs.items()]:
            if points:
                self.save_previous(new, points)

    def rubric(self) -> dict[int, RubricItem]:
        rows = self._sql("SELECT id, item FROM rubric ORDER BY id")
        return {number: RubricItem(id=number, **json.loads(text)) for number, text in rows}

    def save_item(self, item: RubricItem) -> int:
        """Store a rubric item, and return its id. One whose id is 0 is new."""
        query = "REPLACE INTO rubric VALUES (?, ?)"
        self._sql(query, item.id or None, self._json(item, "id"))
        return item.id or max(self.rubric())

    def ruling(self, learner: str) -> LateRuling | None:
        stored = self._own("ruling", "rulings", learner)
        return LateRuling.model_validate(stored) if stored else None

    def add_ruling(self, learner: str, ruling: LateRuling) -> None:
        self._sql(f"INSERT INTO rulings VALUES (NULL, {_WHO}, ?)", learner, self._json(ruling))

    def regrade_requests(self, learner: str) -> dict[str, RegradeRequest]:
        """Return a learner's latest request about each question."""
        rows = self._sql(f"SELECT request FROM regrades WHERE person = {_WHO} ORDER BY id", learner)
        return {one.question: one for one in (RegradeRequest(**json.loads(t)) for (t,) in rows)}

    def who_asked_for_regrades(self) -> list[str]:
        query = f"SELECT key FROM regrades {_WITH_KEY} GROUP BY key ORDER BY min(regrades.id)"
        return [key for (key,) in self._sql(query)]

    def add_regrade_request(self, learner: str, request: RegradeRequest) -> None:
        self._sql(f"INSERT INTO regrades VALUES (NULL, {_WHO}, ?)", learner, self._json(request))

    def charge(self, learner: str) -> LateCharge | None:
        stored = self._own("charge", "charges", learner)
        return LateCharge.model_validate(stored) if stored else None

    def replace_charges(self, charges: Mapping[str, LateCharge]) -> None:
        self._sql("DELETE FROM charges")
        for learner, charge in charges.items():
            self._sql(f"INSERT INTO charges VALUES ({_WHO}, ?)", learner, self._json(charge))

    def check_in(self, tab: str, place: Document, patience: float) -> list[dict[str, Any]]:
        """Note where a marker's tab is, and return the places of the others that are still open."""
        now = time.time()
        with self.transaction():
            self._sql("DELETE FROM markers WHERE seen < ?", now - patience)
            self._sql("REPLACE INTO markers VALUES (?, ?, ?)", tab, self._json(place), now)
            rows = self._sql("SELECT place FROM markers WHERE tab != ?", tab)
        return [json.loads(text) for (text,) in rows]

    def _own(self, column: str, table: str, learner: str) -> dict[str, Any] | None:
        """Return a learner's newest document in a table."""
        query = f"SELECT {column} FROM {table} WHERE person = {_WHO} ORDER BY rowid DESC LIMIT 1"
        return next((json.loads(text) for (text,) in self._sql(query, learner)), None)

    def _json(self, value: Any, *without: str) -> str:
        """Write a value as ASCII, since a learner's text may hold what UTF-8 cannot.

        Its pictures are stored apart, once each, however many learners have them.
        """
        if isinstance(value, Document):
            pictures: dict[str, str] = {}
            value = value.model_dump(by_alias=True, exclude=set(without), context=pictures)
            for digest, uri in pictures.items():
                self._sql("INSERT OR IGNORE INTO pictures VALUES (?, ?)", digest, storable(uri))
        return json.dumps(value, separators=(",", ":"), default=to_jsonable_python)

    def _sql(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()


def _learner(key: str, text: str) -> Learner:
    return Learner.model_validate(json.loads(text) | {"key": key})
