"""Find the gradebooks in a folder that `grade` or `course` wrote."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from lessonrun.errors import LessonrunError
from lessonrun.files import read_text, write_atomic
from lessonrun.grading.gradebook.store import FILE
from lessonrun.records.formats import COURSE_VERSION, Document, require_version

INDEX = "course.json"


class _Index(Document):
    format_version: int = COURSE_VERSION
    assignments: dict[str, list[str]]
    """By name, the folder of each lesson's gradebook."""
    has_new_rulings: bool = False
    """Lateness has been decided since the course was graded."""


def write_index(out: Path, assignments: Mapping[str, Sequence[Path]]) -> None:
    folders = {
        name: [one.relative_to(out).as_posix() for one in own] for name, own in assignments.items()
    }
    _write(out, _Index(assignments=folders))


def note_a_ruling(gradebook: Path) -> None:
    """Record that the course's penalties and slip days are to be worked out again."""
    if index := _read(out := gradebook.resolve().parents[1]):
        _write(out, index.model_copy(update={"has_new_rulings": True}))


def require_no_new_ruling(gradebook: Path) -> None:
    if (index := _read(gradebook.resolve().parent.parent)) and index.has_new_rulings:
        raise LessonrunError(
            "You have decided on lateness since the course was graded, which can move other "
            "marks. Run `lessonrun course` first."
        )


def _write(out: Path, index: _Index) -> None:
    write_atomic(out / INDEX, json.dumps(index.model_dump(by_alias=True), indent=1).encode())


def read_index(out: Path) -> dict[str, list[Path]]:
    """Return each assignment's gradebooks, or nothing if this is not a course's folder."""
    index = _read(out)
    listed = index.assignments if index else {}
    return {name: [out / one for one in own] for name, own in listed.items()}


def _read(out: Path) -> _Index | None:
    if not (path := out / INDEX).is_file():
        return None
    try:
        index = _Index.model_validate_json(read_text(path))
    except ValidationError as error:
        raise LessonrunError(
            f"{path}: is damaged. Delete it, and run `lessonrun course`."
        ) from error
    require_version(index.format_version, COURSE_VERSION, path)
    return index


def assignments_in(folder: Path) -> dict[Path, list[Path]]:
    """Return the gradebooks of each assignment in a folder, by the folder that holds them."""
    if not (folder / FILE).exists():
        if course := read_index(folder):
            return {own[0].parent: own for own in course.values()}
        for own in read_index(folder.resolve().parent).values():
            if own[0].parent == folder.resolve():
                return {folder: [folder / one.name for one in own]}
    return {folder: [folder]}


def gradebooks_in(folder: Path) -> list[Path]:
    return [one for own in assignments_in(folder).values() for one in own]


def one_gradebook(folder: Path) -> Path:
    first, *others = gradebooks_in(folder)
    if others:
        listed = "".join(f"\n  {one}" for one in (first, *others))
        raise LessonrunError(f"{folder}: has several gradebooks. Give one of them:{listed}")
    return first
