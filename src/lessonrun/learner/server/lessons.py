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
from lessonrun.remote.connection import ask
from lessonrun.remote.protocol import Seat, Welcome
from lessonrun.remote.sign_in import link_used_in, work_folder_of
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.copies import copy_at

_PLACES = ("lessons/**/*.ipynb", "*/lessons/*.ipynb", "*.ipynb")
_MOST_READ = 100
_LARGEST_READ = 20_000_000


def list_lessons(root: Path) -> list[dict[str, Any]]:
    """List the class server's, the course's that `start` was run in, and those in this folder."""
    listed: dict[str, dict[str, Any]] = {}
    for one in _read(_course()):
        listed[one.lesson_id] = _item(one) | {"path": None, "inCourse": True}
    served = list(_on_the_class_server(root))
    taken = {one.get("lessonId") for one in served}
    for one in (one for one in _read(_under(root)) if one.lesson_id not in taken):
        item = listed.setdefault(one.lesson_id, _item(one) | {"path": None, "inCourse": False})
        item["path"] = item["path"] or one.path.relative_to(root).as_posix()
    return [*served, *listed.values()]


def newest_copy(root: Path) -> OpenNotebook | None:
    copies = (one for one in _read(_under(root)) if one.settings.released)
    return max(copies, key=lambda one: one.modified, default=None)


def start(lesson_id: str, root: Path) -> dict[str, Any]:
    """Run `lessonrun start` for a lesson that is listed. Gives the copy's path, and any trouble."""
    source = next((one.path for one in _read(_course()) if one.lesson_id == lesson_id), None)
    listed = {one["id"]: one for one in list_lessons(root)}.get(lesson_id)
    if not (listed and listed["inCourse"]):
        return {"error": "The course no longer has this lesson, or its server cannot be reached."}
    if listed.get("timeLimit"):
        error = _start(root, listed["assignment"], f"--begin={listed['assignment']}")
    else:
        error = _start(root, str(source or listed["lessonId"]))
    found = list_lessons(root)
    begun = (
        one
        for one in found
        if listed.get("timeLimit") and one.get("assignment") == listed["assignment"]
    )
    item = next(begun, None) or next((one for one in found if one["id"] == lesson_id), listed)
    return {"path": item["path"], "error": error}


def update(notebook: Path) -> dict[str, Any]:
    """Bring the class server's changes into a copy, which may be open."""
    opened, work = read_saved(notebook), work_folder_of(notebook)
    if not (opened and work):
        return {
            "error": "It is no longer in your work folder. Run `lessonrun start` with your link."
        }
    return {"error": _start(work, opened.lesson_id)}


def _start(work: Path, lesson: str, *options: str) -> str | None:
    command = [sys.executable, "-m", "lessonrun", "start", "--no-open", f"--work={work}", *options]
    done = subprocess.run(
        [*command, lesson], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    return done.stderr.strip() or None


def _on_the_class_server(root: Path) -> Iterator[dict[str, Any]]:
    """Yield its lessons. One with a time limit is only its assignment's name, until it is begun."""
    with suppress(LessonrunError):  # The copies that are here are listed all the same.
        for assignment in (
            ask(link, "me", Welcome).assignments if (link := link_used_in(root)) else ()
        ):
            shared = {"assignment": assignment.name, "inCourse": True, "path": None}
            if assignment.state == "not-begun":
                name, limit = assignment.name, assignment.time_limit
                yield shared | {"id": f"begin {name}", "title": name, "timeLimit": limit}
            for one in assignment.lessons:
                path = copy_at(root / one.place, one.lesson_id)
                copy = next(_read([path]), None)
                is_here = copy and Seat.of(copy.notebook)
                yield shared | {
                    "id": f"class {one.id}",
                    "lessonId": one.lesson_id,
                    "title": one.title,
                    "path": path.relative_to(root).as_posix() if is_here else None,
                }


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
