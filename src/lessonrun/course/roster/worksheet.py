"""Find the columns of Moodle's grading worksheet, whose headings may be in any language."""

import re
from dataclasses import dataclass

from lessonrun.course.people.words import words_of
from lessonrun.course.roster.columns import column_of
from lessonrun.tables import Table

_PARTICIPANT = re.compile(r"(\D+?) ?(\d+)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_QUALIFIED = re.compile(r"(.+?) ?[(（].*\D[)）]")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_STATUS = {
    words_of(word)
    for word in ("Status", "Statut", "Estado", "Stato", "Статус", "ステータス", "状态")
}
_ENGLISH = {
    "status": "status",
    "due": "due date",
    "group": "group",
    "grade": "grade",
    "maximum": "maximum grade",
    "submitted": "last modified (submission)",
    "feedback": "feedback comments",
}
_SAMPLE = 20


@dataclass(frozen=True)
class Worksheet:
    """The position of each column that it has. The participant's number is in the first."""

    status: int | None
    due: int | None
    group: int | None
    grade: int | None
    maximum: int | None
    submitted: int | None
    feedback: int | None


def as_worksheet(table: Table) -> Worksheet | None:
    """Return the layout of a table that is Moodle's worksheet, or else None."""
    rows = table.rows[:_SAMPLE]  # A person may have added some.
    prefixes = [found[1] for row in rows if (found := _PARTICIPANT.fullmatch(row[0]))]
    if 2 * len(prefixes) < len(rows) or len(set(prefixes)) != 1:
        return None
    if table.header[0].casefold() == "identifier":
        named = {heading.casefold(): at for at, heading in enumerate(table.header)}
        return Worksheet(**{field: named.get(heading) for field, heading in _ENGLISH.items()})
    return _by_order(table)


def participant(cell: str) -> str:
    """Return the number in `Participant 501`."""
    return found[2] if (found := _PARTICIPANT.fullmatch(cell)) else cell


def extension_in(status: str) -> str:
    """Return the date in a status such as `Submitted - Extension granted until: …`, or else ""."""
    dated = next((part for part in status.split(" - ") if _YEAR.search(part)), "")
    return re.sub(r"^\D*?[:：]|[ -]+$", "", dated).strip()


def _by_order(table: Table) -> Worksheet | None:
    header = table.header
    # Only `Last modified (submission)` and `Last modified (grade)` begin alike and are qualified.
    qualified = [
        (at, found[1])
        for at, heading in enumerate(header)
        if (found := _QUALIFIED.fullmatch(heading)) and not column_of(found[1])
    ]
    if len(qualified) < 2 or qualified[-1][1] != qualified[-2][1]:
        return None
    submitted, graded = qualified[-2][0], qualified[-1][0]
    constant = (at for at in range(submitted - 1, 2, -1) if len(set(table.column(at))) == 1)
    maximum = next((at for at in constant if _NUMBER.fullmatch(table.rows[0][at])), None)
    before_grade = range(1, (maximum or submitted - 2) - 1)
    status = next((at for at in before_grade if _is_status(table, at)), None)
    if status is None:
        return None
    rest = list(range(status + 1, before_grade.stop))
    has_dates = len(rest) >= 3 and all(_holds_dates(table, at) for at in rest[:3])
    return Worksheet(
        status=status,
        due=rest[1] if has_dates else None,
        group=next(iter(rest[3 * has_dates :]), None),
        grade=maximum and maximum - 1,
        maximum=maximum,
        submitted=submitted,
        feedback=graded + 1 if graded + 1 < len(header) else None,
    )


def _is_status(table: Table, at: int) -> bool:
    is_joined = at > 1 and any(" -" in cell for cell in table.column(at))
    return words_of(table.header[at]) in _STATUS or is_joined


def _holds_dates(table: Table, at: int) -> bool:
    return all(cell in ("", "-") or _YEAR.search(cell) for cell in table.column(at))
