"""The lessons that JupyterLab's launcher lists."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import OpenNotebook, read_saved
from lessonrun.lesson.finding import find_notebooks
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.load import first_heading
from lessonrun.limits import COURSE_LESSONS
from lessonrun.submission.carried import HAND_IN_SUFFIX

_PLACES = ("lessons/**/*.ipynb", "*/lessons/*.ipynb", "*.ipynb")
_MOST_READ = 100
_LARGEST_READ = 20_000_000


def list_lessons(root: Path) -> list[dict[str, Any]]:
    """Those in Jupyter's folder, and those of the course that `start` opened it from."""
    listed: dict[str, dict[str, Any]] = {}
    for one in _read(_course()):
        listed[one.lesson_id] = _item(one) | {"path": None, "inCourse": True}
    for one in _read(_under(root)):
        item = listed.setdefault(one.lesson_id, _item(one) | {"path": None, "inCourse": False})
        item["path"] = item["path"] or one.path.relative_to(root).as_posix()
    return list(listed.values())


def newest_copy(root: Path) -> OpenNotebook | None:
    copies = (one for one in _read(_under(root)) if one.settings.released)
    return max(copies, key=lambda one: one.modified, default=None)


def start(lesson_id: str, root: Path) -> dict[str, Any]:
    """Run `lessonrun start` for a lesson of the course. Gives the copy's path, and any trouble."""
    source = next((one.path for one in _read(_course()) if one.lesson_id == lesson_id), None)
    if source is None:
        return {"error": "The course no longer has this lesson."}
    command = [
        sys.executable,
        "-m",
        "lessonrun",
        "start",
        str(source),
        "--no-open",
        f"--work={root}",
    ]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    item = next(one for one in list_lessons(root) if one["id"] == lesson_id)
    return {"path": item["path"], "error": done.stderr.strip() or None}


def _course() -> list[Path]:
    with suppress(KeyError, LessonrunError):
        return find_notebooks([Path(os.environ[COURSE_LESSONS])])
    return []


def _under(root: Path) -> Iterator[Path]:
    for path in (path for place in _PLACES for path in sorted(root.glob(place))):
        is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
        if not (is_hidden or path.stem.endswith(HAND_IN_SUFFIX)):
            yield path


def _read(paths: Iterable[Path]) -> Iterator[OpenNotebook]:
    for path in islice(paths, _MOST_READ):
        with suppress(LessonrunError, OSError):
            one = read_saved(path) if path.stat().st_size <= _LARGEST_READ else None
            if one and one.lesson_id and _is_lesson(one):
                yield one


def _is_lesson(one: OpenNotebook) -> bool:
    return "lessonrun" in one.notebook["metadata"] or any(split_question(s) for s, _ in one.code)


def _item(one: OpenNotebook) -> dict[str, Any]:
    title = one.settings.title or first_heading(one.notebook) or one.lesson_id
    return {"id": one.lesson_id, "title": title}
