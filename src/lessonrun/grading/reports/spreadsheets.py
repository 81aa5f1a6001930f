"""Write the class's marks as CSV files in the gradebook's folder."""

from collections.abc import Sequence

from lessonrun.grading.gradebook.totals import TOTAL, ClassGrades, LearnerGrades
from lessonrun.tables import Cell, write_csv

GRADES, NOTES, CHANGES, COMMENTS = OWN_FILES = (
    "grades.csv",
    "notes.csv",
    "changes.csv",
    "comments.csv",
)


def write_grades(grades: ClassGrades, loaded: Sequence[LearnerGrades] | None = None) -> None:
    """Write grades.csv, notes.csv and comments.csv. The marks may have been `loaded` already."""
    names = grades.lesson.questions
    rows: list[list[Cell]] = [["learner", "status", "points", "max_points", *names]]
    notes: list[list[Cell]] = [["learner", "status", "file", "note"]]
    comments: list[list[Cell]] = [["learner", "question", "points", "comment", "marker", "at"]]
    for sheet in loaded or grades:
        points = [sheet.lines[name].points if name in sheet.lines else None for name in names]
        rows.append([sheet.key, sheet.status, sheet.points, sheet.max_points, *points])
        notes += ([sheet.key, sheet.status, sheet.receipt.file, note] for note in sheet.notes())
        comments += (
            [sheet.key, name, line.points, line.comment, line.override.who, line.override.at]
            for name, line in sheet.lines.items()
            if line.override and line.comment
        )
    for name, table in ((GRADES, rows), (NOTES, notes), (COMMENTS, comments)):
        write_csv(grades.book.folder / name, table)


def changes(
    grades: ClassGrades, learner_grades: LearnerGrades
) -> dict[str, tuple[float | None, float | None]]:
    """Return the points before and after the latest run, for each question or total that moved."""
    before, now = grades.book.previous(learner_grades.key), learner_grades.as_points()
    if before is None:
        return {}
    pairs = {name: (before.get(name), now.get(name)) for name in {TOTAL: 0, **before, **now}}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
