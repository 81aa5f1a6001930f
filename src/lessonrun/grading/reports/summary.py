"""Sum up a run of `grade` for the instructor, and write its CSV files."""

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
    """The key, status and notes of each learner who has notes."""
    moves: dict[str, Move] = field(default_factory=dict)
    points: list[float] = field(default_factory=list)
    to_review: int = 0
    is_regrade: bool = False


def summarise(grades: ClassGrades, warnings: list[str], executions: int) -> Summary:
    """Sum up the class's grades, and write grades.csv, notes.csv and changes.csv."""
    summary = Summary(warnings, executions, grades.lesson.max_points)
    has_due = False
    for learner_grades in grades:
        summary.statuses[learner_grades.status] += 1
        summary.to_review += sum(
            question_grade.needs_review for question_grade in learner_grades.lines.values()
        )
        summary.is_regrade |= grades.book.previous(learner_grades.key) is not None
        has_due |= bool(grades.policy.due or learner_grades.receipt.learner.due)
        if notes := learner_grades.notes():
            summary.notes.append((learner_grades.key, learner_grades.status, notes))
        if learner_grades.scaled_points is not None:
            summary.points.append(learner_grades.scaled_points)
        if moved := changes(grades, learner_grades):
            summary.moves[learner_grades.key] = moved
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
