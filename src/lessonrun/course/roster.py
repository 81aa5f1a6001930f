"""Read a class list as spreadsheets and learning management systems save it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches
from pathlib import Path

from lessonrun.course.lateness import read_duration, read_time
from lessonrun.errors import LessonrunError
from lessonrun.files import read_text
from lessonrun.records.formats import Document

# Each field's headings, in lower case and without spaces or punctuation.
_HEADINGS = {
    "learner": "learner learnerid",
    "login": "login username user userid sisloginid loginid netid",
    "number": "id studentid studentnumber studentno sisuserid idnumber sid",
    "email": "email emailaddress mail studentemail",
    "name": "name student fullname studentname learnername",
    "first": "firstname first givenname forename",
    "last": "lastname last surname familyname",
    "canvas_id": "canvasid canvasuserid",
    "moodle_id": "identifier",
    "section": "section group",
    "due": "due duedate deadline",
    "extension": "extension extensions extensiondays extradays",
    "excused": "excused excuse exempt",
    "submitted": "submitted submittedat submissiontime lastmodifiedsubmission",
}
_FIELD_OF = {heading: name for name, known in _HEADINGS.items() for heading in known.split()}
_KEYS = ("learner", "login", "number", "email", "name", "canvas_id", "moodle_id")
_AFFECT_GRADES = ("extension", "excused", "submitted")
"""Columns whose misspelt heading is an error, since ignoring one would cost a learner."""
_YES = {"yes", "y", "true", "1", "x", "ex", "excused", "all", "✓"}
_NOTHING = {"", "-", "–", "no", "n", "false", "0", "none", "n/a", "na", "null"}
_NOT_PEOPLE = {"points possible", "student, test", "test student", "total"}


class Learner(Document):
    """One person in the class, with their ids and any extension or excuse."""

    key: str
    """The name that identifies them in grades.csv."""
    name: str = ""
    login: str = ""
    number: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    section: str = ""
    due: datetime | None = None
    extension: timedelta = timedelta(0)
    excused: bool = False
    excused_from: tuple[str, ...] = ()
    submitted: datetime | None = None
    on_roster: bool = False

    def aliases(self) -> list[str]:
        """List the names and ids by which a file's name may refer to this learner."""
        last, comma, first = self.name.partition(",")
        words = [*first.split(), *last.split()] if comma else self.name.split()
        turned = [*last.split(), *first.split()] if comma else [*words[-1:], *words[:-1]]
        names = (self.key, self.login, self.number, self.email, self.email.partition("@")[0])
        return [name for name in (*names, " ".join(words), " ".join(turned)) if name]


class Roster:
    """The learners of a class, who can be looked up by any of their names or ids."""

    def __init__(self, learners: Iterable[Learner] = ()) -> None:
        self.learners = {learner.key: learner for learner in learners}
        self._known: dict[str, set[str]] = defaultdict(set)
        for key, learner in self.learners.items():
            names = ["".join(_words(alias)) for alias in learner.aliases()]
            for name in (
                *names,
                f"canvas_id {learner.canvas_id}",
                f"moodle_id {learner.moodle_id}",
            ):
                self._known[name].add(key)

    def named(self, name: str) -> Learner | None:
        """Find the one learner with this name or id, or return None.

        Case, accents, punctuation and leading zeros do not matter.
        """
        return self.learners.get(name) or self._only(self._known.get("".join(_words(name)), ()))

    def numbered(self, column: str, number: str) -> Learner | None:
        """Find the one learner whose `canvas_id` or `moodle_id` column holds `number`."""
        return self._only(self._known.get(f"{column} {number}", ())) if number else None

    def named_in(self, text: str) -> tuple[Learner | None, list[str]]:
        """Find the one learner named within a text, as in `hw1_ash_tree`.

        Return the learner, or None, and the text's other words.
        """
        words = _words(text)
        for length in range(min(len(words), 6), 0, -1):
            runs = {at: "".join(words[at : at + length]) for at in range(len(words) - length + 1)}
            # The 1 of `hw_1` is not the learner whose id is 1.
            if hits := [at for at, run in runs.items() if len(run) > 2 and run in self._known]:
                found = self._only({key for at in hits for key in self._known[runs[at]]})
                return found, words[: hits[0]] + words[hits[0] + length :]
        return None, words

    def _only(self, keys: Iterable[str]) -> Learner | None:
        found = [self.learners[key] for key in keys]
        return found[0] if len(found) == 1 else None


def read_roster(path: Path) -> Roster:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise LessonrunError(f"{path}: is a workbook. Save the roster as CSV.")
    learners: dict[str, tuple[int, Learner]] = {}
    for line, row in _rows(read_text(path), path):
        try:
            learner = _learner(row)
        except ValueError as error:
            raise LessonrunError(f"{path}: line {line}: {error}") from error
        first, same = learners.setdefault(learner.key.casefold(), (line, learner))
        may_be_namesakes = learner.key == learner.name and same.section != learner.section
        if may_be_namesakes or same.model_copy(update={"section": learner.section}) != learner:
            raise LessonrunError(
                f"{path}: lines {first} and {line} are both for {learner.key!r}, and differ. "
                "Keep one, or add an `id` column that tells them apart."
            )
    if not learners:
        raise LessonrunError(f"{path}: lists nobody.")
    return Roster(learner for _, learner in learners.values())


def _rows(text: str, path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        tables = [_table(text, delimiter) for delimiter in ",;\t|"]
    except csv.Error as error:
        raise LessonrunError(f"{path}: cannot be read as CSV: {error}.") from error
    # A title or an `sep=;` line may come first, so the header is the row that names the most.
    headers = [
        (_find_columns(row), at, table)
        for table in tables
        for at, (_, row) in enumerate(table[:10])
    ]
    fields, at, table = max(headers, key=lambda one: len(one[0]), default=({}, 0, []))
    if not fields.keys() & {*_KEYS, "first", "last"}:
        if any(len(row) > 1 and any(row[1:]) for table in tables for _, row in table):
            raise LessonrunError(
                f"{path}: has no column that says who is who. "
                "Head one with learner, id, username, email or name."
            )
        fields, at, table = {"learner": 0}, -1, tables[0]
    header = table[at][1] if at >= 0 else []
    for cell, heading in zip(header, _headings(header), strict=True):
        near = heading not in _FIELD_OF and get_close_matches(heading, _AFFECT_GRADES, 1, 0.85)
        if near and near[0] not in fields:
            raise LessonrunError(f"{path}: the column {cell!r} is not known. Is it {near[0]!r}?")
    for line, row in table[at + 1 :]:
        if header and any(row[len(header) :]):
            raise LessonrunError(
                f"{path}: line {line} has more cells than the header. "
                "Put a name that has a comma in quotes."
            )
        found = {name: row[column] for name, column in fields.items() if column < len(row)}
        if any(found.values()) and row != header and row[0].lower() not in _NOT_PEOPLE:
            yield line, found


def _table(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, [_clean_cell(cell) for cell in row]) for row in reader)
    return [(line, row) for line, row in rows if any(row) and not row[0].startswith(("# ", "```"))]


def _clean_cell(cell: str) -> str:
    """Remove what spreadsheets add: `="007"`, `'007`, `7.0`, and invisible characters."""
    cell = " ".join(re.sub("[\u200b\ufeff\x1a]", "", cell).split())
    found = re.fullmatch(r"=\"(.*)\"|'([\d=+@-].*)|(\d+)\.0", cell)
    return unicodedata.normalize("NFC", found[found.lastindex or 0] if found else cell)


def _headings(row: Sequence[str]) -> list[str]:
    # Canvas heads each assignment's marks with its name and number, as in `Extension (4711)`.
    return [re.sub(r".*\(\d+\)$|[^a-z]", "", cell.lower()) for cell in row]


def _find_columns(row: Sequence[str]) -> dict[str, int]:
    headings = _headings(row)
    if "sisuserid" in headings or "sisloginid" in headings:  # Canvas's `ID` is its own number.
        headings = ["canvasid" if heading == "id" else heading for heading in headings]
    columns = reversed(list(enumerate(headings)))
    return {_FIELD_OF[heading]: at for at, heading in columns if heading in _FIELD_OF}


def _learner(row: Mapping[str, str]) -> Learner:
    text = {name: row.get(name, "") for name in _HEADINGS}
    text["name"] = text["name"] or f"{text['first']} {text['last']}".strip()
    text["moodle_id"] = re.sub(r"^Participant ", "", text["moodle_id"])
    key = next(filter(None, (text[name] for name in _KEYS)), None)
    if key is None:
        raise ValueError("the row does not say whom it is for.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", key):
        raise ValueError(f"the spreadsheet has rounded the id {key}. Format its column as text.")
    due, extension, submitted, excused = (
        "" if text[name].lower() in _NOTHING else text[name]
        for name in ("due", "extension", "submitted", "excused")
    )
    extra = read_duration(extension)
    try:
        due = extension if extension and extra is None else due
        moments = {"due": due and read_time(due), "submitted": submitted and read_time(submitted)}
    except ValueError as error:
        how = " An extension is a date, or days." if extension and due == extension else ""
        raise ValueError(f"{error}{how}") from error
    return Learner.model_validate(
        {
            **text,
            **{name: moment or None for name, moment in moments.items()},
            "key": key,
            "extension": extra or timedelta(0),
            "excused": excused.lower() in _YES,
            "excused_from": () if excused.lower() in _YES else re.findall(r"[^\s,;]+", excused),
            "on_roster": True,
        }
    )


def _words(text: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return [word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", plain.casefold())]
