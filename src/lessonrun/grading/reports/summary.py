"""Sum up a run of `grade` for the instructor, and write its CSV files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from lessonrun.grading.gradebook.totals import TOTAL, ClassGrades, LearnerGrades
from lessonrun.grading.reports.spreadsheets import CHANGES, changes, write_grades
from lessonrun.tables import Cell, write_csv

Move = dict[str, tuple[float | None, float | None]]


@dataclass
class Summary:
    warnings: list[str]
    executions: int
    max_points: float
    statuses: Counter[str] = field(default_factory=Counter)
    notes: list[tuple[str, str, list[str]]] = field(default_factory=list)
    """The key, status and notes of each learner who has notes."""
    problems: list[tuple[str, str, list[str]]] = field(default_factory=list)
    """Those of the notes that are about a file: whose it is, whether it can be graded, or when."""
    moves: dict[str, Move] = field(default_factory=dict)
    points: list[float] = field(default_factory=list)
    to_review: int = 0
    held: list[str] = field(default_factory=list)
    """The names of the files that wait for a person to say whose they are."""
    maybe_late: int = 0
    is_regrade: bool = False


def summarise(
    grades: ClassGrades,
    warnings: list[str],
    executions: int,
    loaded: Sequence[LearnerGrades] | None = None,
) -> Summary:
    """Sum up the class's grades, and write its CSV files. They may have been `loaded` already."""
    summary = Summary(warnings, executions, grades.lesson.max_points)
    has_due = False
    for learner_grades in loaded or grades:
        summary.statuses[learner_grades.status] += 1
        summary.to_review += sum(
            question_grade.needs_review for question_grade in learner_grades.lines.values()
        )
        if learner_grades.receipt.is_held:
            summary.held.append(learner_grades.key)
        summary.maybe_late += learner_grades.may_be_late
        summary.is_regrade |= grades.book.previous(learner_grades.key) is not None
        has_due |= bool(grades.policy.due or learner_grades.receipt.learner.due)
        if notes := learner_grades.notes():
            summary.notes.append((learner_grades.key, learner_grades.status, notes))
            if _needs_a_look(learner_grades):
                summary.problems.append(summary.notes[-1])
        if learner_grades.scaled_points is not None:
            summary.points.append(learner_grades.scaled_points)
        if moved := changes(grades, learner_grades):
            summary.moves[learner_grades.key] = moved
    if grades.policy.late_penalty and not (has_due or grades.policy.assignment):
        warnings.append("There is a late penalty, but no due date. Give --due.")
    write_grades(grades, loaded)
    rows: list[list[Cell]] = [
        [learner, "(total)" if name == TOTAL else name, *pair]
        for learner, moved in summary.moves.items()
        for name, pair in moved.items()
    ]
    write_csv(grades.book.folder / CHANGES, [["learner", "question", "before", "after"], *rows])
    return summary


def _needs_a_look(sheet: LearnerGrades) -> bool:
    receipt = sheet.receipt
    is_stranger = sheet.policy.roster and not receipt.learner.on_roster
    is_odd = sheet.points is None or is_stranger or sheet.may_be_late or receipt.notes
    return bool(receipt.file and is_odd)
