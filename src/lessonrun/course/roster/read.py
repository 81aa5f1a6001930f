"""Read a roster's rows into learners."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import astuple, replace
from datetime import timedelta, tzinfo
from functools import cached_property
from pathlib import Path
from statistics import median_low
from typing import Any

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.words import words_of
from lessonrun.course.roster.columns import (
    CANVAS_ASSIGNMENT,
    TERMS,
    Column,
    column_of,
    may_bear_on_grades,
    misspelt,
)
from lessonrun.course.roster.worksheet import as_worksheet, extension_in, participant
from lessonrun.course.times import read_duration, read_time
from lessonrun.errors import LessonrunError, suggest
from lessonrun.tables import Row, Table, read_table

_KEYS = ("learner", "login", "number", "email", "name", "canvas_id", "moodle_id")
_TEXTS = (*_KEYS[1:], "anonymous_id", "former_id", "section", "group")
_YES = {"yes", "y", "true", "1", "x", "ex", "excused", "all", "✓"}
_NOTHING = {"", "-", "–", "no", "n", "false", "0", "none", "n/a", "na", "null", "#n/a"}
_NO_GROUP = (_NOTHING - {"0", "n"}) | {"?", "tbd", "tba", "solo", "alone", "self", "individual"}
_NO_GROUP |= {"unassigned", "not assigned", "no group", "no team", "default group"}
_NOT_PEOPLE = {"points possible", "student, test", "test student", "total"}
_THE_SYSTEMS_OWN = re.compile(
    r"integration id|root account|.*\b(?:current|final|override) (?:score|points|grade|status)"
    r"|grade can be changed|last modified \(grade\)|marker.*|marking workflow.*|online text"
    r"|allow submissions from|cut-off date|scale"
)


class Roster:
    """A roster's file. A column may be for one of the `assignments`, as `hw1 extension` is."""

    def __init__(
        self, path: Path, encoding: str | None = None, assignments: Collection[str] = ()
    ) -> None:
        self.path = path
        self.table = table = _with_header(read_table(path, _merit, encoding))
        self.worksheet = as_worksheet(table)
        self.columns: dict[int, Column] = {}
        """By position. Of two that hold the same thing, only the first."""
        held = set()
        for at, column in sorted(self._find(assignments), key=lambda one: one[1].is_translated):
            if (column.field, column.assignment) not in held:
                held.add((column.field, column.assignment))
                self.columns[at] = column
        for heading in self.unused():
            if (near := misspelt(heading)) and (near, None) not in held:
                raise LessonrunError(
                    f"{path}: the column {heading!r} is not known. Is it {near!r}?"
                )

    @cached_property
    def is_from_canvas(self) -> bool:
        headings = [heading.casefold() for heading in self.table.header]
        has_points = any(row[0] == "Points Possible" for row in self.table.rows[:3])
        is_in_order = headings[:2] == ["student", "id"] and "section" in headings[2:7]
        return bool({"sisuserid", "sisloginid"} & {"".join(words_of(one)) for one in headings}) or (
            is_in_order and (has_points or any(map(CANVAS_ASSIGNMENT.fullmatch, headings)))
        )

    def learners(
        self, zone: tzinfo | None = None, groups: str | None = None, assignment: str | None = None
    ) -> list[Learner]:
        """List the class, as it stands for an assignment. `groups` is the heading of theirs."""
        ordered = sorted(self.columns.items(), key=lambda one: one[1].assignment is not None)
        columns = [(at, one) for at, one in ordered if one.assignment in (None, assignment)]
        if groups:
            columns = [one for one in columns if one[1].field != "group"]
            columns.append((self._position(groups), Column("group")))
        found: dict[str, tuple[int, Learner]] = {}
        for row in self._rows():
            try:
                learner = self._learner(row, columns, zone)
            except ValueError as error:
                raise LessonrunError(f"{self.path}: line {row.line}: {error}") from error
            first, same = found.setdefault(learner.key.casefold(), (row.line, learner))
            if not _is_listed_again(same, learner, has_groups=bool(groups)):
                raise LessonrunError(
                    f"{self.path}: lines {first} and {row.line} are both for {learner.key!r}, and "
                    "differ. Keep one, or add an `id` column that tells them apart."
                )
        if not found:
            raise LessonrunError(f"{self.path}: lists nobody.")
        return [learner for _, learner in found.values()]

    def unused(self, groups: Collection[str] = ()) -> list[str]:
        """List the headings of the columns that hold something, and that nothing reads."""
        read = {*self.columns, *map(self._position, groups)}
        if sheet := self.worksheet:
            read |= {at for at in astuple(sheet) if at is not None}
            read |= set(range(sheet.maximum or len(self.table.header), len(self.table.header)))
            read -= {at for at, one in enumerate(self.table.header) if misspelt(one)}
        is_exported = self.is_from_canvas or self.worksheet
        return [
            heading or f"column {at + 1}"
            for at, heading in enumerate(self.table.header)
            if at not in read and (heading or at) and any(self.table.column(at))
            if not (is_exported and _is_the_systems_own(heading))
        ]

    def warnings(self, groups: Collection[str] = ()) -> list[str]:
        """Warn of the columns that nothing reads, of doubtful groups, and of Canvas's excuses."""
        unused = self.unused(groups)
        said = f"{self.path.name}: not used: the column{'s' * (len(unused) > 1)} "
        advice = " Head an extension `extension`, `extension (hours)` or `due`."
        advice *= any(map(may_bear_on_grades, unused))
        found = [f"{said}{', '.join(map(repr, unused))}.{advice}"] if unused else []
        return [*found, *self._doubtful_groups(groups), *self._excused_in_canvas()]

    def _doubtful_groups(self, groups: Collection[str]) -> Iterator[str]:
        """Name each group that may be a word for having none: 0, or far larger than the rest."""
        for heading in dict.fromkeys(groups):
            cells = self.table.column(self._position(heading))
            sizes = Counter(cell for cell in cells if cell.lower() not in _NO_GROUP)
            for group, size in sizes.items():
                if size > 2 * max(1, median_low(sizes.values())) or (group == "0" and size > 1):
                    yield (
                        f"{self.path.name}: the {size} learners whose {heading} is {group!r} "
                        "share their work. If they work alone, leave that cell blank."
                    )

    def _excused_in_canvas(self) -> Iterator[str]:
        excuses = [at for at, one in self.columns.items() if one.field == "excused"]
        for row in self._rows() if self.is_from_canvas else ():
            marked = [one for at, one in enumerate(self.table.header) if row[at].upper() == "EX"]
            if marked and not any(row[at] for at in excuses):
                yield (
                    f"{self.path.name}: {row[0]} has EX under {', '.join(marked)}. That excuses "
                    "nobody here: say so in a column `excused`."
                )

    def _find(self, assignments: Collection[str]) -> Iterator[tuple[int, Column]]:
        sheet, is_from_canvas = self.worksheet, self.is_from_canvas
        placed = {}
        if sheet:
            placed = {0: "moodle_id", sheet.due: "due", sheet.group: "group"}
            placed |= {sheet.submitted: "submitted"}
            if sheet.status and sheet.status > 1:
                cells = {at: self.table.column(at) for at in range(2, sheet.status)}
                placed |= {at: "email" for at in cells if all("@" in one for one in cells[at])}
                placed |= {} if column_of(self.table.header[1]) else {1: "name"}
        for at, heading in enumerate(self.table.header):
            if at in placed:
                yield at, Column(placed[at])
            elif is_from_canvas and heading.casefold() == "id":  # It is Canvas's own number.
                yield at, Column("canvas_id")
            elif column := column_of(heading, assignments):
                yield at, column

    def _position(self, heading: str) -> int:
        header = self.table.header
        found = (at for at, one in enumerate(header) if words_of(one) == words_of(heading))
        if (at := next(found, None)) is None:
            choices = suggest(heading, filter(None, header))
            raise LessonrunError(
                f"{self.path}: has no column {heading!r} for the groups. {choices}"
            )
        return at

    def _rows(self) -> Iterator[Row]:
        header = self.table.header
        naming = [at for at, one in self.columns.items() if one.field in (*_KEYS, "first", "last")]
        for row in self.table.rows:
            if any(row.cells[len(header) :]):
                raise LessonrunError(
                    f"{self.path}: line {row.line} has more cells than the header. "
                    "Put a name that has a comma in quotes."
                )
            if any("\n" in row.raw[at].strip() for at in naming if at < len(row.raw)):
                raise LessonrunError(
                    f"{self.path}: the row that ends on line {row.line} has a name or an id that "
                    "runs over several lines. Is a closing quote missing?"
                )
            names = {re.sub(r"[\d\s:]+$", "", row[0].lower()), f"{row[0]}, {row[1]}".lower()}
            is_person = row.cells != header and names.isdisjoint(_NOT_PEOPLE)
            if is_person and any(row[at] for at in self.columns):
                yield row

    @cached_property
    def _key_fields(self) -> list[str]:
        """The fields, of which the first that a row has is its key. English headings lead."""
        columns = self.columns.values()
        if self.is_from_canvas and not any(one.field in _KEYS[:4] for one in columns):
            return ["canvas_id", *_KEYS]
        translated = {one.field for one in columns if one.is_translated} - {"name"}
        english = {one.field for one in columns} - translated
        return sorted(
            _KEYS, key=lambda field: field in translated and not english.isdisjoint(_KEYS[:4])
        )

    def _learner(self, row: Row, columns: list[tuple[int, Column]], zone: tzinfo | None) -> Learner:
        text = dict.fromkeys((*_KEYS, *_TEXTS, "first", "last", "other_names"), "")
        text |= {one.field: row[at] for at, one in columns if one.field not in TERMS}
        text["name"] = _full_name(text["name"], text["first"], text["last"])
        text["moodle_id"] = participant(text["moodle_id"]) if self.worksheet else text["moodle_id"]
        text["group"] = "" if text["group"].lower() in _NO_GROUP else text["group"]
        key = next(filter(None, (text[field] for field in self._key_fields)), None)
        if key is None:
            raise ValueError("the row does not say whom it is for.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", key):
            raise ValueError(
                f"the spreadsheet has rounded the id {key}. Format its column as text."
            )
        terms: dict[str, Any] = {field: text[field] for field in _TEXTS}
        for at, column in columns:
            if column.field in TERMS and row[at].lower() not in _NOTHING:
                terms = _with_term(terms, row[at], column, zone)
        status = self.worksheet and self.worksheet.status
        if status and (until := extension_in(row[status])):
            terms["due"] = read_time(until, zone)
        return Learner(
            **terms,
            key=key,
            other_names=_other_names(text["other_names"], text["name"]),
            on_roster=True,
        )


def _merit(table: Table) -> float:
    return len({one.field for one in map(column_of, table.header) if one}) + 9 * bool(
        as_worksheet(table)
    )


def _with_header(table: Table) -> Table:
    """Return a table that says who is who. A bare list of ids is given a heading."""
    fields = {one.field for one in map(column_of, table.header) if one}
    if fields & {*_KEYS, "first", "last"} or as_worksheet(table):
        return table
    rows = [Row(1, table.header), *table.rows] if table.header else []
    if any(any(row.cells[1:]) for row in rows):
        raise LessonrunError(
            f"{table.path}: has no column that says who is who. "
            "Head one with learner, id, username, email or name."
        )
    return replace(table, header=["learner"], rows=rows)


def _is_the_systems_own(heading: str) -> bool:
    return bool(CANVAS_ASSIGNMENT.fullmatch(heading) or _THE_SYSTEMS_OWN.fullmatch(heading.lower()))


def _is_listed_again(first: Learner, later: Learner, *, has_groups: bool) -> bool:
    """Whether two rows are one learner's, who is in two sections."""
    place = {"section": later.section} | ({} if has_groups else {"group": later.group})
    may_be_namesakes = later.key == later.name and first != later
    return not may_be_namesakes and first.model_copy(update=place) == later


def _full_name(name: str, first: str, last: str) -> str:
    if name and first and not last and not {*words_of(first)} & {*words_of(name)}:
        return f"{first} {name}"  # Beside a first name, `Name` is the family name.
    return name or f"{first} {last}".strip()


def _other_names(cell: str, name: str) -> tuple[str, ...]:
    """Split a cell of nicknames. One word stands in place of the first name."""
    family = name.partition(",")[0] if "," in name else name.rpartition(" ")[2]
    given = filter(None, map(str.strip, re.split("[;/]", cell)))
    return tuple(one if " " in one or not one.isalpha() else f"{one} {family}" for one in given)


def _with_term(
    terms: dict[str, Any], cell: str, column: Column, zone: tzinfo | None
) -> dict[str, Any]:
    """Add an extension, an excuse or a time to the fields of a `Learner`."""
    if column.field == "excused":
        if cell.lower() in _YES:
            return terms | {"excused": True}
        within = f"{column.assignment}." if column.assignment else ""
        named = (within + name for name in re.findall(r"[^\s,;]+", cell))
        return terms | {"excused_from": (*terms.get("excused_from", ()), *named)}
    if column.field == "time_limit":
        return terms | _time_limit(cell, column.unit)
    if column.field != "extension":
        return terms | {column.field: read_time(cell, zone)}
    if (extra := read_duration(cell, column.unit)) is not None:
        return terms | {"extension": extra}
    try:
        return terms | {"due": read_time(cell, zone), "extension": timedelta(0)}
    except ValueError as error:
        raise ValueError(f"{error} An extension is a date, or days.") from error


def _time_limit(cell: str, unit: timedelta) -> dict[str, Any]:
    """Read a learner's own time limit: `90m`, or `150%`, `+50%` or `1.5x` of the class's."""
    if found := re.fullmatch(r"(\+?) *(\d{1,4}(?:[.,]\d+)?) *([%x×])", cell.lower()):
        share = bool(found[1]) + float(found[2].replace(",", ".")) / (100 if found[3] == "%" else 1)
        if share >= 1:
            return {"time_share": share, "time_limit": None}
    elif (own := read_duration(cell, unit)) and own >= timedelta(minutes=5) and cell[0] != "+":
        return {"time_share": 0, "time_limit": own}
    raise ValueError(
        f"{cell!r} is not clear as a time limit. Write all of their time, as in 90m, 150% or 1.5x."
    )
