"""The class's marks as CSV: our own, and the import files of Canvas and Moodle."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import as_text_cell, write_atomic
from lessonrun.grading.gradebook.totals import TOTAL, ClassGrades, LearnerGrades

GRADES, NOTES, CHANGES = "grades.csv", "notes.csv", "changes.csv"

Row = Sequence[str | float | None]

_EXCUSED = "EX"
_MOODLE_COLUMNS = {"email": "Email address", "login": "Username", "number": "ID number"}


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    write_atomic(path, text.getvalue().encode(errors="replace"))


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")
    return as_text_cell(value)


def write_grades(grades: ClassGrades) -> None:
    """Write grades.csv and notes.csv in the gradebook's folder."""
    folder, notes = grades.book.folder, list[Row]()

    def rows() -> Iterator[Row]:
        yield ["learner", "status", "points", "max_points", *grades.lesson.questions]
        for learner_grades in grades:
            notes.extend(
                [learner_grades.key, learner_grades.status, learner_grades.receipt.file, n]
                for n in learner_grades.notes()
            )
            lines = learner_grades.lines
            points = [lines[n].points if n in lines else None for n in grades.lesson.questions]
            yield [
                learner_grades.key,
                learner_grades.status,
                learner_grades.points,
                learner_grades.max_points,
                *points,
            ]

    write_csv(folder / GRADES, rows())
    write_csv(folder / NOTES, [["learner", "status", "file", "note"], *notes])


def changes(
    grades: ClassGrades, learner_grades: LearnerGrades
) -> dict[str, tuple[float | None, float | None]]:
    """Return the points before and after the latest run, for each question or total that moved."""
    before, now = grades.book.previous(learner_grades.key), learner_grades.as_points()
    if before is None:
        return {}
    pairs = {name: (before.get(name), now.get(name)) for name in {TOTAL: 0, **before, **now}}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def write_canvas(grades: ClassGrades, path: Path) -> list[str]:
    """Write Canvas's import file. Return warnings, such as who is left out or left blank."""
    warnings: list[str] = []
    rows: list[Row] = []
    for learner_grades in grades:
        who = learner_grades.receipt.learner
        if not (who.canvas_id or (who.on_roster and (who.number or who.login))):
            warnings.append(f"{learner_grades.key} is left out: Canvas would not know who that is.")
            continue
        points = (
            _EXCUSED
            if learner_grades.status == "excused"
            else _points_to_export(learner_grades, warnings)
        )
        rows.append(
            [who.name or who.key, who.canvas_id, who.number, who.login, who.section, points]
        )
    if not rows:
        raise LessonrunError(
            "Canvas would know none of these learners. Grade again with --roster and the CSV "
            "that Canvas's gradebook exports."
        )
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", grades.lesson.title]
    write_csv(path, [header, ["Points Possible", "", "", "", "", grades.lesson.max_points], *rows])
    return warnings


def write_moodle(grades: ClassGrades, path: Path) -> list[str]:
    """Write Moodle's import file, and return warnings.

    One unknown user fails Moodle's whole import, so learners who are not on the roster are left
    out.
    """
    learners = [learner_grades.receipt.learner for learner_grades in grades]
    if grades.policy.roster:
        known = {f: sum(bool(getattr(one, f)) for one in learners) for f in _MOODLE_COLUMNS}
        field = max(known, key=known.__getitem__) if any(known.values()) else "key"
    else:
        field = "key"
    warnings: list[str] = []
    rows: list[Row] = []
    for learner_grades in grades:
        who = learner_grades.receipt.learner
        name: str = getattr(who, field)
        is_stranger = grades.policy.roster and not who.on_roster
        if not name or is_stranger or (field == "key" and " " in name):
            warnings.append(f"{learner_grades.key} is left out: Moodle would not know who that is.")
        else:
            rows.append([name, _points_to_export(learner_grades, warnings)])
    if not rows:
        raise LessonrunError(
            "Moodle would know none of these learners. Grade again with --roster and a CSV "
            "that has their email addresses or user names, such as Moodle's grading worksheet."
        )
    if field == "key":
        field = "email" if all("@" in str(row[0]) for row in rows) else "login"
        warnings.append(f"No roster gives their {_MOODLE_COLUMNS[field]}, so their names are used.")
    if any(isinstance(row[1], float) and row[1] > grades.lesson.max_points for row in rows):
        warnings.append("Some have extra credit, which Moodle takes only with unlimited grades on.")
    write_csv(path, [[_MOODLE_COLUMNS[field], grades.lesson.title], *rows])
    return warnings


def _points_to_export(learner_grades: LearnerGrades, warnings: list[str]) -> float | None:
    if learner_grades.status == "excused":
        return None
    if learner_grades.points is None or not learner_grades.is_whole:
        cause = (
            learner_grades.status
            if learner_grades.points is None
            else "an answer is not marked yet"
        )
        warnings.append(f"{learner_grades.key} is left blank: {cause}.")
        return None
    if learner_grades.status == "needs-review":
        warnings.append(f"{learner_grades.key} has a mark that is still in the review queue.")
    return round(learner_grades.scaled_points or 0, 2)
