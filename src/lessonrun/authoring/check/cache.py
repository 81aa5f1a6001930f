"""Remember which lessons have passed, and all that their passing depended on.

This loads no lesson and starts no kernel, so that passing over a course takes a moment.
"""

import json
import logging
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lessonrun.digests import code_digest, digest, file_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import cache_folder, files_named_in, write_atomic
from lessonrun.lesson.files import expand

if TYPE_CHECKING:
    from lessonrun.authoring.check.report import Report
    from lessonrun.lesson.model import Lesson

_IMPORTS = re.compile(r"\b(?:import|from) +(\w+(?:[\w. ]*, *\w+)*)")
_CLUTTER = {"__pycache__", ".ipynb_checkpoints"}
_SETTINGS = ("LESSONRUN_", "PYTHON", "MPL", "MATPLOTLIB", "TZ", "LANG", "LC_")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Passed:
    """A lesson as it was when it passed."""

    lesson_id: str
    warnings: int
    setting: str
    """A digest of the options, the installed packages and lessonrun itself."""
    inputs: list[tuple[str, str]]
    """Each is a folder and a glob. One that matches nothing must go on matching nothing."""
    looks: list[tuple[str, str]]
    """Each is a path that the lesson asked about, and a glob for the names in it that matter."""
    contents: str


class CheckCache:
    def __init__(self, options: Mapping[str, object]) -> None:
        self._started = time.time_ns()
        variables = {name: one for name, one in os.environ.items() if name.startswith(_SETTINGS)}
        self._setting = digest(options, variables, sys.version, code_digest(), [*_packages()])

    def passed(self, notebook: Path) -> Passed | None:
        """Return how a lesson passed, if nothing that it depends on has changed since."""
        with suppress(OSError, ValueError, TypeError, LessonrunError):  # It is checked afresh.
            found = Passed(**json.loads(_entry(notebook).read_bytes()))
            if found.setting == self._setting:
                now = _contents(_files(found.inputs), found.looks)
                return found if found.contents == now else None
        return None

    def keep(self, lesson: "Lesson", report: "Report") -> None:
        """Remember a lesson that has passed, unless it has been edited meanwhile."""
        from lessonrun.runner.workspace import Workspace

        with suppress(OSError, LessonrunError):  # It will be checked again, and no more.
            _entry(lesson.path).unlink(missing_ok=True)
            # What is installed for another kernel is out of sight.
            if not report.ok or Workspace.of(lesson, sandbox=False, in_place=True).kernel_spec():
                return
            if report.files_used.read & report.files_used.written:
                return  # It has changed what its next run will read.
            inputs = sorted(set(_inputs(lesson, report)))
            files = _files(inputs)
            for file in set(files) - report.files_used.written:
                if file.stat().st_ctime_ns >= self._started:
                    _log.info("%s is not cached, as %s changed during the check", lesson.id, file)
                    return
            warnings = sum(len(case.warnings) for case in report.cases)
            looks = sorted(_looks(lesson, report))
            passed = Passed(
                lesson.id, warnings, self._setting, inputs, looks, _contents(files, looks)
            )
            write_atomic(_entry(lesson.path), json.dumps(asdict(passed)).encode())


def _entry(notebook: Path) -> Path:
    return cache_folder() / "checked" / f"{digest(str(notebook.resolve()))}.json"


def _files(inputs: list[tuple[str, str]]) -> list[Path]:
    return [file for folder, glob in inputs for file in expand(Path(folder), glob)]


def _contents(files: list[Path], looks: list[tuple[str, str]]) -> str:
    seen = [(os.path.realpath(path), _appearance(Path(path), glob)) for path, glob in looks]
    return digest([(str(file), file_digest(file)) for file in files], seen)


def _appearance(path: Path, glob: str) -> object:
    if path.is_dir():
        return (
            sorted({str(one.relative_to(path)) for one in path.glob(glob)} - _CLUTTER)
            if glob
            else []
        )
    return path.stat().st_size if path.is_file() else None


def _looks(lesson: "Lesson", report: "Report") -> Iterator[tuple[str, str]]:
    used = report.files_used
    for path in (used.listed | used.seen | {one.parent for one in used.written}) - used.written:
        # Libraries look for their own settings and caches, which a new machine lacks.
        is_hidden = any(part.startswith(".") for part in path.parts)
        if _CLUTTER.isdisjoint(path.parts) and (
            path.is_relative_to(lesson.course) or not is_hidden
        ):
            yield str(path), "*" * (path in used.listed)
    for path in used.searched - {lesson.path.resolve().parent}:  # A new module could hide another.
        yield from ((str(path), glob) for glob in ("*.py", "*/__init__.py"))


def _inputs(lesson: "Lesson", report: "Report") -> Iterator[tuple[str, str]]:
    from glob import escape

    from lessonrun.lesson.text_notebook import twins
    from lessonrun.scoring.answer_key import judging_packages

    folder, settings = lesson.path.resolve().parent, lesson.settings
    text = "\n".join(cell["source"] for cell in lesson.original["cells"])
    named = {(folder / one).resolve() for one in files_named_in(text, folder)}
    named -= report.files_used.written
    own = [*lesson.inputs(), *report.files_used.read, *twins(lesson.original, lesson.path)]
    own += [lesson.reference.path, folder / "matplotlibrc", *filter(Path.is_file, named)]
    for question in lesson.questions.values():
        for package in judging_packages(question.spec) - {"lessonrun"}:
            module = sys.modules[package]
            own += map(Path, getattr(module, "__path__", filter(None, [module.__file__])))
    # A module counts even if only a case imports it, or if it would hide an installed one.
    names = {name for found in _IMPORTS.findall(text) for name in re.findall(r"\w+", found)}
    places = [folder, *map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))]
    yield from ((str(one.absolute().parent), escape(one.name)) for one in own)
    for place in places:
        yield from ((str(place), f"{name}{end}") for name in names for end in (".py", "/**/*.py"))
    for glob in (*settings.files, *settings.grading_files, *settings.submit):
        yield from ((str(place), glob) for place in (folder, lesson.course))


def _packages() -> Iterator[str]:
    """Yield what is installed. A package's RECORD has a hash of each of its files."""
    for folder in filter(Path.is_dir, map(Path, sys.path)):
        for path in sorted(folder.iterdir()):
            if path.suffix in (".dist-info", ".egg-info"):
                parts = filter(
                    Path.is_file, (path / "RECORD", path / "METADATA", path / "PKG-INFO")
                )
                yield from (path.name, *map(file_digest, parts))
            elif folder.name.endswith("-packages") and path.name != "__pycache__":
                yield path.name
