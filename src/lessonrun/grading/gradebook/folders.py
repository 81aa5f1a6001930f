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


def write_index(out: Path, assignments: Mapping[str, Sequence[Path]]) -> None:
    folders = {
        name: [one.relative_to(out).as_posix() for one in own] for name, own in assignments.items()
    }
    content = _Index(assignments=folders).model_dump(by_alias=True)
    write_atomic(out / INDEX, json.dumps(content, indent=1).encode())


def read_index(out: Path) -> dict[str, list[Path]]:
    """Return each assignment's gradebooks, or nothing if this is not a course's folder."""
    if not (path := out / INDEX).is_file():
        return {}
    try:
        index = _Index.model_validate_json(read_text(path))
    except ValidationError as error:
        raise LessonrunError(
            f"{path}: is damaged. Delete it, and run `lessonrun course`."
        ) from error
    require_version(index.format_version, COURSE_VERSION, path)
    return {name: [out / one for one in own] for name, own in index.assignments.items()}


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
