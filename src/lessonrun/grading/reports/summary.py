"""What came of a run of `grade`: the files that it leaves, and what it tells the instructor."""

from collections import Counter
from dataclasses import dataclass, field

from lessonrun.grading.gradebook.totals import TOTAL, ClassGrades
from lessonrun.grading.reports.spreadsheets import CHANGES, Row, changes, write_csv, write_grades

Move = dict[str, tuple[float | None, float | None]]


@dataclass
class Summary:
    warnings: list[str]
    executions: int
    max_points: float
    statuses: Counter[str] = field(default_factory=Counter)
    notes: list[tuple[str, str, list[str]]] = field(default_factory=list)
    """A learner, their status, and what there is to say."""
    moves: dict[str, Move] = field(default_factory=dict)
    points: list[float] = field(default_factory=list)
    to_review: int = 0
    is_regrade: bool = False


def summarise(grades: ClassGrades, warnings: list[str], executions: int) -> Summary:
    summary = Summary(warnings, executions, grades.lesson.max_points)
    has_due = False
    for sheet in grades:
        summary.statuses[sheet.status] += 1
        summary.to_review += sum(line.needs_review for line in sheet.lines.values())
        summary.is_regrade |= grades.book.previous(sheet.key) is not None
        has_due |= bool(grades.policy.due or sheet.receipt.learner.due)
        if notes := sheet.notes():
            summary.notes.append((sheet.key, sheet.status, notes))
        if sheet.scaled_points is not None:
            summary.points.append(sheet.scaled_points)
        if moved := changes(grades, sheet):
            summary.moves[sheet.key] = moved
    if grades.policy.late_penalty and not has_due:
        warnings.append("There is a late penalty, but no due date. Give --due.")
    write_grades(grades)
    rows: list[Row] = [
        [learner, "(total)" if name == TOTAL else name, *pair]
        for learner, moved in summary.moves.items()
        for name, pair in moved.items()
    ]
    write_csv(grades.book.folder / CHANGES, [["learner", "question", "before", "after"], *rows])
    return summary
