"""Import every assignment in a course's folder, and write its `course.yml` and roster."""

import csv
import io
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lessonrun.authoring.importing.convert import Imported, NoAssignment, import_notebook
from lessonrun.authoring.importing.draft import as_yaml
from lessonrun.authoring.importing.nbgrader_config import Config
from lessonrun.errors import LessonrunError
from lessonrun.files import as_text_cell, files_under, write_atomic
from lessonrun.lesson.files import relative
from lessonrun.lesson.ids import as_id

COURSE, ROSTER = "course.yml", "roster.csv"

_GENERATED = {"release", "submitted", "autograded", "feedback", "exchange", "site-packages"}
_GENERATED |= {"dist", "student", "autograder", "submissions"}
"""The folders in which the tools keep copies of the notebooks."""


def import_course(
    folder: Path,
    out: Path,
    on_done: Callable[[Path, Imported | LessonrunError], None],
    *,
    run: bool,
) -> None:
    """One notebook that cannot be imported stops no other. `on_done` hears of each."""
    if (out / COURSE).exists():
        raise LessonrunError(f"{out / COURSE}: exists already. Remove it, or choose another --out.")
    top = folder / Config.of(folder).source_folder
    is_nbgraders = top.is_dir() or folder.name == "source"
    sources = list(_notebooks(top := top if top.is_dir() else folder, out))
    stems = Counter(as_id(path.stem).casefold() for path in sources)
    due = dict(_query(folder, "SELECT name, duedate FROM assignment WHERE duedate NOT NULL"))
    assignments: dict[str, dict[str, Any]] = {}
    for source in sources:
        group = as_id("-".join(source.relative_to(top).parent.parts) or source.stem)
        stem = as_id(source.stem)
        is_unique = stems[stem.casefold()] == 1
        name = group if is_nbgraders else stem if is_unique else f"{group}-{stem}"
        place = out / "lessons" / name / source.name
        try:
            lesson_id = stem if is_unique else as_id(f"{group}-{stem}")
            on_done(source, import_notebook(source, place, lesson_id, run=run))
        except LessonrunError as error:
            on_done(source, error)
            continue
        own = assignments.setdefault(name, {"lessons": [], "submissions": f"inbox/{name}"})
        own["lessons"].append(relative(place, out))
        own |= {"due": f"{due[source.parent.name][:16]} UTC"} if source.parent.name in due else {}
    if not assignments:
        raise NoAssignment(f"{folder}: holds no nbgrader source or otter master that imports.")
    write_atomic(out / COURSE, as_yaml({"roster": ROSTER, "assignments": assignments}).encode())
    if not (out / ROSTER).exists():
        write_atomic(out / ROSTER, _roster(folder).encode())


def _notebooks(top: Path, out: Path) -> Iterator[Path]:
    for path in files_under(top):
        is_a_copy = not _GENERATED.isdisjoint(path.relative_to(top).parts[:-1])
        is_ours = path.resolve().is_relative_to(out.resolve() / "lessons")
        if path.suffix == ".ipynb" and not (is_a_copy or is_ours):
            yield path


def _roster(folder: Path) -> str:
    """The learners in nbgrader's gradebook. With none, only the columns to fill in."""
    name = "trim(coalesce(first_name, '') || ' ' || coalesce(last_name, ''))"
    rows = _query(folder, f"SELECT id, {name}, email FROM student ORDER BY id")
    cells = ([as_text_cell(value or "") for value in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows([["learner", "name", "email"], *cells])
    return text.getvalue()


def _query(folder: Path, query: str) -> list[Any]:
    address = f"{(folder / 'gradebook.db').resolve().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as book:
        return book.execute(query).fetchall()
    return []
