"""Read the marks that nbgrader or otter gave, for each learner and question."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path, PurePath

from lessonrun.errors import LessonrunError
from lessonrun.lesson.ids import as_id
from lessonrun.lesson.model import IMPORTED_FROM, Lesson
from lessonrun.lesson.notebook import as_mapping
from lessonrun.plain import plain
from lessonrun.tables import read_table

Marks = dict[str, dict[str, float]]
"""By learner, and then by the question's id here."""

_AUTOMATIC = """
    SELECT assignment.name, notebook.name, work.student_id, cell.name, grade.auto_score
    FROM grade
    JOIN base_cell AS cell ON cell.id = grade.cell_id
    JOIN notebook ON notebook.id = cell.notebook_id
    JOIN assignment ON assignment.id = notebook.assignment_id
    JOIN submitted_notebook AS page ON page.id = grade.notebook_id
    JOIN submitted_assignment AS work ON work.id = page.assignment_id
    WHERE grade.auto_score NOT NULL
"""
_WHO = ("file", "learner", "identifier", "student_id")


def origin_of(lesson: Lesson) -> tuple[str, str]:
    """The assignment and the notebook that a lesson was imported from, or else seems to be."""
    origin = as_mapping(lesson.original["metadata"].get(IMPORTED_FROM))
    folder = lesson.path.resolve().parent.name
    return str(origin.get("assignment", folder)), str(origin.get("notebook", lesson.path.stem))


def read_old_marks(path: Path, lesson: Lesson) -> Marks:
    """Read nbgrader's `gradebook.db`, or a CSV with a column for each question, as otter's is."""
    if not path.is_file():
        raise LessonrunError(f"{path}: no such file. Give gradebook.db, or final_grades.csv.")
    with path.open("rb") as file:
        is_database = file.read(6) == b"SQLite"
    renamed = as_mapping(as_mapping(lesson.original["metadata"].get(IMPORTED_FROM)).get("ids"))
    known = {name.casefold(): name for name in lesson.questions}
    marks: Marks = defaultdict(dict)
    for learner, name, points in (_from_nbgrader if is_database else _from_table)(path, lesson):
        own = renamed.get(name) or as_id(name)
        marks[learner][known.get(own.casefold(), own)] = points
    return dict(marks)


def _from_nbgrader(path: Path, lesson: Lesson) -> list[tuple[str, str, float]]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as book:
            rows = book.execute(_AUTOMATIC).fetchall()
    except sqlite3.Error as error:
        raise LessonrunError(f"{path}: is not a gradebook of nbgrader's: {error}.") from error
    assignment, notebook = origin_of(lesson)
    rows = [row for row in rows if row[1] == notebook]
    is_shared = len({row[0] for row in rows}) > 1
    return [row[2:] for row in rows if row[0] == assignment or not is_shared]


def _from_table(path: Path, lesson: Lesson) -> list[tuple[str, str, float]]:
    table = read_table(path, lambda one: _who(one.header) is not None)
    names, who = [plain(name) for name in table.header], _who(table.header)
    rows = (row.cells for row in table.rows)
    if who is None:
        raise LessonrunError(
            f"{path}: has no column `file` or `learner`, to say whose each row is."
        )
    found = []
    for row in (row for row in rows if row[who:] and row[who] != "points-per-question"):
        learner = row[who].strip()
        learner = PurePath(learner).stem if learner.endswith((".ipynb", ".zip")) else learner
        for name, points in zip(names, row, strict=False):
            with suppress(ValueError):
                found.append((learner, name, float(plain(points).replace(",", "."))))
    return [row for row in found if math.isfinite(row[2])]


def _who(header: Sequence[str]) -> int | None:
    return next((at for at, name in enumerate(header) if plain(name).lower() in _WHO), None)
