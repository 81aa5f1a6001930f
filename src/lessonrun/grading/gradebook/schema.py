"""The tables of a gradebook, in each of its formats."""

from lessonrun.records.database import Database

_VERSION_1 = """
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
CREATE TABLE previous (learner TEXT PRIMARY KEY, points TEXT NOT NULL) WITHOUT ROWID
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
CREATE TABLE regrades (id INTEGER PRIMARY KEY, {_PERSON}, request TEXT NOT NULL);
CREATE INDEX regrades_by_person ON regrades (person);
CREATE TABLE charges ({_PERSON} PRIMARY KEY, charge TEXT NOT NULL);
CREATE TABLE displaced ({_PERSON} PRIMARY KEY, displaced TEXT NOT NULL);
CREATE TABLE rubric (id INTEGER PRIMARY KEY, item TEXT NOT NULL);
CREATE TABLE pictures (digest TEXT PRIMARY KEY, uri TEXT NOT NULL);
CREATE TABLE markers (tab TEXT PRIMARY KEY, place TEXT NOT NULL, seen REAL NOT NULL)
"""

GRADEBOOK = Database("a gradebook", "marks", int.from_bytes(b"LRUN"), (_VERSION_1, _VERSION_2))
"""It keeps the rollback journal, which unlike the write-ahead log is safe on a network drive."""
